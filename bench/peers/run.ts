import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import type { Rig } from "../rig.ts";
import { HAPI } from "./hapi.ts";

/** Installs the peer, and compares in namespaces of our own: with no way out, and with no process left behind. */
export function runBesidePeers(rig: Rig): boolean {
  const prefix = join(rig.folder, "peer");
  const install = ["install", "--global", "--prefix", prefix, "--ignore-scripts", "--loglevel=error"];
  execFileSync("npm", [...install, `${HAPI.name}@${HAPI.version}`]);
  const namespaces = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc", "--map-root-user"];
  const node = [process.execPath, "--import", "tsx", join(import.meta.dirname, "side-by-side.ts"), rig.prefix, prefix];
  const inside = ["sh", "-c", 'ip link set lo up && "$@"', "sh", ...node];
  const env = { PATH: process.env.PATH, HOME: rig.folder };
  return spawnSync("unshare", [...namespaces, ...inside], { env, stdio: "inherit" }).status === 0;
}
