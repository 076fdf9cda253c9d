import { AGENTS } from "../agents.ts";
import { antigravityInstaller } from "../antigravity/installer.ts";
import { claudeCodeInstaller } from "../claude-code/installer.ts";
import { codexInstaller } from "../codex/installer.ts";
import { copilotInstaller } from "../copilot/installer.ts";
import { cursorInstaller } from "../cursor/installer.ts";
import { geminiInstaller } from "../gemini/installer.ts";
import { jetbrainsInstaller } from "../jetbrains/installer.ts";
import { kiroInstaller } from "../kiro/installer.ts";
import { openCodeInstaller } from "../opencode/installer.ts";
import { vscodeInstaller } from "../vscode/installer.ts";
import { windsurfInstaller } from "../windsurf/installer.ts";
import { zedInstaller } from "../zed/installer.ts";
import type { Installer } from "./installer.ts";

export type { Attachment, Installer } from "./installer.ts";

export const INSTALLERS: readonly Installer[] = [
  claudeCodeInstaller,
  codexInstaller,
  openCodeInstaller,
  copilotInstaller,
  geminiInstaller,
  jetbrainsInstaller,
  zedInstaller,
  cursorInstaller,
  vscodeInstaller,
  antigravityInstaller,
  windsurfInstaller,
  kiroInstaller,
];

export function findInstaller(name: string): Installer {
  const installer = INSTALLERS.find((candidate) => candidate.agent.name === name);
  if (installer) return installer;
  const agent = AGENTS.find((known) => known.name === name);
  if (agent?.driving?.builtIn) throw new Error(`"${name}" is built in, and needs no connecting. Run "compa agent".`);
  if (agent) {
    throw new Error(`"${name}" is a command for an agent or editor to start. See "compa ${name} --help".`);
  }
  const names = INSTALLERS.map((known) => known.agent.name).join(", ");
  throw new Error(`There is no agent named "${name}". Choose from: ${names}.`);
}
