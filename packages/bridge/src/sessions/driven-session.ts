// The ends of a driven session that need no driver, so that a start can record them without loading it.
import { randomUUID } from "node:crypto";
import { AGENT_GONE } from "../inbox/request.ts";
import type { DrivenRecord } from "./driven-record.ts";
import type { Session } from "./session.ts";

export function amendDriven(session: Session, change: Partial<DrivenRecord>): void {
  const { driven } = session.record;
  if (driven) session.amend({ driven: { ...driven, ...change } });
}

/** Its agent has ended. Nothing is left that waits for it, and `words` say why. */
export function cutShort(session: Session, phase: "failed" | "gone", words: string): void {
  const failed = phase === "failed";
  session.withdrawRequests(AGENT_GONE);
  session.followUps.failAll(failed ? "The agent did not get it. Send it again." : "The session was stopped first.");
  if (failed && session.record.phase === "working") session.turnEnded({ outcome: "failed", words });
  else session.notice(randomUUID(), words, { problem: failed, announce: failed });
  session.amend({ phase, stopping: false });
  amendDriven(session, { process: "ended" });
}

/** Makes it an attached session that has ended, which the agent's own hooks can bring back. */
export function letGo(session: Session, words: string): void {
  cutShort(session, "gone", words);
  const parked = session.record.driven;
  session.amend({ driven: undefined, parked, pid: undefined, followUps: "none", interruptible: false });
}

/** For a session as an earlier bridge left it. Returns whether processes of its agent may remain. */
export function recover(session: Session): boolean {
  const { driven } = session.record;
  if (!driven) return false;
  if (session.busy || session.followUps.waiting) {
    const next = driven.begun && driven.forgets ? "Start a new session." : "Send a message to go on.";
    cutShort(session, "failed", `The bridge stopped during this turn. ${next}`);
  } else if (driven.process !== "ended") amendDriven(session, { process: "ended" });
  return driven.mark !== undefined;
}
