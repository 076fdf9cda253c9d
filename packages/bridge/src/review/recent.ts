/** Keeps a few values for a while after each was last used. */
export class Recent<T> {
  readonly #entries = new Map<string, { value: T; timer: NodeJS.Timeout }>();
  readonly #terms: { count: number; ms: number; onDrop?(value: T): void };

  constructor(terms: { count: number; ms: number; onDrop?(value: T): void }) {
    this.#terms = terms;
  }

  get(key: string): T | undefined {
    const value = this.#entries.get(key)?.value;
    return value === undefined ? undefined : this.set(key, value);
  }

  set(key: string, value: T): T {
    this.#take(key);
    this.#entries.set(key, { value, timer: setTimeout(() => this.delete(key), this.#terms.ms).unref() });
    const [oldest = ""] = this.#entries.keys();
    if (this.#entries.size > this.#terms.count) this.delete(oldest);
    return value;
  }

  delete(key: string): void {
    const value = this.#take(key);
    if (value !== undefined) this.#terms.onDrop?.(value);
  }

  some(test: (value: T) => boolean): boolean {
    return [...this.#entries.values()].some(({ value }) => test(value));
  }

  #take(key: string): T | undefined {
    const entry = this.#entries.get(key);
    clearTimeout(entry?.timer);
    this.#entries.delete(key);
    return entry?.value;
  }
}
