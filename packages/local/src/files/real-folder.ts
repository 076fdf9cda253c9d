import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** Where a folder is, through links, even if it has been deleted. */
export function realFolder(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realFolder(dirname(path)), basename(path));
}
