import { type Arg, type Call, say, words } from "../call.ts";
import { mention } from "../files/read.ts";
import type { Level } from "../rating.ts";
import { options } from "./options.ts";

/**
 * A pattern's plain words match the operands from the first on, and its options match anywhere. A word is a regex in
 * which `*` is any text. `...` before a word lets it come later, and `!` before an option means that it is absent.
 */
export type Row = [pattern: string, level: Level, text: string];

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
  const [, level, text] = rows.find(([pattern]) => matches(pattern, operands, flags)) ?? [];
  if (!level || !text) return false;
  if (text.includes("secret")) call.assessment.seen.add("secret");
  say(call, level, text.replace(/\{(\d)\}/g, (_, index) => operands[Number(index)]?.text ?? "").trim());
  return true;
}

export function rateUnknown(call: Call): void {
  const verb = /^[a-z][\w:-]*$/.test(call.args[0]?.text ?? "") ? ` ${call.args[0]?.text}` : "";
  if (
    call.state.elsewhere === "host" &&
    !/^(ps|free|top|w|who|journalctl|ss|lsof)$|^\w+ (status|ps|logs|list|get)$/.test(call.name + verb) &&
    !/^(ps|free)$/.test(call.name)
  ) {
    say(call, "high", `Runs ${call.name}${verb} on another computer`);
  } else say(call, "medium", `Runs ${call.name}${verb}, which may change things`);
  for (const arg of call.args) mention(call, arg);
}
