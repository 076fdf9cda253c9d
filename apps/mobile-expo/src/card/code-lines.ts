import type { Action, Hunk } from "@compa/proto/request";

export interface CodeLine {
  text: string;
  /** Absent where the place is unknown, and on the later pieces of a very long line. */
  number?: number;
  /** `remark` is our own or the diff's word, not part of the content. */
  change?: "added" | "removed" | "remark";
  /** A diff's line that ends in CRLF. The CR is left out of `text`. */
  crlf?: boolean;
}

const PIECE_LENGTH = 2400;
const BLOCK_LINES = 25;

/** Lazily, so that a preview of a huge command reads only its start. */
export function* textLines(text: string): Generator<CodeLine> {
  for (let start = 0, number = 1; start === 0 || start < text.length; number++) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    yield { text: text.slice(start, end), number };
    start = end + 1;
  }
}

function* diffLines(hunks: readonly Hunk[]): Generator<CodeLine> {
  for (const [index, hunk] of hunks.entries()) {
    if (index > 0) yield { text: "⋯", change: "remark" };
    let { oldStart: before, newStart: after } = hunk;
    for (const line of hunk.lines) {
      const crlf = line.endsWith("\r");
      const text = line.slice(1, crlf ? -1 : undefined);
      if (line[0] === "\\") yield { text: text.trim(), change: "remark" };
      else if (line[0] === "-") yield { text, crlf, change: "removed", number: hunk.oldStart ? before++ : undefined };
      else {
        const number = hunk.newStart ? after++ : undefined;
        if (line[0] === "+") yield { text, crlf, number, change: "added" };
        else {
          before++;
          yield { text, crlf, number };
        }
      }
    }
  }
}

/** The monospaced part of an action, if it has one. */
export function actionLines(action: Action | undefined): Iterable<CodeLine> {
  const kind = action?.kind;
  if (kind?.case === "shell") return textLines(kind.value.command);
  if (kind?.case === "tool") return textLines(kind.value.input);
  return kind?.case === "edit" ? diffLines(kind.value.hunks) : [];
}

/** Where to cut text at about `end` without parting a surrogate pair. */
export function safeEnd(text: string, end: number): number {
  return (text.codePointAt(end - 1) ?? 0) > 0xffff ? end + 1 : end;
}

function* pieces(line: CodeLine): Generator<CodeLine> {
  let start = 0;
  do {
    const end = safeEnd(line.text, start + PIECE_LENGTH);
    const number = start === 0 ? line.number : undefined;
    yield { ...line, text: line.text.slice(start, end), number, crlf: line.crlf && end >= line.text.length };
    start = end;
  } while (start < line.text.length);
}

/** Groups lines into blocks that each take a bounded time to draw. */
export function toBlocks(lines: Iterable<CodeLine>): CodeLine[][] {
  const blocks: CodeLine[][] = [];
  let length = 0;
  for (const line of lines) {
    for (const piece of line.text.length > PIECE_LENGTH ? pieces(line) : [line]) {
      const block = blocks.at(-1);
      length += piece.text.length;
      if (block && block.length < BLOCK_LINES && length <= PIECE_LENGTH) block.push(piece);
      else {
        blocks.push([piece]);
        length = piece.text.length;
      }
    }
  }
  return blocks;
}
