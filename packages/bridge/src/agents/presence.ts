import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { PLATFORM } from "@compa/local/platform";

/** Where desktop programs keep their settings. */
export function settingsFolder({ settings: { variable, inHome } } = PLATFORM, env = process.env): string {
  return (variable && env[variable]) || join(homedir(), inHome);
}

/** In the order of PATH. Only this system's programs count: under WSL, those of Windows are on the PATH too. */
export function allOnPath(program: string, path = process.env.PATH ?? "", platform = PLATFORM): string[] {
  // Windows lets a folder stand between quotes.
  const folders = (platform.posix ? path : path.replaceAll('"', "")).split(delimiter).filter(Boolean);
  const paths = folders.flatMap((folder) => platform.programEndings.map((ending) => resolve(folder, program + ending)));
  return paths.filter((candidate) => existsSync(candidate));
}

export function findOnPath(program: string): string | undefined {
  return allOnPath(program)[0];
}

export function isOnPath(program: string): boolean {
  return findOnPath(program) !== undefined;
}
