import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";

export function findOnPath(program: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  // npm installs a program on Windows as NAME.cmd, beside a script with no ending that Windows cannot start.
  const paths = folders.flatMap((folder) => [".exe", ".cmd", ""].map((ending) => resolve(folder, program + ending)));
  return paths.find((path) => existsSync(path));
}

export function isOnPath(program: string): boolean {
  return findOnPath(program) !== undefined;
}
