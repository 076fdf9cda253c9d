import type { refractor } from "refractor/core";
import type { Colour } from "../../tamagui.config.ts";
import { grammarFor } from "./grammars.ts";

/** A piece of a line. A line's tokens join to exactly that line. */
export interface Token {
  text: string;
  colour?: Colour;
  /** A word that a diff changed. */
  changed?: boolean;
}

type Node = ReturnType<typeof refractor.highlight>["children"][number];

/** A grammar's patterns can take more than linear time, so longer lines stay plain, and more text goes in parts. */
const LONGEST_LINE = 1000;
const PART_LENGTH = 30_000;

const KINDS: [Colour | undefined, string][] = [
  ["codeComment", "comment prolog doctype cdata shebang"],
  ["codeKeyword", "keyword important atrule rule title"],
  ["codeString", "string char attr-value regex url template-string code-snippet"],
  ["codeConstant", "number boolean constant symbol property attr-name key null"],
  ["codeFunction", "function decorator annotation macro"],
  ["codeType", "class-name builtin tag selector variable"],
  // Code inside a string or a tag starts afresh.
  [undefined, "interpolation script style plain-text"],
];
const COLOURS = new Map(KINDS.flatMap(([colour, kinds]) => kinds.split(" ").map((kind) => [kind, colour] as const)));

export function plain(line: string): Token[] {
  return line ? [{ text: line }] : [];
}

function collect(nodes: readonly Node[], colour: Colour | undefined, lines: Token[][]): void {
  for (const node of nodes) {
    if (node.type === "element") {
      const { className } = node.properties;
      const kind = (Array.isArray(className) ? className : []).map(String).find((name) => COLOURS.has(name));
      collect(node.children, kind ? COLOURS.get(kind) : colour, lines);
    } else if (node.type === "text") {
      for (const [index, text] of node.value.split("\n").entries()) {
        if (index > 0) lines.push([]);
        const line = lines.at(-1);
        const last = line?.at(-1);
        if (last && last.colour === colour) last.text += text;
        else if (text) line?.push({ text, colour });
      }
    }
  }
}

function* parts(lines: readonly string[]): Generator<readonly string[]> {
  let [start, length] = [0, 0];
  for (const [index, line] of lines.entries()) {
    length += Math.min(line.length, LONGEST_LINE) + 1;
    if (length < PART_LENGTH && index < lines.length - 1) continue;
    yield lines.slice(start, index + 1);
    [start, length] = [index + 1, 0];
  }
}

async function coloured(path: string, lines: readonly string[]): Promise<Token[][]> {
  const load = grammarFor(path);
  if (!load) return [];
  const [{ refractor }, { default: grammar }] = await Promise.all([import("refractor/core"), load()]);
  refractor.register(grammar);
  const all: Token[][] = [];
  for (const part of parts(lines)) {
    if (all.length > 0) await new Promise((resolve) => setTimeout(resolve));
    const text = part.map((line) => (line.length > LONGEST_LINE ? "" : line)).join("\n");
    const found: Token[][] = [[]];
    collect(refractor.highlight(text, grammar.displayName).children, undefined, found);
    for (const index of part.keys()) all.push(found[index] ?? []);
  }
  return all;
}

/** One list of tokens for each line. Never rejects: what cannot be coloured comes back plain. */
export async function highlight(path: string, lines: readonly string[]): Promise<Token[][]> {
  const found = await coloured(path, lines).catch((): Token[][] => []);
  return lines.map((line, index) => {
    const tokens = found[index];
    // A grammar may colour what is read, and never change it.
    return tokens && tokens.map(({ text }) => text).join("") === line ? tokens : plain(line);
  });
}
