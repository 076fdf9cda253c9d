import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";

/** Where a folder is, through links, even if it has been deleted. */
export function realFolder(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realFolder(dirname(path)), basename(path));
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The path from the workspace, or undefined for one that is outside it. */
export function pathWithin(workspace: string, path: string): string | undefined {
  const from = relative(workspace, path);
  return from === ".." || from.startsWith(`..${sep}`) || isAbsolute(from) ? undefined : from;
}
