import { claudeCodeInstaller } from "../claude-code/installer.ts";
import { jetbrainsInstaller } from "../jetbrains/installer.ts";
import { zedInstaller } from "../zed/installer.ts";
import type { Installer } from "./installer.ts";

export type { Attachment, Installer } from "./installer.ts";

export const INSTALLERS: readonly Installer[] = [claudeCodeInstaller, jetbrainsInstaller, zedInstaller];

/** Names that the command line reserves. */
const PLANNED = ["codra"];

export function findInstaller(name: string): Installer {
  const installer = INSTALLERS.find((candidate) => candidate.agent.name === name);
  if (installer) return installer;
  const problem = PLANNED.includes(name) ? `"${name}" is not supported yet` : `There is no agent named "${name}"`;
  throw new Error(`${problem}. Choose from: ${INSTALLERS.map((known) => known.agent.name).join(", ")}.`);
}
