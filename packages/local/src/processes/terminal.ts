import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { PLATFORM } from "../platform.ts";

/** The device of the terminal that a process reads from, on the systems that tell. */
export function terminalOf(pid: number, platform = PLATFORM): string | undefined {
  if (platform.hasProc) return `/proc/${pid}/fd/0`;
  if (platform.name !== "darwin") return undefined;
  try {
    return `/dev/${execFileSync("/bin/ps", ["-o", "tty=", "-p", String(pid)], { encoding: "utf8" }).trim()}`;
  } catch {
    return undefined;
  }
}

/** When a terminal last had input, which is what `w` reports as idle time. Linux updates it every 8 seconds. */
export function lastInputAt(terminal: string): number | undefined {
  try {
    const stats = statSync(terminal);
    const isTerminal = stats.isCharacterDevice() && stats.rdev !== statSync("/dev/null").rdev;
    return isTerminal ? stats.atimeMs : undefined;
  } catch {
    return undefined;
  }
}
