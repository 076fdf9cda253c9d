export const LEVELS = ["low", "medium", "high", "critical"] as const;
export type Level = (typeof LEVELS)[number];

export type Action =
  /** `cwd` defaults to the workspace. Any `shell` but a POSIX one is known only by its commands' names. */
  | { kind: "shell"; command: string; cwd?: string; shell?: "posix" | "windows" }
  | { kind: "edit"; path: string /** The text that it adds. */; added?: string }
  | { kind: "read"; path: string }
  | { kind: "fetch"; url: string }
  | { kind: "tool"; name: string; server?: string /** JSON. */; input: string };

/** UTF-16 offsets into the command, the end excluded. */
export interface Range {
  start: number;
  end: number;
}

export interface Reason {
  level: Level;
  text: string;
  /** Only for a shell action. */
  range?: Range;
  /** The real path of what would be deleted, which `enrich` counts. */
  deletes?: string;
  /** Set where all that it destroys is files on this computer, at or below this real path. */
  harms?: string;
  /** Which files there it deletes cannot be told, so no touch lists them. */
  vague?: boolean;
}

export interface Redirection {
  operator: string;
  target: string;
  resolved: boolean;
}

/** One command that would run. A wrapper and what it wraps are listed each. */
export interface RunCommand {
  /** After expansion. What could not be expanded is left as written. */
  words: string[];
  assignments: string[];
  /** Its own, and those of the groups and wrappers around it. */
  redirections: Redirection[];
  cwd: string | undefined;
  /** Its folder and all its words, assignments and redirections are known. */
  resolved: boolean;
  /** How many words come before the first that is not known. */
  knownWords: number;
  range: Range;
  /** What it does itself, without the commands that it starts. */
  level: Level;
  /** Another command, a file or a here-document gives it its input. */
  fed: boolean;
  usesFiles: boolean;
  starter?: Starter;
}

/** The command that starts another, by its index in `commands`, and where that one has it from. */
export interface Starter {
  index: number;
  /** Its own last words, code in one of its words, code in its input, or a script in package.json. */
  from: "words" | "code" | "input" | "project";
}

/** A file or a host that an action reaches. */
export interface Touch {
  kind: "read" | "edit" | "fetch";
  /** The real path and then the path as it was written, or a host. Empty if it cannot be told. */
  names: string[];
  /** All below it too. */
  deep?: boolean;
  /** A program that is not known names it. */
  unsure?: boolean;
  /** A secret that is read, or settings that decide what is run. */
  guarded?: boolean;
  /** What is lost there: a file's content, the files below a folder, or all, repositories included. */
  loses?: "content" | "files" | "all";
  /** The index in `commands` of the one that does it. */
  command?: number;
}

/** What rules need to know besides the commands. */
export interface Trace {
  touches: Touch[];
  /** The first thing above `low` that is the shell's doing and no command's, such as a redirection into a file. */
  oddity?: string;
}

export interface Rating {
  level: Level;
  /** The worst first. Never empty. */
  reasons: Reason[];
  commands: RunCommand[];
  /** False if more may run than `commands` lists, as after a syntax error or an `eval` of unknown text. */
  complete: boolean;
  /** Absent if the rating was not finished. */
  trace?: Trace;
}

export function rank(level: Level): number {
  return LEVELS.indexOf(level);
}
