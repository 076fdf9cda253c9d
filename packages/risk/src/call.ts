// What the rating of one program is given.
import type { Assessment } from "./assessment.ts";
import type { Level, Range } from "./rating.ts";

/** One word, after expansion. */
export interface Arg {
  text: string;
  known: boolean;
  range?: Range;
  /** The glob that it came from. */
  glob?: string;
  /** It stands for the files below `text` that have one of these names, or for all of them if there is none. */
  below?: string[];
  /** None of those is a link. */
  noLinks?: boolean;
}

/** One of the situations that the shell may be in. Never changed in place. */
export interface State {
  cwd: string | undefined;
  variables: ReadonlyMap<string, Arg>;
  elsewhere?: "host" | "container";
}

export interface Stream {
  /** All of it if `known`, else the parts that are. */
  content?: Arg;
  /** It lists these files. */
  files?: Arg[];
  /** It comes from another command or a file. */
  fed?: boolean;
}

export interface Site {
  assessment: Assessment;
  state: State;
  range?: Range;
}

export interface Call extends Site {
  name: string;
  args: Arg[];
  input: Stream;
  output: Stream;
  /** The state that the programs it starts will see. */
  inherited: State;
  /** Rates a command that this one starts. */
  run(words: Arg[], state?: State): void;
  /** Rates shell code that this one runs. */
  script(code: Arg, state?: State): void;
}

export type Program = (call: Call) => void;

export function say(site: Site, level: Level, text: string, about?: Arg): void {
  site.assessment.add({ level, text, range: about?.range ?? site.range });
}

export function literal(text: string): Arg {
  return { text, known: true };
}

/** Other text in the place of a word, such as the value in `--file=x`. */
export function reworded(arg: Arg, text: string): Arg {
  return { text, known: arg.known, range: arg.range };
}

export function joined(args: Arg[]): Arg {
  const [first, last] = [args[0]?.range, args.at(-1)?.range];
  return {
    text: args.map((arg) => arg.text).join(" "),
    known: args.every((arg) => arg.known && !arg.below),
    range: first && last && { start: Math.min(first.start, last.start), end: Math.max(first.end, last.end) },
  };
}

export function words(list: string): string[] {
  return list.split(/\s+/).filter(Boolean);
}

/** A table whose keys each hold several names. */
export function byName<T>(table: Record<string, T>): Map<string, T> {
  return new Map(Object.entries(table).flatMap(([names, value]) => words(names).map((name) => [name, value] as const)));
}
