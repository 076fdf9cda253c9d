import type { Action, Rating } from "@compa/risk";

/** Who wants something. `session` is empty for a script. */
export interface Source {
  agent: string;
  agentLabel: string;
  session: string;
  workspace: string;
}

/** An action with its rating, as rules and checkpoints see it. */
export interface Subject extends Source {
  action: Action;
  rating: Rating;
}
