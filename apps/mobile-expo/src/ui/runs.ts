import { type TextRun, visibleRuns } from "@compa/client";

// Joiners and the emoji selector are how emoji are spelled, and disguise nothing there.
const EMOJI = /(\p{Extended_Pictographic}\uFE0F?(?:\p{Emoji_Modifier}?\u200D\p{Extended_Pictographic}\uFE0F?){0,4})/u;

function joinNeighbours(runs: TextRun[]): TextRun[] {
  const joined: TextRun[] = [];
  for (const run of runs) {
    const last = joined.at(-1);
    if (last?.hidden === run.hidden) last.text += run.text;
    else joined.push({ ...run });
  }
  return joined;
}

export function codeRuns(text: string): TextRun[] {
  return joinNeighbours(visibleRuns(text));
}

export function proseRuns(text: string): TextRun[] {
  const parts = text.replaceAll("\r\n", "\n").split(EMOJI);
  return joinNeighbours(
    parts.flatMap((part, index) => (index % 2 ? { text: part, hidden: false } : visibleRuns(part))),
  );
}
