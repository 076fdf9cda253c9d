import { clearScreenDown, createInterface, cursorTo, type Interface, moveCursor } from "node:readline";
import stringWidth from "fast-string-width";
import { styled } from "../terminal/style.ts";
import { count } from "../terminal/text.ts";
import { clipped } from "./wrap.ts";

const SHOWN_PASTED_LINES = 3;

interface Keys {
  /** The first character of a line was typed. */
  began(): void;
  /** Enter was pressed. The lines that were pasted before it are part of the text. */
  entered(text: string): void;
  /** Ctrl-C on an empty line. */
  interrupted(): void;
  closed(): void;
}

/** As readline draws it: a line that just fills its last row is followed by an empty one. */
function rowsOf(text: string, columns: number): number {
  return text.split("\n").reduce((rows, line) => rows + 1 + Math.floor(stringWidth(line) / (columns || Infinity)), 0);
}

/** The terminal's ordinary scrollback, with a few changing rows and a line to type in at its foot. */
export class Console {
  readonly #line: Interface;
  /** The whole lines of a paste, which wait above the prompt. */
  readonly #pasted: string[] = [];
  #foot: string[] = [];
  #isOpen = true;

  constructor(keys: Keys) {
    const line = createInterface({ input: process.stdin, output: process.stdout, prompt: "" });
    this.#line = line;
    const pasted = this.#pasted;
    let isPaste = false;
    // Before readline's own listeners. A line's end that comes with other text was pasted, and sends nothing.
    process.stdin.prependListener("data", (chunk) => (isPaste = !/^\r?\n?$/.test(String(chunk))));
    process.stdin.prependListener("keypress", () => line.line === "" && pasted.length === 0 && keys.began());
    line.on("line", (text) => {
      // Enter leaves the foot in the scrollback. Whoever takes the line prints what is to stay.
      moveCursor(process.stdout, 0, -rowsOf(line.getPrompt() + text, process.stdout.columns));
      pasted.push(text);
      const entered = isPaste ? undefined : pasted.splice(0).join("\n");
      line.setPrompt(this.#prompt());
      line.prompt();
      if (entered !== undefined) keys.entered(entered);
    });
    // readline echoes pasted text without counting the rows that it takes, and would then redraw in the wrong place.
    process.stdin.on("data", (chunk) => {
      if (chunk.length === 1 || !this.#isOpen) return;
      const { rows, cols } = line.getCursorPos();
      if (cols === 0 && line.cursor === line.line.length) process.stdout.write(" \r");
      Reflect.set(line, "prevRows", rows);
    });
    line.on("SIGINT", () => {
      if (line.line === "" && pasted.length === 0) return keys.interrupted();
      pasted.length = 0;
      line.write(null, { ctrl: true, name: "e" });
      line.write(null, { ctrl: true, name: "u" });
      this.show([], this.#foot);
    });
    line.on("close", () => {
      this.#erase();
      this.#isOpen = false;
      keys.closed();
    });
  }

  get columns(): number {
    return Math.max(20, process.stdout.columns || 80);
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  /** Adds `lines` to the scrollback, and replaces the foot, whose last row is the prompt. What is typed stays. */
  show(lines: string[], foot: string[]): void {
    this.#foot = foot;
    const prompt = this.#prompt();
    if (!this.#isOpen || (lines.length === 0 && prompt === this.#line.getPrompt())) return;
    if (lines.length > 0) {
      const rows = this.#erase();
      // readline will go up by as many rows as its last prompt had.
      process.stdout.write(`${lines.join("\n")}\n${"\n".repeat(rows)}`);
    }
    this.#line.setPrompt(prompt);
    this.#line.prompt(true);
  }

  close(): void {
    if (this.#isOpen) this.#line.close();
  }

  #prompt(): string {
    const [foot, { length }] = [this.#foot, this.#pasted];
    const note = length > 0 ? [`${count(length, "pasted line")} · Enter sends · Ctrl-C clears`] : [];
    const shown = this.#pasted.slice(-SHOWN_PASTED_LINES).map((line) => clipped(`  ${line}`, this.columns));
    const above = [...note.map((words) => styled("dim", clipped(words, this.columns))), ...shown];
    return [...foot.slice(0, -1), ...above, ...foot.slice(-1)].join("\n");
  }

  #erase(): number {
    const { rows } = this.#line.getCursorPos();
    moveCursor(process.stdout, 0, -rows);
    cursorTo(process.stdout, 0);
    clearScreenDown(process.stdout);
    return rows;
  }
}
