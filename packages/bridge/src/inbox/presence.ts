import { create } from "@bufbuild/protobuf";
import { PresenceSchema } from "@compa/proto/inbox";
import type { Event, Journal } from "../journal/journal.ts";
import type { Settings } from "../journal/settings.ts";

const toEvent = (away: boolean): Event => ({ case: "presence", value: create(PresenceSchema, { away }) });

/** The Away switch. */
export class Presence {
  onChange: (() => void) | undefined;
  readonly #journal: Journal;
  readonly #settings: Settings;

  constructor(journal: Journal, settings: Settings) {
    this.#journal = journal;
    this.#settings = settings;
  }

  get away(): boolean {
    return this.#settings.get("away") === "true";
  }

  get event(): Event {
    return toEvent(this.away);
  }

  set(away: boolean, now: number): void {
    if (away === this.away) return;
    this.#journal.commit((append) => {
      this.#settings.set("away", String(away));
      append({ at: now, workspace: "", session: "", event: toEvent(away) });
    });
    this.onChange?.();
  }
}
