const BURST = 30;
const ONE_MORE_EVERY_MS = 2000;
const ADDRESSES_KEPT = 4096;

/**
 * Limits failed handshakes by address. Each is charged when it starts, so a replayed greeting, which looks right
 * and goes nowhere, counts too.
 */
export class HandshakeLimit {
  /** By address, when all that it has been charged will have been forgiven. */
  readonly #clearAt = new Map<string, number>();
  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  /** False if the address has failed too often. */
  charge(address: string): boolean {
    const now = this.#now();
    const most = BURST * ONE_MORE_EVERY_MS;
    // The upper bound matters only if the clock was set back.
    const debt = Math.min(most, Math.max(0, (this.#clearAt.get(address) ?? 0) - now));
    const allowed = debt + ONE_MORE_EVERY_MS <= most;
    this.#clearAt.delete(address);
    this.#clearAt.set(address, now + debt + (allowed ? ONE_MORE_EVERY_MS : 0));
    const [oldest] = this.#clearAt.keys();
    if (oldest !== undefined && this.#clearAt.size > ADDRESSES_KEPT) this.#clearAt.delete(oldest);
    return allowed;
  }

  /** A device there has proved its keys. That also clears the tries that it gave up, or lost to its other tabs. */
  forgive(address: string): void {
    this.#clearAt.delete(address);
  }
}
