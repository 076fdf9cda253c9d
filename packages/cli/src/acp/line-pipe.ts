import type { Readable, Writable } from "node:stream";

const NEWLINE = 0x0a;
/** A longer line passes unread, so that memory stays bounded. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;

/** What becomes of a line: it passes as it came, is dropped, or is replaced by this message. */
export type Verdict = "pass" | "drop" | object;

export interface LineReader {
  /** Whether a line that starts now might not pass. If so it is held until it is whole; if not, it is sent on at once. */
  guards(): boolean;
  read(line: string): Verdict;
}

/** One direction of the proxy: copies bytes with back-pressure, shows each line to a reader, and adds lines of ours. */
export class LinePipe {
  readonly #source: Readable;
  readonly #sink: Writable;
  readonly #reader: LineReader;
  #parts: Buffer[] = [];
  /** Of the line so far. */
  #length = 0;
  #held = false;
  #reading = false;
  #added: object[] = [];

  constructor(source: Readable, sink: Writable, reader: LineReader) {
    this.#source = source;
    this.#sink = sink;
    this.#reader = reader;
    sink.on("drain", () => source.resume());
    // The writer then finds its pipe broken, as it would without us.
    sink.on("error", () => source.destroy());
    source.on("error", () => source.destroy());
    source.on("data", (chunk: Buffer) => this.#take(chunk));
    source.on("end", () => {
      this.#reading = true;
      if (this.#length > 0) this.#endLine();
    });
  }

  /** Sends a message of our own, as soon as that does not split a line. */
  add(message: object): void {
    this.#added.push(message);
    this.#sendAdded();
  }

  #take(chunk: Buffer): void {
    const restOfLine = this.#length > 0 ? chunk.indexOf(NEWLINE) + 1 || chunk.length : 0;
    if (restOfLine > 0) this.#read(chunk.subarray(0, restOfLine));
    if (restOfLine === chunk.length) return;
    this.#held = this.#reader.guards();
    this.#read(chunk.subarray(restOfLine));
  }

  #read(bytes: Buffer): void {
    if (!this.#held) this.#write(bytes);
    this.#reading = true;
    this.#sink.cork();
    for (let start = 0; start < bytes.length; ) {
      const end = bytes.indexOf(NEWLINE, start) + 1;
      const part = bytes.subarray(start, end || bytes.length);
      this.#parts.push(part);
      this.#length += part.length;
      start += part.length;
      if (end > 0) this.#endLine();
    }
    if (this.#length > MAX_LINE_BYTES) {
      if (this.#held) for (const part of this.#parts) this.#write(part);
      this.#held = false;
      this.#parts = [];
    }
    this.#reading = false;
    this.#sendAdded();
    this.#sink.uncork();
  }

  #endLine(): void {
    const line = (this.#parts.length === 1 && this.#parts[0]) || Buffer.concat(this.#parts);
    const verdict = this.#length > MAX_LINE_BYTES ? "pass" : this.#verdictOn(line);
    this.#parts = [];
    this.#length = 0;
    if (!this.#held || verdict === "drop") return;
    this.#write(verdict === "pass" ? line : `${JSON.stringify(verdict)}\n`);
  }

  #verdictOn(line: Buffer): Verdict {
    try {
      return this.#reader.read(line.toString());
    } catch {
      // It is not JSON, or is nested too deeply to report. That is for its receiver to judge.
      return "pass";
    }
  }

  #sendAdded(): void {
    if (this.#reading || (this.#length > 0 && !this.#held)) return;
    for (const message of this.#added.splice(0)) this.#write(`${JSON.stringify(message)}\n`);
  }

  #write(bytes: Buffer | string): void {
    if (this.#sink.writable && !this.#sink.write(bytes)) this.#source.pause();
  }
}
