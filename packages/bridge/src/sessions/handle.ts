import type { Phase } from "@compa/local/contracts/acp-meta";
import type { Action, Option, Request } from "@compa/proto/request";
import type { Progress } from "@compa/proto/session";
import type { Asker } from "../inbox/holds.ts";
import type { Judgement } from "../policy/policy.ts";
import type { Subject } from "../policy/subject.ts";

// All that an adapter may do with a session. Reports are cheap and never wait for the disk.

/** Facts that seldom change. Those left out stay as they are. */
export interface SessionFacts {
  title?: string;
  /** For a route that carries many agents: the name of the one in this session. */
  agentLabel?: string;
  mode?: string;
  /** The agent has it open, so one that was gone is back, even in the same process. */
  open?: true;
  /** The session is gone when this process is. */
  pid?: number;
  /** A sentence on why approvals may not reach the phone, or "" if they do. */
  watchOnly?: string;
  /** Takes the place of `watchOnly` whenever Away is off, for an agent whose hooks hold only while it is on. */
  watchOnlyAtDesk?: string;
  /**
   * `wakes`: something calls `next` whenever the agent is idle. `turn-end`: a follow-up can enter only as a turn ends,
   * through `takeFollowUp`; with `held-turn-end`, that hook also waits for one while away. The default is `none`.
   */
  followUps?: "wakes" | "turn-end" | "held-turn-end" | "none";
  /** Whether a person types its prompts. By default, they do if its process has a terminal that was just used. */
  attended?: boolean;
  interruptible?: boolean;
  /** For an agent that works in phases. */
  agentPhase?: Phase;
  /** How far it is through its newest list of steps. It is shown only with a phase. */
  steps?: { steps: number; done: number; step: string };
}

export interface Origin {
  /** When it happened. The default is now. It fixes an item's place when it is first reported. */
  at?: number;
  /** The kind of subagent. */
  subagent?: string;
  /** It is no sign that the agent is working, and no end of a turn will follow. */
  outsideTurn?: boolean;
}

/** What is left out stays as it was reported before, and a call that has ended does not start again. */
export interface ToolReport extends Origin {
  progress?: Progress;
  action?: Action;
  /** The default is made from the action. */
  title?: string;
  output?: string;
  /** Each of a format that `pictureType` knows. */
  pictures?: Uint8Array[];
}

export interface TurnEnd {
  outcome: "done" | "failed" | "interrupted";
  /** The agent's last words, or the error. The default is its last reply. */
  words?: string;
  at?: number;
}

export interface Asking extends Asker {
  /** Names the request within its session. It must be the same when the agent asks again after a restart. */
  key: string;
  /** Called once the request is stored. */
  onOpen?(request: Request): void;
  /** Called only when the request first opens. With no options, the card says "waiting at the desk". */
  draft(): {
    action: Action;
    options: Option[];
    title?: string;
    reason?: string;
    subagent?: string;
    waitMs?: number;
    /** Why we ask where the agent would not have. No rule allows such a request. */
    heldBecause?: string;
    /** What `judge` has only just said. It is used if it is of this very action, which saves judging it twice. */
    judged?: Judgement;
  };
}

export interface FollowUpCommand {
  kind: "follow-up";
  /** For `SessionHandle.followUpFailed`. */
  id: string;
  text: string;
}

export type Command = FollowUpCommand | { kind: "interrupt" };

export interface SessionHandle {
  /** The agent's own id for it. */
  readonly nativeId: string;
  readonly workspace: string;
  /** Working, or waiting for an answer. */
  readonly busy: boolean;
  describe(facts: SessionFacts): void;

  // An `id` names an item within the session, so that a report which is repeated shows once. Each of the first five
  // also marks the session as working, unless it comes from a subagent or belongs to the turn that has just ended.

  /** The person's words. One that repeats a follow-up of ours is dropped; one typed at the desk turns Away off. */
  prompt(id: string, text: string, origin?: Origin): void;
  /** The whole of a reply so far. */
  reply(id: string, text: string, origin?: Origin): void;
  appendReply(id: string, delta: string, origin?: Origin): void;
  tool(id: string, report: ToolReport): void;
  todos(id: string, todos: { text: string; progress: Progress }[], origin?: Origin): void;
  subagent(id: string, run: { title?: string; progress: Progress; text?: string }, origin?: Origin): void;
  /** With `announce`, devices alert as for a finished turn. */
  notice(id: string, text: string, options?: Origin & { problem?: boolean; announce?: boolean }): void;
  turnStarted(at?: number): void;
  /** Does nothing if no turn is under way, or if something has happened since `at`. */
  turnEnded(end: TurnEnd): void;
  /** Withdraws its requests and fails its follow-ups. A later report brings it back. */
  gone(at?: number): void;

  /** What the rating and the rules say of an action, with no effect. Undefined for a question or a plan. */
  judge(action: Action): Promise<Judgement | undefined>;
  /** Waits, for 2 s at most, until undo covers the action. `ask` does this itself after an allow. */
  protect(subject: Subject): Promise<void>;
  /** Every agent is to be held at its next action. */
  readonly paused: boolean;
  /** The snapshot for the latest start or end of its turn. It resolves within 2 s of that. */
  readonly turnSaved: Promise<void>;

  /** Opens a request, which a rule may settle at once. Resolves when it settles, or with undefined if `signal` aborts first. Throws past a limit. */
  ask(asking: Asking): Promise<Request | undefined>;
  /** Whether a request was opened with this key, by this bridge or an earlier one. */
  hasAsked(key: string): boolean;
  /** The agent took the answer; or, with a `failure` sentence, it did not. */
  delivered(requestId: string, failure?: string): void;

  /** Waits for an interrupt, or for a follow-up once the agent is idle. A follow-up is handed out once. */
  next(signal: AbortSignal): Promise<Command | undefined>;
  /** The oldest queued follow-up, for a hook at the end of a turn. Call it before `turnEnded`. */
  takeFollowUp(): FollowUpCommand | undefined;
  followUpFailed(id: string, reason: string): void;
  /**
   * An interrupt was asked for and the turn has not ended. It first withdraws the session's pending requests, so check
   * this when `ask` resolves with no answer. Report the end of the turn as usual.
   */
  readonly stopping: boolean;
}
