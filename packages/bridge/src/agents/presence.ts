import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** In the order of PATH. */
export function allOnPath(program: string, path = process.env.PATH ?? ""): string[] {
  const folders = path.split(delimiter).filter(Boolean);
  // npm installs a program on Windows as NAME.cmd, beside a script with no ending that Windows cannot start.
  const paths = folders.flatMap((folder) => [".exe", ".cmd", ""].map((ending) => resolve(folder, program + ending)));
  return paths.filter((candidate) => existsSync(candidate));
}

export function findOnPath(program: string): string | undefined {
  return allOnPath(program)[0];
}

export function isOnPath(program: string): boolean {
  return findOnPath(program) !== undefined;
}
