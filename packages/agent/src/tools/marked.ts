import { PLATFORM } from "@compa/local/platform";
import { newMark, startWatchdog, sweep } from "@compa/local/processes/family";
import { MARK_VARIABLE } from "@compa/local/processes/mark";
import type { Site } from "./tool.ts";

export interface Marked {
  /** For the program's environment. */
  env: Record<string, string>;
  /** `root` is the program's id, while it still runs. */
  end(root?: number): Promise<void>;
}

/** A program that is given the mark ends with all that it started: on `end`, or when the agent is killed. */
export function marked({ sweeper }: Site): Marked {
  const mark = newMark();
  const watchdog = sweeper && PLATFORM.posix ? startWatchdog(sweeper, { mark }) : undefined;
  return {
    env: { [MARK_VARIABLE]: mark },
    async end(root) {
      await sweep({ mark, root });
      watchdog?.kill("SIGKILL");
    },
  };
}
