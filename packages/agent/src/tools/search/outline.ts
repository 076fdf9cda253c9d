// What the index keeps of one file.
import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from "node:fs";
import { isBinary, utf16Of } from "@compa/local/files/content";
import { LINE_ENDING } from "@compa/local/files/file-form";
import { attempt } from "@compa/risk/disk";
import { declarationIn, IMPORT } from "./languages.ts";

const MAX_BYTES = 256 * 1024;
/** A longer line is minified code or data. */
const MAX_LINE = 300;
const MAX_SYMBOLS = 500;
const WORD = /[\p{L}\p{N}]+/gu;
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;
const MAX_WORD = 40;
/** Such a file is known by its folder's name. */
const FOLDER_MODULE = /^(index|mod|__init__)$/;

export interface Declared {
  name: string;
  line: number;
  /** It is indented, as a method is, or is private to its module. */
  isInner: boolean;
}

export interface Outline {
  symbols: Declared[];
  /** The stems of the modules that it imports. */
  imports: string[];
  words: string;
}

/** In lower case. "parseURL" gives "parseurl", "parse" and "url". */
export function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (const word of text.match(WORD) ?? []) {
    if (word.length > MAX_WORD) continue;
    const lower = word.toLowerCase();
    const parts = lower === word ? [] : word.split(HUMP);
    words.push(lower);
    if (parts.length > 1) for (const part of parts) words.push(part.toLowerCase());
  }
  return words;
}

/** The last word by which an import would name a file. */
export function stemOf(path: string): string {
  const parts = path.split("/");
  const stem = parts.at(-1)?.replace(/\.\w+$/, "") ?? "";
  return FOLDER_MODULE.test(stem) ? (parts.at(-2) ?? stem) : stem;
}

/**
 * The lines at the start of a text file; none for anything else, or through a link.
 * Synchronous, since through the thread pool a first build takes several times as long.
 */
export function linesOf(path: string): string[] {
  const read = (): Buffer | undefined => {
    const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const stats = fstatSync(file);
      if (!stats.isFile() || realpathSync.native(path) !== path) return undefined;
      const bytes = Buffer.allocUnsafe(Math.min(stats.size, MAX_BYTES));
      return bytes.subarray(0, readSync(file, bytes));
    } finally {
      closeSync(file);
    }
  };
  const bytes = attempt(read);
  return !bytes || isBinary(bytes) ? [] : new TextDecoder(utf16Of(bytes)).decode(bytes).split(LINE_ENDING);
}

export function outlineOf(name: string, lines: string[]): Outline {
  const declaration = declarationIn(name);
  const symbols: Declared[] = [];
  const imports = new Set<string>();
  const hasExports = lines.some((line) => line.startsWith("export "));
  for (const [index, line] of declaration ? lines.entries() : []) {
    if (line.length > MAX_LINE) continue;
    const symbol = symbols.length < MAX_SYMBOLS && declaration?.exec(line)?.slice(1).find(Boolean);
    const isInner =
      /^\s/.test(line) || (hasExports && /^(?:const|let|var|type|interface|class|async|function)\b/.test(line));
    if (symbol) symbols.push({ name: symbol, line: index + 1, isInner });
    const [, path, dotted] = IMPORT.exec(line) ?? [];
    if (path) imports.add(stemOf(path));
    // The last part may be the module, or a name in it.
    for (const part of dotted?.split(/\W+/).filter(Boolean).slice(-2) ?? [])
      if (/;$|^\s*from |^import \S+$/.test(line)) imports.add(part);
  }
  const prose = lines.map((line) => line.slice(0, 10 * MAX_LINE)).join("\n");
  return { symbols, imports: [...imports], words: wordsOf(prose).join(" ") };
}
