import { diffArrays } from "diff";
import type { Token } from "./highlight.ts";

const WORDS = /[\p{L}\p{N}\p{M}_]+|\s+|./gsu;
const LONGEST_LINE = 1000;
const MOST_EDITS = 40;
/** Two lines that share less than this are different lines, and marks would be noise. */
const LEAST_SHARED = 0.4;

/** From and to, in characters. */
type Stretch = [number, number];

/** The stretches that only the old line has, and those that only the new one has. */
export function changedWords(before: string, after: string): { removed: Stretch[]; added: Stretch[] } {
  const found: ReturnType<typeof changedWords> = { removed: [], added: [] };
  if (Math.max(before.length, after.length) > LONGEST_LINE) return found;
  const words = (line: string): string[] => [...(line.match(WORDS) ?? [])];
  const at = { removed: 0, added: 0 };
  let shared = 0;
  for (const change of diffArrays(words(before), words(after), { maxEditLength: MOST_EDITS }) ?? []) {
    const text = change.value.join("");
    const same = !change.added && !change.removed;
    if (same) shared += text.replaceAll(/\s/g, "").length;
    for (const side of ["removed", "added"] as const) {
      if (change[side]) extend(found[side], side === "added" ? after : before, [at[side], at[side] + text.length]);
      if (change[side] || same) at[side] += text.length;
    }
  }
  const shorter = Math.min(...[before, after].map((line) => line.replaceAll(/\s/g, "").length));
  return shared >= LEAST_SHARED * shorter ? found : { removed: [], added: [] };
}

/** Changed words with only spaces between them read as one change. */
function extend(stretches: Stretch[], line: string, [from, to]: Stretch): void {
  const last = stretches.at(-1);
  if (last && line.slice(last[1], from).trim() === "") last[1] = to;
  else stretches.push([from, to]);
}

/** Parts tokens where a stretch starts or ends, and marks those inside one. */
export function marked(tokens: readonly Token[], stretches: readonly Stretch[]): Token[] {
  const edges = stretches.flat();
  let end = 0;
  return tokens.flatMap((token) => {
    const start = end;
    end += token.text.length;
    const starts = [start, ...edges.filter((edge) => edge > start && edge < end)];
    return starts.map((from, index) => ({
      ...token,
      text: token.text.slice(from - start, (starts[index + 1] ?? end) - start),
      changed: stretches.some((stretch) => stretch[0] <= from && from < stretch[1]),
    }));
  });
}
