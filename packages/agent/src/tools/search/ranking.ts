import { join } from "node:path";
import { cutLine } from "../files/lines.ts";
import { linesOf, wordsOf } from "./outline.ts";
import type { Ranked, Store } from "./store.ts";

const CANDIDATES = 100;
const MAX_FILES = 12;
const MAX_WORDS = 24;
const LINES_PER_FILE = 3;
const LINE_CHARACTERS = 200;
/** Words that a question has, and that say nothing of what it is about. */
const FILLER = new Set("a an and are do does for how in is it of on or the to what where which with".split(" "));

export interface Hit {
  path: string;
  lines: { line: number; text: string }[];
}

function termsOf(query: string): string[] {
  const words = [...new Set(wordsOf(query))];
  const telling = words.filter((word) => !FILLER.has(word));
  return (telling.length > 0 ? telling : words).slice(0, MAX_WORDS);
}

/** The lines with the most of the terms, and among those the declarations. */
function bestLines(lines: string[], { symbols }: Ranked, terms: string[]): Hit["lines"] {
  const declaring = new Set(symbols.map(({ line }) => line));
  // The index matches words by their stems.
  const stems = terms.map((term) => (term.length > 5 ? term.replace(/(ing|ed|es|s)$/, "") : term));
  const scored = lines.flatMap((text, index) => {
    const lower = text.toLowerCase();
    const found = stems.filter((stem) => lower.includes(stem)).length;
    return found === 0 ? [] : { line: index + 1, text, score: found + (declaring.has(index + 1) ? 1.5 : 0) };
  });
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(0, LINES_PER_FILE)
    .sort((a, b) => a.line - b.line)
    .map(({ line, text }) => ({ line, text: cutLine(text.trim(), LINE_CHARACTERS) }));
}

/** A file that declares the very name comes before any that only has its words. */
export function rank(store: Store, workspace: string, prefix: string, query: string): Hit[] {
  const terms = termsOf(query);
  if (terms.length === 0) return [];
  const wanted = wordsOf(query.replace(/[^\p{L}\p{N}]/gu, ""))[0];
  const declares = ({ symbols }: Ranked): number =>
    Number(symbols.some(({ name }) => name.replace(/[_$]/g, "").toLowerCase() === wanted));
  return store
    .matching(terms, prefix, CANDIDATES)
    .map((file) => ({ file, declares: declares(file) }))
    .sort((a, b) => b.declares - a.declares || b.file.score - a.file.score)
    .slice(0, MAX_FILES)
    .map(({ file }) => ({ path: file.path, lines: bestLines(linesOf(join(workspace, file.path)), file, terms) }));
}
