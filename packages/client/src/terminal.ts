import { MAX_WAITING_INPUT } from "@compa/local/contracts/emulation";
import { TerminalService } from "@compa/proto/terminal";
import { Code } from "@connectrpc/connect";
import type { Connection } from "./connection.ts";
import { describeError, isOutOfReach } from "./errors.ts";
import type { Stream } from "./streams.ts";

export { restrain, SCROLLBACK_LINES } from "@compa/local/contracts/emulation";

const CHARACTERS_PER_WRITE = 16 * 1024;
/** With this much given to the emulator and not yet drawn, the output is skipped until it has caught up. */
const MAX_UNDRAWN = 512 * 1024;
const NOT_SENT = "The link was lost, so your last typing may not have arrived. Check the line before you go on.";

export interface TerminalSize {
  columns: number;
  rows: number;
}

export interface TerminalEvents {
  /** With a size, the text is a whole screen that replaces all before it. Call `drawn` once it is shown. */
  output(text: string, size?: TerminalSize): void;
  /** With no code if it ended while nobody watched. */
  ended(exitCode?: number): void;
  problem(text: string | undefined): void;
}

const { watchTerminal, writeTerminal } = TerminalService.method;

/** A device's end of one terminal. It outlives a link: the screen comes again, and typing arrives once and in order. */
export class TerminalEnd {
  readonly #connection: Connection;
  readonly #id: string;
  readonly #writer: string;
  readonly #events: TerminalEvents;
  #stream: Stream | undefined;
  #size: TerminalSize | undefined;
  #resized = false;
  #unsent = "";
  #sequence = 0;
  #writing = false;
  /** Typing was lost, and the rest of a command must not follow until the person sees what arrived. */
  #blind = false;
  #undrawn = 0;
  #closed = false;

  /** `writer` is a new key. */
  constructor(connection: Connection, id: string, writer: string, events: TerminalEvents) {
    this.#connection = connection;
    this.#id = id;
    this.#writer = writer;
    this.#events = events;
    this.#watch();
  }

  type(text: string): void {
    if (this.#blind) return;
    const fits = this.#unsent.length + text.length <= MAX_WAITING_INPUT / 4;
    this.#events.problem(fits ? undefined : "That is too much to paste. Put it in a file instead.");
    if (fits) this.#unsent += text;
    void this.#write();
  }

  /** Of several windows on one terminal, the last to be resized or typed in sets the size. */
  resize({ columns, rows }: TerminalSize): void {
    this.#size = { columns, rows };
    this.#resized = true;
    void this.#write();
  }

  drawn(length: number): void {
    this.#undrawn -= length;
    if (this.#undrawn <= 0 && !this.#stream && !this.#closed) this.#watch();
  }

  /** Stops watching. The terminal runs on. */
  close(): void {
    this.#closed = true;
    this.#stream?.close();
  }

  #watch(): void {
    const ended = (exitCode?: number): void => {
      this.close();
      this.#events.ended(exitCode);
    };
    this.#stream = this.#connection.watch(watchTerminal, () => ({ id: this.#id }), {
      message: ({ event }) => {
        if (event.case === "output") this.#show(event.value);
        if (event.case === "exitCode") ended(event.value);
        if (event.case !== "screen") return;
        this.#blind = false;
        this.#show(event.value.text, event.value.size);
        void this.#write();
      },
      refused: (error) => (error.code === Code.NotFound ? ended() : this.#events.problem(describeError(error))),
    });
  }

  #show(text: string, size?: TerminalSize): void {
    this.#undrawn += text.length;
    if (this.#undrawn > MAX_UNDRAWN) {
      this.#stream?.close();
      this.#stream = undefined;
    }
    this.#events.output(text, size && { columns: size.columns, rows: size.rows });
  }

  async #write(): Promise<void> {
    if (this.#writing) return;
    this.#writing = true;
    let text = "";
    try {
      while (this.#unsent || this.#resized) {
        // A character of two halves stays whole.
        const straddles = (this.#unsent.codePointAt(CHARACTERS_PER_WRITE - 1) ?? 0) > 0xffff;
        text = this.#unsent.slice(0, CHARACTERS_PER_WRITE + Number(straddles));
        this.#unsent = this.#unsent.slice(text.length);
        this.#resized = false;
        const input = { id: this.#id, writer: this.#writer, sequence: ++this.#sequence, text, size: this.#size };
        await this.#connection.call(writeTerminal, input);
      }
    } catch (error) {
      this.#failed(error, Boolean(text || this.#unsent));
    } finally {
      this.#writing = false;
    }
  }

  #failed(error: unknown, lostTyping: boolean): void {
    this.#unsent = "";
    if (this.#closed) return;
    if (!isOutOfReach(error)) {
      this.#events.problem(describeError(error));
      return;
    }
    this.#resized = true;
    this.#blind = lostTyping;
    if (lostTyping) this.#events.problem(NOT_SENT);
    this.#stream?.reopen();
  }
}
