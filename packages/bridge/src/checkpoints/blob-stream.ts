import { startGit } from "@compa/local/git/git";
import type { ShadowCall } from "./store.ts";

/** Reads many blobs from one git process, in the order given, and never holds a whole one. */
export class BlobStream {
  readonly #chunks: AsyncIterator<Buffer>;
  #held: Buffer = Buffer.alloc(0);
  /** What is unread of the current blob. */
  #left = 0;

  constructor(call: ShadowCall, blobs: string[]) {
    const input = Buffer.from(blobs.map((id) => `${id}\n`).join(""));
    const { child, done } = startGit(["cat-file", "--batch"], { ...call, input });
    // A failure shows as an early end.
    done.catch(() => {});
    this.#chunks = child.stdout[Symbol.asyncIterator]();
    // Node discards the output of a process that has exited, unless something is reading it.
    child.stdout.on("readable", () => {});
    call.signal.addEventListener("abort", () => child.stdout.destroy());
  }

  /** Moves to the next blob, past what is left of this one. */
  async next(): Promise<void> {
    while (this.#left > 0) await this.#take();
    let end = this.#held.indexOf("\n", 1);
    for (; end < 0; end = this.#held.indexOf("\n", 1)) await this.#fill();
    const size = /blob (\d+)$/.exec(this.#held.toString("latin1", 0, end))?.[1];
    this.#held = this.#held.subarray(end + 1);
    if (!size) throw new Error("its saved copy is missing");
    this.#left = Number(size);
  }

  async *content(): AsyncGenerator<Buffer> {
    while (this.#left > 0) yield await this.#take();
  }

  async #take(): Promise<Buffer> {
    if (this.#held.length === 0) await this.#fill();
    const part = this.#held.subarray(0, this.#left);
    this.#held = this.#held.subarray(part.length);
    this.#left -= part.length;
    return part;
  }

  async #fill(): Promise<void> {
    const { done, value } = await this.#chunks.next();
    if (done) throw new Error("its saved copy could not be read");
    this.#held = Buffer.concat([this.#held, value]);
  }
}
