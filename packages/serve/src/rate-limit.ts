const KEYS_KEPT = 4096;

/** Allows each key a burst, and then one more at a steady pace. */
export class RateLimit {
  /** By key, when all that it has been charged will have been forgiven. */
  readonly #clearAt = new Map<string, number>();
  readonly #most: number;
  readonly #everyMs: number;
  readonly #now: () => number;

  constructor(burst: number, oneMoreEveryMs: number, now: () => number = Date.now) {
    this.#most = burst * oneMoreEveryMs;
    this.#everyMs = oneMoreEveryMs;
    this.#now = now;
  }

  allows(key: string): boolean {
    return this.#debt(key, this.#now()) + this.#everyMs <= this.#most;
  }

  /** False if the key is over its limit. */
  charge(key: string): boolean {
    const now = this.#now();
    const debt = this.#debt(key, now);
    const allowed = debt + this.#everyMs <= this.#most;
    this.#clearAt.delete(key);
    this.#clearAt.set(key, now + debt + (allowed ? this.#everyMs : 0));
    const [oldest] = this.#clearAt.keys();
    if (oldest !== undefined && this.#clearAt.size > KEYS_KEPT) this.#clearAt.delete(oldest);
    return allowed;
  }

  forgive(key: string): void {
    this.#clearAt.delete(key);
  }

  #debt(key: string, now: number): number {
    // The upper bound matters only if the clock was set back.
    return Math.min(this.#most, Math.max(0, (this.#clearAt.get(key) ?? 0) - now));
  }
}
