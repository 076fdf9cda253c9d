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
  range: Range;
}

export interface Rating {
  level: Level;
  /** The worst first. Never empty. */
  reasons: Reason[];
  commands: RunCommand[];
  /** False if more may run than `commands` lists, as after a syntax error or an `eval` of unknown text. */
  complete: boolean;
}

export function rank(level: Level): number {
  return LEVELS.indexOf(level);
}
