import { Delivery, type Item, type Session, SessionState } from "@compa/proto/session";

const STATES: Partial<Record<SessionState, string>> = {
  [SessionState.WORKING]: "Working",
  [SessionState.WAITING]: "Waiting for you",
  [SessionState.DONE]: "Done",
  [SessionState.FAILED]: "Failed",
  [SessionState.GONE]: "Gone",
};

/** A turn is under way. */
export function isBusy({ state }: Session): boolean {
  return state === SessionState.WORKING || state === SessionState.WAITING;
}

export function sessionTitle({ title, agentLabel }: Session): string {
  return title || `${agentLabel} session`;
}

export function describeSessionState(session: Session): string {
  return session.stopping && isBusy(session) ? "Stopping" : (STATES[session.state] ?? "Unknown");
}

/** Where a follow-up is on its way to the agent. Empty for any other item. */
export function describeFollowUp({ kind }: Item, session: Session | undefined): string {
  if (kind.case !== "followUp") return "";
  const { delivery, reason } = kind.value;
  if (delivery === Delivery.DELIVERED) return "Delivered";
  if (delivery === Delivery.FAILED) return reason ? `Not delivered. ${reason}` : "Not delivered";
  if (session?.state === SessionState.WAITING) return "Waiting behind a request";
  return session?.state === SessionState.WORKING ? "Queued until the turn ends" : "Queued";
}
