import { join } from "node:path";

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
