import type { ParsedScript } from "unbash";
import type { Assessment } from "../assessment.ts";
import type { Arg, Site, State, Stream } from "../call.ts";
import type { Range, Redirection } from "../rating.ts";

/** The situations that a command may leave the shell in, by its exit status, and what it prints. */
export interface Outcome {
  ok: State[];
  failed: State[];
  output: Stream;
}

/** The surroundings of a piece of shell code. */
export interface Frame {
  assessment: Assessment;
  source: string;
  /** Where a node of `source` is in the command that the person sees. */
  locate(node: { pos: number; end: number }): Range;
  input: Stream;
  redirections: Redirection[];
  /** Functions and aliases, each as what a call of it does. */
  definitions: Map<string, (args: Arg[], state: State, caller: Frame) => Outcome>;
  // Words hold scripts and scripts hold words, so the walk is passed down.
  substitute(frame: Frame, script: ParsedScript, state: State): Outcome;
  evaluate(frame: Frame, code: Arg, state: State, range: Range): Outcome;
}

export function siteOf(frame: Frame, state: State, node: { pos: number; end: number }): Site & { range: Range } {
  return { assessment: frame.assessment, state, range: frame.locate(node) };
}

export function unchanged(state: State, output: Stream = {}): Outcome {
  return { ok: [state], failed: [state], output };
}

export function either({ ok, failed }: Outcome): State[] {
  return [...ok, ...failed];
}
