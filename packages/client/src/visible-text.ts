/** A run of text. A `hidden` one stands for a character that draws nothing or moves other text. */
export interface TextRun {
  text: string;
  hidden: boolean;
}

// Controls other than tab and line feed, format and direction marks, fillers, and spaces that are not U+0020.
// Also combining marks after three in a row, which pile up over other lines.
const HIDDEN = /((?![\t\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]|(?<=\p{M}{3})\p{M})/u;

function codePointName(character: string): string {
  return `<U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}>`;
}

/** Splits text so that each character that could disguise it is spelled out, as in `<U+202E>`. */
export function visibleRuns(text: string): TextRun[] {
  return text
    .split(HIDDEN)
    .map((part, index) => (index % 2 ? { text: codePointName(part), hidden: true } : { text: part, hidden: false }))
    .filter((run) => run.text !== "");
}

/** The same as one string, which is also safe to print to a terminal. */
export function visibleText(text: string): string {
  return visibleRuns(text)
    .map((run) => run.text)
    .join("");
}
