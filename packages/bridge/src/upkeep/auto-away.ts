import type { Presence } from "../inbox/presence.ts";
import type { IdleReader } from "./idle-reader.ts";

const AWAY_AFTER_MS = 120_000;
const RETURN_CHECK_MS = 5000;
const RETRY_MS = 120_000;

/** Turns Away on when the desk has been idle, and off again when someone is back. */
export class AutoAway {
  readonly #reader: IdleReader;
  readonly #presence: Presence;
  readonly #now: () => number;
  #wanted = false;
  #reading = false;
  #readAt = 0;

  constructor(reader: IdleReader, presence: Presence, now: () => number) {
    this.#reader = reader;
    this.#presence = presence;
    this.#now = now;
  }

  async review(wanted: boolean): Promise<void> {
    this.#wanted = wanted && (!this.#presence.away || this.#presence.automatic);
    if (!this.#wanted) {
      this.stop();
      // Nothing would notice the person's return.
      this.#presence.infer(false, this.#now());
    } else if (!this.#reading && this.#now() >= this.#readAt) {
      this.#reading = true;
      const idle = await this.#reader.read().finally(() => {
        this.#reading = false;
      });
      if (this.#wanted) this.#follow(idle);
    }
  }

  stop(): void {
    this.#wanted = false;
    this.#readAt = 0;
    this.#reader.rest();
  }

  #follow(idle: number | undefined): void {
    const now = this.#now();
    // A prompt may have been typed over SSH, which the desktop does not count as input.
    const left = AWAY_AFTER_MS - Math.min(idle ?? 0, now - this.#presence.lastSeenAt);
    this.#readAt = now + (idle === undefined ? RETRY_MS : left > 0 ? left : RETURN_CHECK_MS);
    this.#presence.infer(left <= 0, now);
  }
}
