import { type Arg, type Call, say, words } from "../call.ts";
import { mentionAll } from "../files/read.ts";
import type { Level } from "../rating.ts";
import { LOOKS_AT_HOST } from "../tables/system.ts";
import { alarmingWord } from "./alarming.ts";
import { options } from "./options.ts";

/**
 * A pattern's plain words match the operands from the first on, and its options match anywhere. A word is a regex in
 * which `*` is any text. `...` before a word lets it come later, and `!` before an option means that it is absent.
 * `$` is the end of the operands. `harms` is for a row that destroys only files: in the current folder or its checkout.
 */
export type Row = [pattern: string, level: Level, text: string, harms?: "folder" | "checkout"];

export interface Verbs {
  /** The options that take a value, which is then no operand. */
  options?: string;
  /** The first that matches counts. `{n}` in a text is operand n. */
  rows: Row[];
}

const MAX_WORD = 200;
const regexes = new Map<string, RegExp>();

function fits(word: string, text: string): boolean {
  const regex = regexes.get(word) ?? new RegExp(`^(?:${word.replaceAll("*", ".*")})$`, "s");
  regexes.set(word, regex);
  return regex.test(text.slice(0, MAX_WORD));
}

function matches(pattern: string, operands: Arg[], flags: string[]): boolean {
  let at = 0;
  return words(pattern).every((word) => {
    if (word === "$") return at === operands.length;
    if (word.startsWith("!")) return !flags.some((flag) => fits(word.slice(1), flag));
    if (word.startsWith("-")) return flags.some((flag) => fits(word, flag));
    if (!word.startsWith("...")) return at < operands.length && fits(word, operands[at++]?.text ?? "");
    at = operands.findIndex(({ text }, index) => index >= at && fits(word.slice(3), text)) + 1;
    return at > 0;
  });
}

/** Whether a row matched. */
export function rateVerbs(call: Call, { options: spec = "", rows }: Verbs, args = call.args): boolean {
  const { operands } = options(call, spec, { args });
  const flags = args.flatMap(({ text }) => {
    if (!text.startsWith("-")) return [];
    return /^-[a-z]{2,6}$/i.test(text) ? [text, ...[...text.slice(1)].map((letter) => `-${letter}`)] : [text];
  });
  const [, level, text, harms] = rows.find(([pattern]) => matches(pattern, operands, flags)) ?? [];
  if (!level || !text) return false;
  // What it prints may go on to a later part.
  if (/^(Prints|Reads|Exports).*secret/.test(text)) call.assessment.seen.add("secret");
  const filled = text.replace(/\{(\d)\}/g, (_, index) => operands[Number(index)]?.text ?? "").trim();
  call.assessment.add({ level, text: filled, range: call.range, harms: harms && harmedFolder(call, harms) });
  return true;
}

function harmedFolder({ assessment, state }: Call, harms: Row[3]): string | undefined {
  const folder = state.cwd && !state.elsewhere ? assessment.places.resolve(state.cwd, "/") : undefined;
  return (folder && harms === "checkout" && assessment.facts.repository(folder)?.root) || folder;
}

export function rateUnknown(call: Call): void {
  const verb = /^[a-z][\w:-]*$/.test(call.args[0]?.text ?? "") ? ` ${call.args[0]?.text}` : "";
  if (call.state.elsewhere === "host" && !LOOKS_AT_HOST.test(call.name + verb)) {
    say(call, "high", `Runs ${call.name}${verb} on another computer`);
  } else say(call, "medium", `Runs ${call.name}${verb}, which may change things`);
  const alarming = alarmingWord(call);
  if (alarming)
    say(call, "high", `Runs ${call.name}, and "${alarming}" suggests that it deletes data or changes something remote`);
  mentionAll(call, call.args);
}
