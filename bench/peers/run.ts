import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { runApart } from "../apart.ts";
import type { Rig } from "../rig.ts";
import { HAPI } from "./hapi.ts";

/** Installs the peer, and compares. True if every goal is met. */
export function runBesidePeers(rig: Rig): boolean {
  const prefix = join(rig.folder, "peer");
  const install = ["install", "--global", "--prefix", prefix, "--ignore-scripts", "--loglevel=error"];
  execFileSync("npm", [...install, `${HAPI.name}@${HAPI.version}`]);
  return runApart(rig, join(import.meta.dirname, "side-by-side.ts"), rig.prefix, prefix);
}
