import { spawnSync } from "node:child_process";
import type { Rig } from "./rig.ts";

/** Runs a script in namespaces of our own: with no way out, and with no process left behind. True if it succeeds. */
export function runApart(rig: Rig, script: string, ...args: string[]): boolean {
  const namespaces = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc", "--map-root-user"];
  const node = [process.execPath, "--import", "tsx", script, ...args];
  const inside = ["sh", "-c", 'ip link set lo up && "$@"', "sh", ...node];
  const env = { PATH: process.env.PATH, HOME: rig.folder };
  return spawnSync("unshare", [...namespaces, ...inside], { env, stdio: "inherit" }).status === 0;
}
