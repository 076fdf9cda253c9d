import type { Facts } from "../facts.ts";
import type { Action, Rating } from "../rating.ts";

export const DECISIONS = ["deny", "ask", "allow"] as const;
export type Decision = (typeof DECISIONS)[number];

export const KINDS = ["shell", "edit", "read", "fetch", "tool"] as const;
export type Kind = (typeof KINDS)[number];

export interface Rule {
  decision: Decision;
  kind: Kind;
  pattern: string;
  agent?: string;
  /** An absolute folder. */
  workspace?: string;
  session?: string;
  until?: number;
}

/** An action, who wants it, and where. */
export interface Situation {
  action: Action;
  rating: Rating;
  agent: string;
  session: string;
  workspace: string;
  /** The git repository that holds the workspace. `main` is another folder than `root` only for a worktree. */
  checkout?: { root: string; main: string };
  now: number;
  facts: Facts;
}

/** How a restriction fits an action. `maybe`: what decides cannot be told before it runs. */
export type Fit = "yes" | "maybe" | "no";

export function bestFit(fits: Fit[]): Fit {
  if (fits.includes("yes")) return "yes";
  return fits.includes("maybe") ? "maybe" : "no";
}

/** A pattern that cannot be used. The message is for a person. */
export class PatternError extends Error {}
