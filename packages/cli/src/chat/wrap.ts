// Text as rows of a terminal. Each row of an agent's text starts with a bar, so none can pass for ours.
import { visibleText } from "@compa/client/visible-text";
import { wrapAnsi } from "fast-wrap-ansi";
import { type Style, styled } from "../terminal/style.ts";
import { oneLine } from "../terminal/text.ts";

/** Every character is kept, as code needs. */
export function wrapped(line: string, columns: number, wordWrap = true): string[] {
  return wrapAnsi(line.replaceAll("\t", "    "), columns, { hard: true, trim: false, wordWrap }).split("\n");
}

/** For sentences: the space at a break is dropped. */
export function flowed(line: string, columns: number): string[] {
  return wrapped(line, columns).map((row, index) => (index ? row.replace(/^ /, "") : row));
}

export function visibleLines(text: string): string[] {
  return visibleText(text.replaceAll("\r\n", "\n")).split("\n");
}

/** `rowsOf` is given the width that is left beside the bar. */
export function behindBar(columns: number, rowsOf: (width: number) => string[]): string[] {
  return rowsOf(columns - 5).map((row) => `  ${styled("dim", "│")} ${row}`);
}

/** Untrusted text. `styleOf` is given each line. */
export function barred(text: string, columns: number, styleOf?: (line: string) => Style | undefined): string[] {
  return visibleLines(text).flatMap((line) =>
    behindBar(columns, (width) => wrapped(line, width).map((row) => styled(styleOf?.(line), row))),
  );
}

/** A line that we start with `mark`. `text` may be untrusted, and its further rows are indented. */
export function marked(mark: string, text: string, columns: number, style?: Style): string[] {
  return flowed(oneLine(text), columns - 3).map((row, index) => styled(style, `${index ? " " : mark} ${row}`));
}

export function clipped(text: string, columns: number): string {
  const [first = "", more] = wrapped(oneLine(text), columns - 2, false);
  return more === undefined ? first : `${first}…`;
}

/** One row with as many of our own `parts` as fit whole. The first is always there. */
export function fitted(parts: string[], columns: number): string {
  const rows = parts.map((_, last) => parts.slice(0, last + 1).join(" · "));
  return clipped(rows.findLast((row) => row.length <= columns - 2) ?? rows[0] ?? "", columns);
}
