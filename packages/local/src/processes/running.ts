import { readFileSync } from "node:fs";
import { PLATFORM } from "../platform.ts";

/** The fields of /proc/PID/stat from the state on. The name before it may hold spaces and brackets. */
export function statFields(pid: number | string): string[] {
  const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

/** A process that has ended still takes signals until its parent collects it, which a parent may never do. */
function isZombie(pid: number): boolean {
  return PLATFORM.hasProc && statFields(pid)[0] === "Z";
}

/** False also for a process of another user, which no agent of ours is. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0) && !isZombie(pid);
  } catch {
    return false;
  }
}
