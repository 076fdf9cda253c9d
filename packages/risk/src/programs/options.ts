import { type Arg, type Call, reworded, say, words } from "../call.ts";
import { write } from "../files/change.ts";
import { read } from "../files/read.ts";

/**
 * A program's options, written as in `-abc -n= --all --file<`. A last character says what the value is: `=` text,
 * `?` text that may be left out, `<` a file that is read, `>` a file that is written, `!` a command. `-#` is `-20`.
 */
export type Spec = string;

export interface Options {
  operands: Arg[];
  /** Those that the spec does not name, and words whose value is not known. */
  strange: Arg[];
  has(names: string): boolean;
  values(names: string): Arg[];
}

const compiled = new Map<Spec, Map<string, string>>();

function kindsOf(spec: Spec): Map<string, string> {
  const kinds = compiled.get(spec) ?? new Map<string, string>();
  if (compiled.has(spec)) return kinds;
  for (const token of words(spec)) {
    const kind = /[=?<>!]$/.exec(token)?.[0] ?? "";
    const name = token.slice(0, token.length - kind.length);
    for (const each of name.startsWith("--") ? [name] : [...name.slice(1)].map((letter) => `-${letter}`))
      kinds.set(each, kind);
  }
  compiled.set(spec, kinds);
  return kinds;
}

/** Also rates the values that are files or commands. With `stop`, options end at the first operand. */
export function options(call: Call, spec: Spec, { stop = false, args = call.args } = {}): Options {
  const kinds = kindsOf(spec);
  const given: [name: string, value: Arg | undefined][] = [];
  const operands: Arg[] = [];
  const strange = args.filter((arg) => !arg.known);
  const rest = args.values();
  const take = (name: string, arg: Arg, attached: string | undefined): boolean => {
    const kind = kinds.get(name);
    if (kind === undefined) strange.push(arg);
    const next = (): Arg | undefined => (kind && kind !== "?" ? rest.next().value : undefined);
    const value = attached !== undefined && kind ? reworded(arg, attached) : next();
    given.push([name, value]);
    if (value && kind === "<") read(call, value);
    if (value && kind === ">" && value.text !== "-") write(call, value);
    if (value && kind === "!") {
      say(call, "medium", `Has ${call.name} run ${value.text}`, value);
      call.script(value);
    }
    return Boolean(kind);
  };
  for (const arg of rest) {
    const { text } = arg;
    if (text === "--" || !/^-./.test(text)) {
      if (text !== "--") operands.push(arg);
      if (text === "--" || stop) for (const each of rest) operands.push(each);
    } else if (text.startsWith("--")) {
      const [, name = text, value] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
      // GNU programs take the start of a name for the name.
      const meant = kinds.has(name) ? name : [...kinds.keys()].find((full) => full.startsWith(name));
      if (meant !== name) strange.push(arg);
      take(meant && (meant === name || value !== undefined || !kinds.get(meant)) ? meant : name, arg, value);
    } else if (!(kinds.has("-#") && /^-\d+$/.test(text))) {
      for (let at = 1; at < text.length; at++) if (take(`-${text[at]}`, arg, text.slice(at + 1) || undefined)) break;
    }
  }
  const named = (names: string) => {
    const wanted = words(names);
    return given.filter(([name]) => wanted.includes(name));
  };
  return {
    operands,
    strange,
    has: (names) => named(names).length > 0,
    values: (names) => named(names).flatMap(([, value]) => value ?? []),
  };
}

/** As `options`, for a program that is `low` only with the options in its spec. */
export function allowedOptions(call: Call, spec: Spec, settings?: Parameters<typeof options>[2]): Options {
  const found = options(call, spec, settings);
  const [odd] = found.strange;
  if (odd) say(call, "medium", `What ${odd.text} makes ${call.name} do is not known`, odd);
  return found;
}
