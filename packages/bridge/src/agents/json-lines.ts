import { closeSync, openSync, readSync, statSync } from "node:fs";

const MAX_BYTES = 1024 * 1024;

function parseLine(line: string): unknown[] {
  try {
    return [JSON.parse(line)];
  } catch {
    return [];
  }
}

/** The whole lines that an agent's log has after the byte `from`, within its last MiB, and where to go on from. */
export function readJsonLines(path: string, from = 0): { values: unknown[]; end: number } {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size <= from) return { values: [], end: stats.size };
    const start = Math.max(from, stats.size - MAX_BYTES);
    const bytes = Buffer.alloc(stats.size - start);
    const file = openSync(path, "r");
    try {
      readSync(file, bytes, 0, bytes.length, start);
    } finally {
      closeSync(file);
    }
    const whole = bytes.lastIndexOf("\n") + 1;
    return { values: bytes.toString("utf8", 0, whole).split("\n").flatMap(parseLine), end: start + whole };
  } catch {
    return { values: [], end: from };
  }
}
