import type { Presence } from "../inbox/presence.ts";
import type { Log } from "../log.ts";
import { AutoAway } from "./auto-away.ts";
import type { Desktop } from "./desktop-tools.ts";
import { IdleReader } from "./idle-reader.ts";
import { KeepAwake } from "./keep-awake.ts";

export interface DesktopWatch {
  keepAwake: KeepAwake;
  autoAway: AutoAway;
  reportsIdle(): Promise<boolean>;
}

/** The parts that run the system's tools. They load apart, so that a bridge that needs none stays small. */
export function watchDesktop(desktop: Desktop, parts: { presence: Presence; log: Log; now(): number }): DesktopWatch {
  const { presence, log, now } = parts;
  return {
    keepAwake: new KeepAwake(desktop, log, now),
    autoAway: new AutoAway(new IdleReader(desktop), presence, now),
    async reportsIdle() {
      const reader = new IdleReader(desktop);
      return (await reader.read().finally(() => reader.rest())) !== undefined;
    },
  };
}
