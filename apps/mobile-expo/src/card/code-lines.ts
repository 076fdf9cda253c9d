import type { Action, Hunk } from "@compa/proto/request";

export interface CodeLine {
  text: string;
  /** Absent where the place is unknown, and on the later pieces of a very long line. */
  number?: number;
  /** `remark` is our own or the diff's word, not part of the content. */
  change?: "added" | "removed" | "remark";
  /** A diff's line that ends in CRLF. The CR is left out of `text`. */
  crlf?: boolean;
  /** Where it starts in the whole text. A diff's lines have none. */
  offset?: number;
}

const PIECE_LENGTH = 2400;
const BLOCK_LINES = 25;
/** A landmark is at most about this many characters or lines into its line, and that line as far into its block. */
const NEAR = { length: 200, lines: 5 };
/** A line is broken this far before a landmark, so that the words which lead to it stay with it. */
const LEAD_IN = 60;

/** Lazily, so that a preview of a huge command reads only its start. */
export function* textLines(text: string): Generator<CodeLine> {
  for (let start = 0, number = 1; start === 0 || start < text.length; number++) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    yield { text: text.slice(start, end), number, offset: start };
    start = end + 1;
  }
}

export function* diffLines(hunks: readonly Hunk[]): Generator<CodeLine> {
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

function* pieces(line: CodeLine, landmarks: readonly number[]): Generator<CodeLine> {
  const { offset } = line;
  const within = offset === undefined ? [] : landmarks.map((at) => at - offset - LEAD_IN);
  let start = 0;
  do {
    const far = within.filter((at) => at > start + NEAR.length);
    const end = safeEnd(line.text, Math.min(start + PIECE_LENGTH, ...far));
    yield {
      ...line,
      text: line.text.slice(start, end),
      number: start === 0 ? line.number : undefined,
      crlf: line.crlf && end >= line.text.length,
      offset: offset === undefined ? undefined : offset + start,
    };
    start = end;
  } while (start < line.text.length);
}

export function holds({ offset, text }: CodeLine, at: number): boolean {
  return offset !== undefined && offset <= at && at < offset + text.length;
}

/**
 * Groups lines into blocks that each take a bounded time to draw. Each landmark, an offset in the text, comes near
 * the top of its block, so that scrolling to the block shows it.
 */
export function toBlocks(lines: Iterable<CodeLine>, landmarks: readonly number[] = []): CodeLine[][] {
  const blocks: CodeLine[][] = [];
  let length = 0;
  for (const line of lines) {
    for (const piece of line.text.length > NEAR.length ? pieces(line, landmarks) : [line]) {
      const block = blocks.at(-1) ?? [];
      const buried = (length > NEAR.length || block.length > NEAR.lines) && landmarks.some((at) => holds(piece, at));
      length += piece.text.length;
      if (block.length > 0 && block.length < BLOCK_LINES && length <= PIECE_LENGTH && !buried) block.push(piece);
      else {
        blocks.push([piece]);
        length = piece.text.length;
      }
    }
  }
  return blocks;
}
