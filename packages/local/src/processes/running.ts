import { readFileSync } from "node:fs";
import { PLATFORM } from "../platform.ts";

/** A process that has ended still takes signals until its parent collects it, which a parent may never do. */
function isZombie(pid: number): boolean {
  if (!PLATFORM.hasProc) return false;
  const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  return stat[stat.lastIndexOf(")") + 2] === "Z";
}

/** False also for a process of another user, which no agent of ours is. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0) && !isZombie(pid);
  } catch {
    return false;
  }
}
