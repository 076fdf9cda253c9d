// What a command printed, in constant memory. Only the two ends are kept, and only they are ever decoded.

const RAW_HEAD_BYTES = 32 * 1024;
const RAW_TAIL_BYTES = 128 * 1024;
const HEAD_LENGTH = 4000;
const TAIL_LENGTH = 12_000;

const ESC = "\\x1b";
const ERASE_MARK = "\0";
const TO_LINE_START = new RegExp(`${ESC}\\[[01]?G`, "g");
const ERASE_LINE = new RegExp(`\\r${ESC}\\[0?K|${ESC}\\[2K`, "g");
const SEQUENCE = new RegExp(`${ESC}(?:[\\]PX^_][^\\x07${ESC}\\n]*\\x07?|\\[[0-?]*[ -/]*[@-~]?|[ -/]*[0-~]?)`, "g");
const RUBBED_OUT = /[^\b][\b]/gu;
/** How Vite and others clear the screen. */
const BLANK_SCREEN = /\n{20,}/g;
const CONTROL = /(?!\t)\p{Cc}/gu;

function asLastDrawn(line: string): string {
  const drawings = line.slice(line.lastIndexOf(ERASE_MARK) + 1).split("\r");
  return (drawings.findLast(Boolean) ?? "").replace(RUBBED_OUT, "").replace(CONTROL, "");
}

/** Without escape sequences and control characters. Of a line that was redrawn, such as a progress bar, the last. */
export function plainText(raw: string): string {
  const marked = raw.replaceAll(ERASE_MARK, "").replace(TO_LINE_START, "\r").replace(ERASE_LINE, ERASE_MARK);
  return marked.replace(SEQUENCE, "").split("\n").map(asLastDrawn).join("\n").replace(BLANK_SCREEN, "\n");
}

/** Whole lines, unless that would lose most of it. Never half of a surrogate pair. */
function startOf(text: string): string {
  const start = text.slice(0, HEAD_LENGTH);
  const end = start.lastIndexOf("\n");
  return end > start.length / 2 ? start.slice(0, end) : start.replace(/\p{Cs}$/u, "");
}

function endOf(text: string): string {
  const end = text.slice(-TAIL_LENGTH);
  const start = end.indexOf("\n");
  return start >= 0 && start < end.length / 2 ? end.slice(start + 1) : end.replace(/^\p{Cs}/u, "");
}

export class Output {
  #bytes = 0;
  /** The head, and then a ring for the tail. */
  readonly #kept = Buffer.allocUnsafe(RAW_HEAD_BYTES + RAW_TAIL_BYTES);

  get bytes(): number {
    return this.#bytes;
  }

  add(chunk: Buffer): void {
    for (let from = 0; from < chunk.length; ) {
      const copied = chunk.copy(this.#kept, this.#next, from);
      from += copied;
      this.#bytes += copied;
    }
  }

  clear(): void {
    this.#bytes = 0;
  }

  get text(): string {
    const kept = this.#kept;
    if (this.#bytes <= kept.length) {
      const whole = plainText(kept.toString("utf8", 0, this.#bytes)).trimEnd();
      return whole.length <= HEAD_LENGTH + TAIL_LENGTH ? whole : this.#withGap(whole, whole);
    }
    const tail = Buffer.concat([kept.subarray(this.#next), kept.subarray(RAW_HEAD_BYTES, this.#next)]);
    return this.#withGap(plainText(kept.toString("utf8", 0, RAW_HEAD_BYTES)), plainText(tail.toString()).trimEnd());
  }

  get #next(): number {
    const past = this.#bytes - RAW_HEAD_BYTES;
    return past < 0 ? this.#bytes : RAW_HEAD_BYTES + (past % RAW_TAIL_BYTES);
  }

  #withGap(head: string, tail: string): string {
    const gap = `[The middle of ${this.#bytes.toLocaleString("en")} bytes was not kept. To see it, send the output to a file and search that.]`;
    return `${startOf(head)}\n${gap}\n${endOf(tail)}`;
  }
}
