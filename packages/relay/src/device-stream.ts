import type { RelayFrame } from "@compa/proto/relay";

const LAST_WORDS_MS = 5000;

/** What waits to go down one device's Open call. The link's window bounds it. */
export class DeviceStream {
  /** The other relay that holds the bridge, if it is not this one. */
  relay: string | undefined;
  /** The bridge had no room for the link. */
  busy = false;
  readonly #hangUp: () => void;
  readonly #records: Uint8Array[] = [];
  #ended = false;
  #wake: (() => void) | undefined;
  #lastWords: NodeJS.Timeout | undefined;

  constructor(hangUp: () => void) {
    this.#hangUp = hangUp;
  }

  get ended(): boolean {
    return this.#ended;
  }

  accept({ kind }: RelayFrame): void {
    if (this.#ended) return;
    if (kind.case === "records") {
      // Copied, since a record is a view of a far larger read, which it would keep in memory.
      for (const record of kind.value.records) this.#records.push(Buffer.from(record));
      this.#wake?.();
    } else if (kind.case === "end") {
      this.busy = kind.value.busy;
      this.end();
    }
  }

  /** What is queued may still be read, but a reader that has stalled is not waited for. */
  end(): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#lastWords = setTimeout(this.#hangUp, LAST_WORDS_MS);
    this.#wake?.();
  }

  /** Undefined at the end. */
  async next(): Promise<Uint8Array | undefined> {
    while (this.#records.length === 0 && !this.#ended) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    return this.#records.shift();
  }

  dispose(): void {
    this.#ended = true;
    clearTimeout(this.#lastWords);
  }
}
