import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { WatchTerminalResponseSchema } from "@compa/proto/terminal";
import { Code, ConnectError } from "@connectrpc/connect";
import { Screen, type Size } from "./screen.ts";
import type { Shell } from "./shell.ts";

/** A program that prints faster is made to wait, which leaves the bridge its time for cards. */
const READ_PER_MS = 1024;
const READ_AT_ONCE = 16 * 1024;
/** What a phone can draw and its network can spare. Past that it gets screens in place of all the output. */
const SENT_PER_MS = 256;
const MAX_UNSENT = 64 * 1024;
const BETWEEN_SCREENS_MS = 150;
const WRITERS_KEPT = 16;

interface Watcher {
  /** Undefined when it needs the whole screen. */
  unsent: string | undefined;
  wake(): void;
}

interface Origin {
  device: string;
  key: string;
  folder: string;
}

/** A shell, its screen and those who watch it. No watcher, however slow, holds the shell up or grows the bridge. */
export class Terminal {
  readonly id = randomUUID();
  readonly origin: Origin;
  readonly shell: Shell;
  readonly #screen: Screen;
  readonly #watchers = new Set<Watcher>();
  /** The last write of each writer, the most recent last. */
  readonly #written = new Map<string, number>();
  #readSincePause = 0;
  #exitCode: number | undefined;

  constructor(origin: Origin, shell: Shell, size: Size, onExit: () => void) {
    this.origin = origin;
    this.shell = shell;
    this.#screen = new Screen(size, (reply) => shell.write(reply));
    shell.output.onData((text) => this.#read(text));
    shell.output.onExit(({ exitCode, signal }) => {
      onExit();
      this.#screen.write("", () => {
        this.#exitCode = signal ? 128 + signal : exitCode;
        for (const watcher of this.#watchers) watcher.wake();
      });
    });
  }

  write(writer: string, sequence: number, text: string, size: Size | undefined): void {
    if (sequence <= (this.#written.get(writer) ?? 0)) return;
    if (size) this.#resize(size);
    if (!this.shell.write(text)) {
      const message = "The program is not reading what was typed. Press Ctrl-C, or close this terminal.";
      throw new ConnectError(message, Code.ResourceExhausted);
    }
    this.#written.delete(writer);
    this.#written.set(writer, sequence);
    const [oldest] = this.#written.keys();
    if (oldest !== undefined && this.#written.size > WRITERS_KEPT) this.#written.delete(oldest);
  }

  async *watch(signal: AbortSignal): AsyncIterable<MessageInitShape<typeof WatchTerminalResponseSchema>> {
    const watcher: Watcher = { unsent: undefined, wake() {} };
    const leave = (): void => watcher.wake();
    signal.addEventListener("abort", leave);
    this.#watchers.add(watcher);
    try {
      while (!signal.aborted) {
        const { unsent } = watcher;
        watcher.unsent = "";
        if (unsent === undefined) {
          const text = this.#screen.draw();
          yield { event: { case: "screen", value: { size: this.#screen.size, text } } };
          await delay(Math.max(BETWEEN_SCREENS_MS, text.length / SENT_PER_MS));
        } else if (unsent) {
          yield { event: { case: "output", value: unsent } };
          await delay(unsent.length / SENT_PER_MS);
        } else if (this.#exitCode === undefined) {
          await new Promise<void>((resolve) => (watcher.wake = resolve));
        } else {
          yield { event: { case: "exitCode", value: this.#exitCode } };
          return;
        }
      }
    } finally {
      signal.removeEventListener("abort", leave);
      this.#watchers.delete(watcher);
    }
  }

  #read(text: string): void {
    this.#readSincePause += text.length;
    const rest = this.#readSincePause >= READ_AT_ONCE ? this.#readSincePause / READ_PER_MS : 0;
    if (rest) {
      this.#readSincePause = 0;
      this.shell.output.pause();
    }
    this.#screen.write(text, () => {
      if (rest) setTimeout(() => this.shell.output.resume(), rest);
      this.#publish(text);
    });
  }

  #resize(size: Size): void {
    const { columns, rows } = this.#screen.size;
    if (size.columns === columns && size.rows === rows) return;
    this.#screen.resize(size);
    this.shell.resize(size);
    this.#publish(undefined);
  }

  /** With no text, everyone needs the whole screen. */
  #publish(text: string | undefined): void {
    for (const watcher of this.#watchers) {
      const unsent = text === undefined || watcher.unsent === undefined ? undefined : watcher.unsent + text;
      watcher.unsent = unsent !== undefined && unsent.length <= MAX_UNSENT ? unsent : undefined;
      watcher.wake();
    }
  }
}
