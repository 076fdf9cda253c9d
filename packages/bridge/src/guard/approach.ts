import type { Action } from "@compa/proto/request";
import type { HookReply } from "../agents/adapter.ts";
import type { Closing } from "../inbox/request.ts";

/** An action that is about to meet its agent's own policy, and what the gate can tell that agent. */
export interface Approach {
  action: Action;
  reason?: string;
  subagent?: string;
  /** The action in full, for a card, where `action` was made in a hurry. */
  shown?(): Action;
  /** How long the hook may take, well within the agent's timeout. */
  limitMs: number;
  deny(note: string): HookReply;
  /** Makes the agent show its own prompt, in every mode. */
  ask?(reason: string): HookReply;
  /** That prompt reaches the phone too, so there is no need to hold the action first. */
  promptIsRaced?: boolean;
  /** Skips the agent's prompt, but not its deny rules. Only for an agent with no permission hook. */
  allow?: HookReply;
  /** For an agent whose prompts never reach us: its name. What is not `low` then waits while the person is away. */
  heldWhileAway?: string;
  /** Set once the agent has stopped waiting for the hook. */
  abandoned?(): Closing | undefined;
}

export interface Passage {
  /** Undefined leaves the action to the agent's own policy. */
  reply?: HookReply;
  refused?: boolean;
}
