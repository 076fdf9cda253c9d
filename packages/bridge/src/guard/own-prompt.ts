import { setTimeout as sleep } from "node:timers/promises";
import type { Action, Option, Request } from "@compa/proto/request";
import type { AgentHost, HookCall, HookReply } from "../agents/adapter.ts";
import { ALLOW } from "../inbox/options.ts";
import { LONGEST_WAIT_MS } from "../inbox/request.ts";
import type { Judgement } from "../policy/policy.ts";
import type { SessionHandle } from "../sessions/handle.ts";
import { takeClearance } from "./clearances.ts";
import { STEP_MS } from "./gate.ts";
import { PAUSED, whyGuarded } from "./reasons.ts";

const LOOK_MS = 200;

interface OwnPrompt {
  /** The card on which a person allowed this very action at the gate. Give its answer, and open no other. */
  cleared?: Request;
  heldBecause: string;
  judged?: Judgement;
  /** A rule would settle it at once. */
  ruled: boolean;
}

/** What the guard knows of an action that the agent itself asks about. */
export async function atOwnPrompt(
  host: Pick<AgentHost, "guardsCritical" | "now">,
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
    judged,
    ruled: decision === "allow" || decision === "deny",
  };
}

/**
 * For an agent whose only point before a tool is its own prompt, which an editor may answer by itself: resolves once an
 * allow from the desk may reach the agent. A deny rule's answer, or a card's, ends the call first.
 */
export async function clearDesk(
  host: AgentHost,
  call: HookCall,
  session: SessionHandle,
  { action, ifLost }: { action: Action; ifLost: HookReply },
): Promise<void> {
  call.waitUntil(host.now() + STEP_MS);
  const judged = await session.judge(action);
  if (!judged) return;
  const isHeld = (): boolean => judged.ruling.decision === "deny" || session.paused;
  if (isHeld()) call.waitUntil(call.startedAt + LONGEST_WAIT_MS, ifLost);
  while (isHeld() && !call.signal.aborted) await sleep(LOOK_MS, undefined, { ref: false });
  if (!call.signal.aborted) await session.protect(judged.subject);
}
