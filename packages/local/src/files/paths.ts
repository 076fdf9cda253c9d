import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { codeOf } from "../errors.ts";

/** Where a folder is, through links, even if it has been deleted. */
export function realFolder(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realFolder(dirname(path)), basename(path));
}

/** For showing. Unlike `realFolder` it follows a broken link, to where a write would make the file. */
export function leadsTo(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT" || dirname(path) === path) return path;
    const here = join(leadsTo(dirname(path)), basename(path));
    const isLink = lstatSync(here, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? resolve(dirname(here), readlinkSync(here)) : here;
  }
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The path from `folder`, or undefined for one that is outside it. */
export function pathWithin(folder: string, path: string): string | undefined {
  const from = relative(folder, path);
  return from === ".." || from.startsWith(`..${sep}`) || isAbsolute(from) ? undefined : from;
}

/** By their names alone. A folder is inside itself. */
export function isInside(folder: string, path: string): boolean {
  return pathWithin(folder, path) !== undefined;
}
