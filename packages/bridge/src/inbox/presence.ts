import { create } from "@bufbuild/protobuf";
import { PresenceSchema } from "@compa/proto/inbox";
import type { Event, Journal } from "../journal/journal.ts";
import type { Settings } from "../journal/settings.ts";

const toEvent = (away: boolean): Event => ({ case: "presence", value: create(PresenceSchema, { away }) });

/** The Away switch. It is stored as "true", "false", or "auto" if it turned on by itself. */
export class Presence {
  onChange: (() => void) | undefined;
  readonly #journal: Journal;
  readonly #settings: Settings;
  #state: string;
  #lastSeenAt = 0;

  constructor(journal: Journal, settings: Settings) {
    this.#journal = journal;
    this.#settings = settings;
    this.#state = settings.get("away") ?? "false";
  }

  get away(): boolean {
    return this.#state !== "false";
  }

  get automatic(): boolean {
    return this.#state === "auto";
  }

  /** When the person last typed a prompt or switched Away off. */
  get lastSeenAt(): number {
    return this.#lastSeenAt;
  }

  get event(): Event {
    return toEvent(this.away);
  }

  set(away: boolean, now: number): void {
    if (!away) this.#lastSeenAt = now;
    this.#store(String(away), now);
  }

  /** Follows the desk's input, but never undoes an Away that the person chose. */
  infer(away: boolean, now: number): void {
    if (this.#state !== "true") this.#store(away ? "auto" : "false", now);
  }

  #store(state: string, now: number): void {
    if (state === this.#state) return;
    const away = state !== "false";
    const flips = away !== this.away;
    this.#journal.commit((append) => {
      this.#settings.set("away", state);
      if (flips) append({ at: now, workspace: "", session: "", event: toEvent(away) });
    });
    this.#state = state;
    if (flips) this.onChange?.();
  }
}
