// Words with `*`. An allow reads them to the letter; a restriction reads them as they were meant.
import { literal } from "../call.ts";
import { baseName } from "../files/places.ts";
import { programName } from "../programs/programs.ts";
import type { RunCommand } from "../rating.ts";
import { SYSTEM_PROGRAMS } from "../tables/paths.ts";
import { type Fit, PatternError, type Rule } from "./rule.ts";
import { fitsSequence, fitsText } from "./wildcard.ts";

/** A word's plain text, split at its stars. */
type Word = string[];
export type CommandPattern = Word[];

const TOKEN = /(\s+)|'([^']*)'|"([^"]*)"|\\([\s*'"\\;|&<>`$()~])|(.)/gs;
/** How far into a command's words another command is looked for, in case a wrapper is not known. */
const MAX_WRAPPER_WORDS = 6;

export function parseCommand(pattern: string, home: string): CommandPattern {
  const words: Word[] = [];
  let word: Word | undefined;
  for (const [, space, single, double, escaped, bare] of pattern.matchAll(TOKEN)) {
    if (space !== undefined) {
      word = undefined;
      continue;
    }
    if (bare && /['"]/.test(bare)) throw new PatternError("The pattern has a quote that is not closed.");
    if (bare && /[;|&<>`$()]/.test(bare)) {
      throw new PatternError(`A pattern is the words of one command, with no ${bare}. Write a rule for each command.`);
    }
    const plain = bare === "~" && !word ? home : (single ?? double ?? escaped ?? bare);
    if (!word) {
      word = [""];
      words.push(word);
    }
    word.push(bare === "*" ? "" : `${word.pop()}${plain}`);
  }
  if (/^\w+=/.test(words[0]?.[0] ?? "")) throw new PatternError("Start the pattern with the program, not a variable.");
  return words;
}

const parsed = new WeakMap<Rule, { pattern: string; home: string; words: CommandPattern }>();

/** As `parseCommand`, but once for each rule, since every action is compared with all of them. */
export function commandOf(rule: Rule, home: string, pattern = rule.pattern): CommandPattern {
  const known = parsed.get(rule);
  if (known?.pattern === pattern && known.home === home) return known.words;
  const words = parseCommand(pattern, home);
  parsed.set(rule, { pattern, home, words });
  return words;
}

/** The pattern that stands for these words and no others. */
export function spell(words: string[]): string {
  const quoted = (word: string): string => `'${word.replaceAll("'", `'"'"'`)}'`;
  return words.map((word) => (/^[\w@%+=:,./-][\w@%+=:,./~^-]*$/.test(word) ? word : quoted(word))).join(" ");
}

function isStar(word: Word): boolean {
  return word.length > 1 && word.every((piece) => piece === "");
}

/** How many words come before the first star. */
export function plainWords(pattern: CommandPattern): number {
  const first = pattern.findIndex((word) => word.length > 1);
  return first < 0 ? pattern.length : first;
}

export function admits(pattern: CommandPattern, words: string[]): boolean {
  // `scripts/*` must not lead out of its folder.
  const fits = (word: Word, text: string): boolean =>
    fitsText(word, text) && (word.length === 1 || word.join("").includes("..") || !/(^|\/)\.\.(\/|$)/.test(text));
  const [program = "", ...args] = words;
  const spellings = SYSTEM_PROGRAMS.test(program) ? [words, [baseName(program), ...args]] : [words];
  return spellings.some((each) => fitsSequence(pattern, each, isStar, fits));
}

function isOption(text: string): boolean {
  return /^-./.test(text);
}

function hasOption(word: Word, options: string[]): boolean {
  const [text = ""] = word;
  if (options.some((option) => fitsText(word, option) || option.startsWith(`${text}=`))) return true;
  const isCluster = (each: string): boolean => /^-[a-z]+$/i.test(each);
  const letters = options.filter(isCluster).join("");
  return word.length === 1 && isCluster(text) && [...text].every((letter) => letters.includes(letter));
}

/** Whether it may be there in another spelling: `-f` or `--forc` for `--force`, and `-R --force` for `-rf`. */
function hasLookalike([text = ""]: Word, options: string[]): boolean {
  const isLong = (option: string): boolean => option.startsWith("--");
  const initials = (option: string): string => (isLong(option) ? option.charAt(2) : option.slice(1)).toLowerCase();
  if (!isLong(text))
    return [...initials(text)].every((letter) => options.some((each) => initials(each).includes(letter)));
  return options.some((each) =>
    isLong(each)
      ? each.length > 2 && (text.startsWith(each) || each.startsWith(text))
      : initials(each).includes(initials(text)),
  );
}

/** Follows the pattern's operands through the arguments, past options and what may be their values. */
function operandsFit(wanted: Word[], args: string[]): Fit {
  const pastStars = (at: number): number[] => (isStar(wanted[at] ?? []) ? [at, ...pastStars(at + 1)] : [at]);
  let reached = new Set(pastStars(0));
  for (const [index, text] of args.entries()) {
    if (reached.has(wanted.length) || reached.size === 0) break;
    if (isOption(text)) continue;
    const mayBeValue = /^-[^=]+$/.test(args[index - 1] ?? "");
    const next = [...reached].flatMap((at) => {
      const word = wanted[at] ?? [];
      const fits = fitsText(word, text) || fitsText(word, text.replace(/^\.\/|\/$/g, ""));
      return [...(mayBeValue || isStar(word) ? [at] : []), ...(fits ? pastStars(at + 1) : [])];
    });
    reached = new Set(next);
  }
  if (reached.has(wanted.length)) return "yes";
  return reached.size > 0 ? "maybe" : "no";
}

function namesProgram(word: Word, program: string): boolean {
  if (word.length === 1) return programName(literal(word.join(""))) === programName(literal(program));
  return [program, programName(literal(program))].some((name) => fitsText(word, name));
}

/** `maybe` if more words could still make it fit. */
function startFits([first = [], ...rest]: CommandPattern, [program = "", ...args]: string[], has = hasOption): Fit {
  if (!namesProgram(first, program)) return "no";
  const wanted = isStar(first) ? [first, ...rest] : rest;
  const given = isStar(first) ? [program, ...args] : args;
  const operands = operandsFit(
    wanted.filter(([text = ""]) => !isOption(text)),
    given,
  );
  const options = given.filter(isOption);
  const lacksOption = wanted.some((word) => isOption(word[0] ?? "") && !has(word, options));
  return operands === "yes" && lacksOption ? "maybe" : operands;
}

/** By any path to the program, with its options anywhere and in any order, and whatever follows. */
export function catches(pattern: CommandPattern, { words, knownWords, level }: RunCommand): Fit {
  if (words.length === 0) return "no";
  if (startFits(pattern, words) === "yes") return "yes";
  // In `git push origin +main`, the sign stands for `--force`.
  const spelt = words.includes("push") && words.some((word) => word.startsWith("+")) ? [...words, "--force"] : words;
  const hasOrMayHave = (word: Word, options: string[]): boolean =>
    hasOption(word, options) || hasLookalike(word, options);
  if (startFits(pattern, spelt, hasOrMayHave) === "yes") return "maybe";
  if (knownWords === 0 || (knownWords < words.length && startFits(pattern, words.slice(0, knownWords)) !== "no")) {
    return "maybe";
  }
  if (level === "low" || plainWords(pattern) < 2) return "no";
  const wraps = words.slice(1, MAX_WRAPPER_WORDS).some((_, at) => startFits(pattern, words.slice(at + 1)) === "yes");
  return wraps ? "maybe" : "no";
}
