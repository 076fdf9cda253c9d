/** Runs the work under each name one at a time. */
export class Queues {
  readonly #tails = new Map<string, Promise<unknown>>();

  run<T>(name: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#tails.get(name) ?? Promise.resolve()).then(work);
    const tail: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#tails.get(name) === tail && this.#tails.delete(name));
    this.#tails.set(name, tail);
    return result;
  }

  /** Resolves when all that is queued now has ended. */
  async idle(): Promise<void> {
    await Promise.all(this.#tails.values());
  }
}
