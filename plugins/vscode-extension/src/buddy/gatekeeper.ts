import { diffChars } from "diff";

export const QUIET_MS = 3_000;
const SMALL_CHANGE = 50;
const COOLDOWN_MS = 10_000;
const CHANCE = 0.8;

/** Like `Math.random`. */
export type Dice = () => number;

export interface Change {
  /** The file when it was last sent, or first seen. */
  before: string;
  after: string;
  typedAt: number;
}

export type Verdict = "typing" | "small" | "cooldown" | "chance" | "pass";

/** Whether a change earns a request. The dice are rolled last, so only changes that pass the rest are left to chance. */
export function verdictOn(change: Change, lastRequestAt: number | undefined, now: number, dice: Dice): Verdict {
  if (now - change.typedAt < QUIET_MS) return "typing";
  // The diff gives up past this many insertions and deletions. What was typed and then taken back does not count.
  if (diffChars(change.before, change.after, { maxEditLength: SMALL_CHANGE })) return "small";
  if (lastRequestAt !== undefined && now - lastRequestAt < COOLDOWN_MS) return "cooldown";
  return dice() < CHANCE ? "pass" : "chance";
}
