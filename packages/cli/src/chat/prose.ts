import { styled } from "../terminal/style.ts";
import { behindBar, flowed, visibleLines, wrapped } from "./wrap.ts";

const FENCE = /^(`{3,})[\w+-]{0,20}$/;
const HEADING = /^#{1,6} (?=\S)/;
const BOLD = /(?<=^|\s)\*\*([^\s*/][^*]*)\*\*/g;

/** Stars from the first backtick on may be a command's own. */
function withBold(line: string): string {
  return line.replace(/^[^`]+/, (start) => start.replace(BOLD, (_, words: string) => styled("bold", words)));
}

/** An agent's Markdown, a few lines at a time, without the marks of headings, bold words and fences. */
export class Prose {
  /** The backticks that opened the block of code that it is in. */
  #fence = "";
  #afterHeading = false;

  rows(text: string, columns: number): string[] {
    return visibleLines(text).flatMap((line) => behindBar(columns, (width) => this.#rows(line, width)));
  }

  #rows(line: string, width: number): string[] {
    const afterHeading = this.#afterHeading;
    this.#afterHeading = !this.#fence && HEADING.test(line);
    const fence = FENCE.exec(line)?.[1];
    if (this.#fence ? line === this.#fence : fence) {
      this.#fence = this.#fence ? "" : (fence ?? "");
      return [];
    }
    if (this.#fence) return wrapped(line, width - 2).map((row) => `  ${row}`);
    if (this.#afterHeading) return flowed(line.replace(HEADING, ""), width).map((row) => styled("bold", row));
    return afterHeading && line === "" ? [] : flowed(withBold(line), width);
  }
}
