import type { DiffPart } from "@compa/proto/review";
import { type CodeLine, diffLines } from "../card/code-lines.ts";
import { highlight, type Token } from "../code/highlight.ts";

export interface DiffLine extends CodeLine {
  oldNumber?: number;
  /** The text of the line that this one replaced, or was replaced by. */
  partner?: string;
  /** Bytes that the bridge left out at its end. */
  cut?: number;
}

/** A part's lines, and their colours once they have been found. */
export interface Piece {
  hunk: number;
  heading: string;
  lines: DiffLine[];
  colours?: Map<DiffLine, Token[]>;
}

/** A row of lines has one in a unified diff, and side by side an old and a new one, of which either may be missing. */
export type DiffRow = { key: string; piece: Piece } & (
  | { kind: "hunk" }
  | { kind: "lines"; lines: (DiffLine | undefined)[] }
);

/** Each unchanged line by itself, and each run of removed lines with the added ones that follow it. */
function* runs(lines: readonly DiffLine[]): Generator<{ old: DiffLine[]; now: DiffLine[] }> {
  let run: { old: DiffLine[]; now: DiffLine[] } = { old: [], now: [] };
  for (const line of lines) {
    if (!line.change || (line.change === "removed" && run.now.length > 0)) {
      yield run;
      run = { old: [], now: [] };
    }
    if (!line.change) yield { old: [line], now: [line] };
    else if (line.change === "added" || (line.change === "remark" && run.old.length === 0) || run.now.length > 0)
      run.now.push(line);
    else run.old.push(line);
  }
  yield run;
}

export function pieceOf({ hunk, number, heading, cut }: DiffPart): Piece {
  let oldNumber = hunk?.oldStart ?? 0;
  const lines = [...diffLines(hunk ? [hunk] : [])].map(
    (line, position): DiffLine => ({
      ...line,
      cut: cut[position],
      oldNumber: !line.change || line.change === "removed" ? oldNumber++ : undefined,
    }),
  );
  for (const { old, now } of runs(lines)) {
    for (const [index, removed] of old.entries()) {
      const added = now[index];
      if (removed.change === "removed" && added?.change === "added")
        [removed.partner, added.partner] = [added.text, removed.text];
    }
  }
  return { hunk: number, heading, lines };
}

/** Each side is coloured as the text that it is: a comment opened by a removed line does not swallow the added ones. */
export async function coloured(path: string, piece: Piece): Promise<Piece> {
  if (piece.colours) return piece;
  const colours = new Map<DiffLine, Token[]>();
  for (const side of ["removed", "added"]) {
    if (!piece.lines.some(({ change }) => change === side) && side === "removed") continue;
    const lines = piece.lines.filter(({ change }) => !change || change === side);
    const tokens = await highlight(
      path,
      lines.map(({ text }) => text),
    );
    for (const [index, line] of lines.entries()) colours.set(line, tokens[index] ?? []);
  }
  return { ...piece, colours };
}

function sideBySide(lines: readonly DiffLine[]): (DiffLine | undefined)[][] {
  return [...runs(lines)].flatMap(({ old, now }) =>
    Array.from({ length: Math.max(old.length, now.length) }, (_, index) => [old[index], now[index]]),
  );
}

export function diffRows(pieces: readonly Piece[], split: boolean): DiffRow[] {
  const rows: DiffRow[] = [];
  for (const piece of pieces) {
    if (piece.hunk !== rows.at(-1)?.piece.hunk) rows.push({ kind: "hunk", key: `${rows.length}`, piece });
    for (const lines of split ? sideBySide(piece.lines) : piece.lines.map((line) => [line]))
      rows.push({ kind: "lines", key: `${rows.length}`, piece, lines });
  }
  return rows;
}
