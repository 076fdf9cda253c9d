import { LINE_ENDING } from "@compa/local/files/file-form";
import { PAGE_CHARACTERS } from "./place.ts";

const LINE_CHARACTERS = 2000;

export function cutLine(line: string, length: number): string {
  return line.length > length ? `${line.slice(0, length).replace(/[\ud800-\udbff]$/, "")}… [line cut]` : line;
}

/** Keeps one page of the lines of a text that comes in pieces. */
export class Page {
  readonly lines: string[] = [];
  /** Something comes after the page. */
  isFull = false;
  /** How many lines have gone by, or are in the page. */
  count = 0;
  readonly first: number;
  readonly #limit: number;
  #room = PAGE_CHARACTERS;
  #rest = "";
  #afterReturn = false;

  constructor(first: number, limit: number) {
    this.first = first;
    this.#limit = limit;
  }

  add(piece: string): void {
    if (this.isFull || piece === "") return;
    const parts = piece.slice(this.#afterReturn && piece.startsWith("\n") ? 1 : 0).split(LINE_ENDING);
    this.#afterReturn = piece.endsWith("\r");
    for (const [index, part] of parts.entries()) {
      if (this.#rest.length <= LINE_CHARACTERS) this.#rest += part;
      if (index < parts.length - 1) this.#endLine();
    }
  }

  end(): void {
    if (this.#rest !== "") this.#endLine();
  }

  #endLine(): void {
    const line = cutLine(this.#rest, LINE_CHARACTERS);
    this.#rest = "";
    const isWanted = this.count + 1 >= this.first;
    this.isFull ||= isWanted && (this.lines.length === this.#limit || line.length >= this.#room);
    if (this.isFull) return;
    this.count++;
    if (!isWanted) return;
    this.lines.push(line);
    this.#room -= line.length + 1;
  }

  /** How to go on, if there is more. */
  get notes(): string[] {
    if (this.isFull) return [`[More follows. Go on with offset ${this.count + 1}.]`];
    return this.lines.length === 0 && this.count > 0 ? [`[The last line is ${this.count}. Give a lower offset.]`] : [];
  }
}
