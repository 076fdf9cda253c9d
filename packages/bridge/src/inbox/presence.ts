import { create } from "@bufbuild/protobuf";
import { PresenceSchema } from "@compa/proto/inbox";
import type { Event, Journal } from "../journal/journal.ts";
import type { Settings } from "../journal/settings.ts";

function toEvent(away: boolean, paused: boolean): Event {
  return { case: "presence", value: create(PresenceSchema, { away, paused }) };
}

/** The Away and Pause switches. Away is stored as "true", "false", or "auto" if it turned on by itself. */
export class Presence {
  onChange: (() => void) | undefined;
  readonly #journal: Journal;
  readonly #settings: Settings;
  #state: string;
  #paused: boolean;
  #lastSeenAt = 0;

  constructor(journal: Journal, settings: Settings) {
    this.#journal = journal;
    this.#settings = settings;
    this.#state = settings.get("away") ?? "false";
    this.#paused = settings.get("paused") === "true";
  }

  get away(): boolean {
    return this.#state !== "false";
  }

  get paused(): boolean {
    return this.#paused;
  }

  get automatic(): boolean {
    return this.#state === "auto";
  }

  /** When the person last typed a prompt or switched Away off. */
  get lastSeenAt(): number {
    return this.#lastSeenAt;
  }

  get event(): Event {
    return toEvent(this.away, this.#paused);
  }

  set(away: boolean, now: number): void {
    if (!away) this.#lastSeenAt = now;
    this.#store(String(away), now);
  }

  setPaused(paused: boolean, now: number): void {
    if (paused === this.#paused) return;
    this.#journal.commit((append) => {
      this.#settings.set("paused", String(paused));
      append({ at: now, workspace: "", session: "", event: toEvent(this.away, paused) });
    });
    this.#paused = paused;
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
      if (flips) append({ at: now, workspace: "", session: "", event: toEvent(away, this.#paused) });
    });
    this.#state = state;
    if (flips) this.onChange?.();
  }
}
