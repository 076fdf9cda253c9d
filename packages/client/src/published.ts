/** A value whose listener runs in a task of its own: it sees one change for one frame, and cannot break the link by throwing. */
export class Published<Value> {
  #value: Value;
  #listener: ((value: Value) => void) | undefined;
  #due = false;

  constructor(value: Value, listener: (value: Value) => void) {
    this.#value = value;
    this.#listener = listener;
  }

  get value(): Value {
    return this.#value;
  }

  set(value: Value): void {
    this.#value = value;
    if (this.#due) return;
    this.#due = true;
    queueMicrotask(() => {
      this.#due = false;
      this.#listener?.(this.#value);
    });
  }

  /** The listener hears no more. */
  close(): void {
    this.#listener = undefined;
  }
}
