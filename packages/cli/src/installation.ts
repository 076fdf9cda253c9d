import { join } from "node:path";
import type { LaunchTarget } from "@compa/bridge/launcher";
import { OWN_NODE_ENV } from "@compa/local/processes/own-node";

/** This copy of the package. */
export interface Installation {
  version: string;
  /** The `compa` executable. */
  bin: string;
  hook: string;
  webRoot: string;
  ratingThread: string;
  sweeper: string;
}

export function installationAt(dist: string, version: string): Installation {
  return {
    version,
    bin: join(dist, "compa.cjs"),
    hook: join(dist, "hook.cjs"),
    webRoot: join(dist, "web"),
    ratingThread: join(dist, "rating-thread.cjs"),
    sweeper: join(dist, "sweeper.cjs"),
  };
}

export function launchTarget({ hook }: Installation): LaunchTarget {
  return { node: process.execPath, hook, env: OWN_NODE_ENV };
}
