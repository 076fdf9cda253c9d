import { claudeCodeInstaller } from "../claude-code/installer.ts";
import type { Installer } from "./installer.ts";

export type { Installer } from "./installer.ts";

export const INSTALLERS: readonly Installer[] = [claudeCodeInstaller];

/** Names that the command line reserves. */
const PLANNED = [
  "codex",
  "opencode",
  "copilot",
  "gemini",
  "cursor",
  "vscode",
  "antigravity",
  "windsurf",
  "kiro",
  "codra",
];

export function findInstaller(name: string): Installer {
  const installer = INSTALLERS.find((candidate) => candidate.agent.name === name);
  if (installer) return installer;
  const problem = PLANNED.includes(name) ? `"${name}" is not supported yet` : `There is no agent named "${name}"`;
  throw new Error(`${problem}. Choose from: ${INSTALLERS.map((known) => known.agent.name).join(", ")}.`);
}
