/** Lets streams sleep until something has changed. A stream reads what changed itself, so nothing is buffered. */
export class Changes {
  readonly #sleepers = new Set<() => void>();

  announce(): void {
    for (const wake of this.#sleepers) wake();
  }

  /** Returns a function that resolves at the next change, or once `signal` has aborted. */
  follow(signal: AbortSignal): () => Promise<void> {
    let wake = (): void => {};
    signal.addEventListener("abort", () => wake());
    return () =>
      new Promise((resolve) => {
        wake = () => {
          this.#sleepers.delete(wake);
          resolve();
        };
        if (signal.aborted) resolve();
        else this.#sleepers.add(wake);
      });
  }
}
