/** No path or command is longer, and the search for one stays short in a long text. */
const LONGEST_WORD = 300;

/** A word that is being typed, and that can be completed. `start` is at its sign. */
export interface OpenWord {
  sign: "@" | "/";
  query: string;
  start: number;
  end: number;
}

/** Where the caret is after one edit. The platforms report it late, and each in its own way. */
export function caretAfter(before: string, after: string): number {
  let kept = 0;
  while (kept < Math.min(before.length, after.length) && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  return after.length - kept;
}

/** A command counts only at the very start, and a file only at the start of a word. */
export function openWord(text: string, end: number): OpenWord | undefined {
  const word =
    text
      .slice(Math.max(0, end - LONGEST_WORD), end)
      .split(/\s/)
      .at(-1) ?? "";
  const start = end - word.length;
  const sign = word[0];
  if (word.length === LONGEST_WORD || !(sign === "@" || (sign === "/" && start === 0))) return undefined;
  return { sign, query: word.slice(1), start, end };
}

export function complete(text: string, { sign, start, end }: OpenWord, value: string): { text: string; caret: number } {
  const head = `${text.slice(0, start)}${sign}${value} `;
  return { text: head + text.slice(end).replace(/^ /, ""), caret: head.length };
}
