import type { MessageInitShape } from "@bufbuild/protobuf";
import { type SessionSchema, SessionState } from "@compa/proto/session";
import { type DrivenRecord, toDriven, whyUnsupervised } from "./driven-record.ts";
import type { SessionFacts } from "./handle.ts";

// What is stored of a session, and how it changes, as pure functions.

/** The last reports of a turn can start just after the report of its end. */
const STRAGGLER_MS = 2000;

export interface SessionRecord extends SessionFacts {
  id: string;
  nativeId: string;
  agent: string;
  agentLabel: string;
  workspace: string;
  phase: "working" | "done" | "failed" | "gone";
  activity: string;
  updatedAt: number;
  /** When the agent last began something, and when its last turn ended, by the agent's order of events. */
  beganAt: number;
  endedAt: number;
  stopping?: boolean;
  /** With no `outcome`, it is a notice. */
  announcement?: { at: number; text: string; outcome?: "done" | "failed" };
  /** The ids under which the agent reported our last few follow-ups. */
  echoes?: string[];
  /** Set while it is the bridge that runs the agent. */
  driven?: DrivenRecord;
  /** What `driven` was when the session moved to the desk. */
  parked?: DrivenRecord;
}

/** What is true of a session only while this bridge runs. */
export interface Liveness {
  hasRequest: boolean;
  /** Something waits for a follow-up, or is about to again. */
  reachable: boolean;
  /** It was working when an earlier bridge stopped, and has not been heard from since. */
  unheard: boolean;
}

/** `begins`: a prompt or a tool call, as against the output of something that began earlier. */
export function afterActivity(record: SessionRecord, at: number, begins: boolean): Partial<SessionRecord> {
  if (begins && at >= record.endedAt) {
    const stopping = record.stopping && record.phase === "working";
    return { phase: "working", beganAt: Math.max(record.beganAt, at), stopping };
  }
  return at >= record.endedAt + STRAGGLER_MS ? { phase: "working" } : {};
}

export function isBusy({ phase, driven }: SessionRecord, { hasRequest }: Pick<Liveness, "hasRequest">): boolean {
  return phase === "working" || hasRequest || driven?.process === "starting";
}

/** No agent runs for it. */
export function hasEnded({ phase, driven }: SessionRecord): boolean {
  return phase === "gone" || driven?.process === "ended";
}

const ENDED = "This session has ended.";

export function whyNoFollowUp(record: SessionRecord, live: Liveness): string {
  const { phase, followUps = "none", agentLabel } = record;
  if (record.driven) {
    const { process, begun, forgets } = record.driven;
    return process === "ended" && begun && forgets ? `${agentLabel} cannot resume a session. Start a new one.` : "";
  }
  if (phase === "gone" && record.parked)
    return 'This session moved to the computer. To take it back, choose "Continue here" or run "compa sessions continue".';
  if (phase === "gone") return `${ENDED} Start a new one at the computer.`;
  if (followUps === "none") return `${agentLabel} takes no follow-ups in this session. Type at the computer.`;
  if (live.reachable || live.hasRequest) return "";
  if (live.unheard) return `${agentLabel} has not been heard from since the bridge restarted. Try again soon.`;
  if (phase === "working") return "";
  if (followUps === "wakes") return `${agentLabel} is idle and cannot be reached. Type at the computer.`;
  const hint = followUps === "held-turn-end" ? " With Away on, it waits for your reply." : "";
  return `${agentLabel} cannot be woken once it is idle. Type at the computer.${hint}`;
}

export function whyNoInterrupt(record: SessionRecord, live: Liveness): string {
  if (record.phase === "gone") return ENDED;
  if (!isBusy(record, live)) return "The agent is not working.";
  return record.interruptible || record.driven
    ? ""
    : `${record.agentLabel} cannot be interrupted from here. Stop it at the computer.`;
}

const STATES = {
  working: SessionState.WORKING,
  done: SessionState.DONE,
  failed: SessionState.FAILED,
  gone: SessionState.GONE,
};

export function toSession(
  record: SessionRecord,
  live: Liveness,
  away: boolean,
  movesToDesk: boolean,
): MessageInitShape<typeof SessionSchema> {
  const { id, agent, agentLabel, workspace, title, activity, updatedAt, mode, announcement } = record;
  const { driven, phase, agentPhase, steps } = record;
  const watchOnly = driven ? whyUnsupervised(driven) : (!away && record.watchOnlyAtDesk) || record.watchOnly;
  return {
    ...{ id, agent, agentLabel, workspace, title, activity, updatedAt, watchOnly, mode, announcement },
    state: live.hasRequest ? SessionState.WAITING : STATES[isBusy(record, live) ? "working" : phase],
    driven: driven && toDriven(driven, movesToDesk),
    phase: agentPhase && { name: agentPhase, ...steps },
    canContinueHere: movesToDesk && !driven && phase === "gone",
    cannotSend: whyNoFollowUp(record, live),
    cannotInterrupt: whyNoInterrupt(record, live),
    stopping: !!record.stopping && isBusy(record, live),
  };
}
