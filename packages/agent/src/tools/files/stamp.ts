import type { Stats } from "node:fs";

/** Differs once a file has been written. No program can set a file's ctime back. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : "missing";
}
