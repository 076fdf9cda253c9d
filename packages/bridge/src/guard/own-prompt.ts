import type { Action, Option, Request } from "@compa/proto/request";
import type { AgentHost } from "../agents/adapter.ts";
import { ALLOW } from "../inbox/options.ts";
import type { SessionHandle } from "../sessions/handle.ts";
import { takeClearance } from "./clearances.ts";
import { PAUSED, whyGuarded } from "./reasons.ts";

export interface OwnPrompt {
  /** The card on which a person allowed this very action at the gate. Give its answer, and open no other. */
  cleared?: Request;
  heldBecause: string;
  /** A rule would settle it at once. */
  ruled: boolean;
}

/** What the guard knows of an action that the agent itself asks about. */
export async function atOwnPrompt(
  host: AgentHost,
  session: SessionHandle,
  { action, options }: { action: Action; options: Option[] },
): Promise<OwnPrompt> {
  // If it cannot be judged, a person is asked all the same.
  const judged = await session.judge(action).catch(() => undefined);
  if (!judged) return { heldBecause: "", ruled: false };
  const { decision } = judged.ruling;
  const mayAllow = decision !== "deny" && options.some(({ id }) => id === ALLOW.id);
  return {
    cleared: mayAllow ? takeClearance(session, action, host.now()) : undefined,
    heldBecause: session.paused ? PAUSED : whyGuarded(host, judged),
    ruled: decision === "allow" || decision === "deny",
  };
}
