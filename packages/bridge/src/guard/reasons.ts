import { Level } from "@compa/proto/request";
import type { AgentHost } from "../agents/adapter.ts";
import type { Judgement } from "../policy/policy.ts";

// Why we hold an action, for the card, and why we refuse one, for the model.

export const PAUSED = "All agents are paused.";
export const UNCHECKED = "Code Compa could not check this action.";
const CRITICAL = "The guard holds critical actions in every mode.";

/** Empty unless a person must answer, whatever mode the agent is in. */
export function whyGuarded(host: Pick<AgentHost, "guardsCritical">, { risk, ruling }: Judgement): string {
  if (risk.level === Level.CRITICAL && host.guardsCritical()) return CRITICAL;
  return ruling.decision === "ask" ? `A rule asks for this: ${ruling.words}` : "";
}

export function ruleNote({ ruling }: Judgement): string {
  return `A rule of the user's forbids this: ${ruling.words}`;
}

export function unansweredNote(heldBecause: string): string {
  return `Code Compa held this for the user, and nobody answered, so it was not run. ${heldBecause}`;
}
