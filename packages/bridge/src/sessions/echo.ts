/** The report of a prompt may arrive, and even start, just after that of its short turn's end. */
const LATE_MS = 500;

/** An agent reports our follow-up as a prompt, which would show it twice. This tells that report from a real prompt. */
export class Echo {
  /** The follow-up that began this turn, until the agent has reported it. */
  #expected: string | undefined;
  #until = 0;

  expect(text: string): void {
    this.#expected = text.trim();
    this.#until = Number.POSITIVE_INFINITY;
  }

  /** True for one prompt at most. */
  claims(text: string, at: number): boolean {
    return at < this.#until && text.trim() === this.#expected && this.forget();
  }

  turnEnded(at: number): void {
    this.#until = Math.min(this.#until, at + LATE_MS);
  }

  /** Returns whether one was still expected. */
  forget(): boolean {
    const wasExpected = this.#expected !== undefined;
    this.#expected = undefined;
    return wasExpected;
  }
}
