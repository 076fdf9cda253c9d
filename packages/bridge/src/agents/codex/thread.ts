import { Progress } from "@compa/proto/session";
import * as z from "zod/mini";
import type { SessionHandle } from "../../sessions/handle.ts";
import type { AgentHost } from "../adapter.ts";
import { Approvals } from "./approvals.ts";
import { APPROVALS_OFF, firstPromptId, reportItem, reportSteps } from "./items.ts";
import type { Link, Message } from "./link.ts";
import {
  type Item,
  itemSchema,
  optionalText,
  type Resumed,
  type Settings,
  settingsSchema,
  type ThreadFacts,
  type Turn,
  turnSchema,
} from "./protocol.ts";
import { Steering } from "./steering.ts";

/** The daemon closes a thread only once nobody is subscribed, so staying would keep it open after its terminal quit. */
const IDLE_SUBSCRIPTION_MS = 30_000;

const noticeSchema = z.object({
  turnId: optionalText,
  itemId: optionalText,
  delta: optionalText,
  threadName: optionalText,
  requestId: z.optional(z.union([z.number(), z.string()])),
  item: z.optional(itemSchema),
  turn: z.optional(turnSchema),
  threadSettings: z.optional(settingsSchema),
});

interface TurnUnderWay {
  id: string;
  running: Map<string, Item>;
  firstPrompt?: string;
  plan?: Item;
  lastWords?: string;
  lastAt: number;
}

function watchOnly({ approvalPolicy, approvalsReviewer }: Settings): string {
  if (approvalPolicy === "never") return APPROVALS_OFF;
  return approvalsReviewer === "user" ? "" : "Codex's automatic reviewer answers its approvals.";
}

/** One thread of the daemon's, as a session or as a subagent in its parent's session. */
export class Thread {
  subscribed = false;
  readonly #link: Link;
  readonly #host: AgentHost;
  readonly #facts: ThreadFacts;
  readonly #session: SessionHandle;
  readonly #subagent: string;
  readonly #approvals: Approvals;
  readonly #steering: Steering;
  readonly #leaving = new AbortController();
  #settings: Settings | undefined;
  #turn: TurnUnderWay | undefined;
  #lastEndedTurn = "";
  #idle: NodeJS.Timeout | undefined;

  constructor(link: Link, host: AgentHost, facts: ThreadFacts) {
    this.#link = link;
    this.#host = host;
    this.#facts = facts;
    this.#subagent = facts.parentThreadId ? facts.agentRole || "subagent" : "";
    this.#session = host.session(this.#subagent ? facts.sessionId || facts.parentThreadId : facts.id, facts.cwd);
    this.#steering = new Steering(link, this.#session, facts.id);
    this.#approvals = new Approvals({
      link,
      host,
      session: this.#session,
      subagent: this.#subagent,
      runningItem: (id) => this.#turn?.running.get(id),
      steer: (turnId, text) => this.#steering.steer(turnId, text),
    });
    if (!this.#subagent) this.#inBackground(this.#obey());
  }

  /** Takes in what happened while we were not subscribed. An item that is reported again shows once. */
  catchUp(resumed: Resumed): void {
    this.subscribed = true;
    this.#session.describe({ open: true });
    this.#describe(resumed);
    this.#name(resumed.thread.name);
    const turns = resumed.initialTurnsPage.data.filter(({ id }) => id !== this.#lastEndedTurn);
    for (const turn of turns.toReversed()) {
      const isLatest = turn === turns[0];
      const goesOn = isLatest && turn.status === "inProgress" && resumed.thread.status.type === "active";
      const current = this.#startTurn(turn.id, turn.items[0]?.startedAtMs ?? (turn.startedAt ?? 0) * 1000);
      for (const item of turn.items) this.#report(current, item, !goesOn || item.completedAtMs !== undefined);
      if (!goesOn) this.#endTurn(turn, isLatest, Math.max(current.lastAt, (turn.completedAt ?? 0) * 1000));
    }
    if (!this.#turn) this.#rest();
    // Losing the daemon ended the session, and all that this turn has reported may be from before that.
    else if (!this.#subagent && !this.#session.busy) this.#session.turnStarted();
  }

  receive(message: Message): void {
    if (message.id !== undefined) {
      this.#inBackground(this.#approvals.ask(message));
      return;
    }
    const notice = noticeSchema.safeParse(message.params).data;
    if (!notice) return;
    const { item, turn, threadSettings } = notice;
    switch (message.method) {
      case "turn/started":
        if (turn) this.#startTurn(turn.id, this.#host.now());
        break;
      case "turn/completed":
        if (turn && turn.id !== this.#lastEndedTurn) this.#endTurn(turn, true, this.#host.now());
        break;
      case "item/started":
      case "item/completed":
        if (item) this.#report(this.#turn, item, message.method === "item/completed");
        break;
      case "item/agentMessage/delta":
      case "item/plan/delta":
        this.#session.appendReply(notice.itemId, notice.delta, { subagent: this.#subagent });
        break;
      case "turn/plan/updated":
        reportSteps(this.#session, notice.turnId, message.params, { subagent: this.#subagent });
        break;
      case "serverRequest/resolved":
        this.#approvals.resolved(notice.requestId);
        break;
      case "thread/name/updated":
        this.#name(notice.threadName);
        break;
      case "thread/settings/updated":
        if (threadSettings) this.#describe(threadSettings);
        break;
    }
  }

  /** The thread was closed, or we lost the daemon. */
  end(): void {
    this.leave();
    this.#approvals.closeAll("The agent is no longer running.");
    if (!this.#subagent) this.#session.gone();
  }

  leave(): void {
    clearTimeout(this.#idle);
    this.#leaving.abort();
  }

  #inBackground(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.#host.log.error("A call to Codex failed", error));
  }

  async #obey(): Promise<void> {
    const { signal } = this.#leaving;
    while (!signal.aborted) {
      const command = await this.#session.next(signal);
      if (!command) return;
      if (command.kind === "follow-up") await this.#steering.followUp(command.id, command.text);
      else if (!this.#turn) this.#session.turnEnded({ outcome: "interrupted" });
      else this.#inBackground(this.#steering.interrupt(this.#turn.id, [...this.#turn.running.keys()]));
    }
  }

  #name(title: string): void {
    if (title && !this.#subagent) this.#session.describe({ title });
  }

  #describe(settings: Settings): void {
    this.#settings = settingsSchema.parse(settings);
    if (this.#subagent) return;
    const mode = settings.collaborationMode.mode === "plan" ? "plan" : settings.approvalPolicy;
    this.#session.describe({
      mode,
      watchOnly: watchOnly(settings),
      watchOnlyAtDesk: "",
      followUps: "wakes",
      interruptible: true,
    });
  }

  #startTurn(id: string, at: number): TurnUnderWay {
    if (this.#turn?.id === id) return this.#turn;
    clearTimeout(this.#idle);
    this.#turn = { id, running: new Map(), lastAt: at };
    if (this.#subagent) this.#reportRun(Progress.RUNNING, "", at);
    else this.#session.turnStarted(at);
    this.#steering.withdrawPlan();
    return this.#turn;
  }

  /** A command that was left running ends outside any turn. */
  #report(turn: TurnUnderWay | undefined, item: Item, ended: boolean): void {
    const at = item.startedAtMs ?? turn?.lastAt ?? this.#host.now();
    if (turn) {
      turn.lastAt = Math.max(turn.lastAt, item.completedAtMs ?? at);
      if (ended) turn.running.delete(item.id);
      else turn.running.set(item.id, item);
      if (item.type === "userMessage") turn.firstPrompt ??= item.id;
      if (item.type === "agentMessage") turn.lastWords = item.text;
      if (item.type === "plan") turn.plan = item;
    }
    const id = turn && item.id === turn.firstPrompt ? firstPromptId(turn.id) : item.id;
    reportItem(this.#session, id, item, ended, { at, subagent: this.#subagent, outsideTurn: !turn });
  }

  #endTurn({ id, status, error }: Turn, isLatest: boolean, at: number): void {
    const { plan, lastWords = "" } = this.#turn ?? {};
    this.#turn = undefined;
    this.#lastEndedTurn = id;
    this.#approvals.closeAll("The agent's turn ended.");
    this.#rest();
    const outcome = status === "completed" ? "done" : status === "failed" ? "failed" : "interrupted";
    if (this.#subagent) {
      this.#reportRun(outcome === "done" ? Progress.DONE : Progress.FAILED, error.message || lastWords, at);
      return;
    }
    this.#session.turnEnded({ outcome, at, ...(error.message && { words: error.message }) });
    if (plan && isLatest && outcome === "done")
      this.#inBackground(this.#steering.offerPlan(plan, () => this.#settings));
  }

  #reportRun(progress: Progress, text: string, at: number): void {
    const { id, agentNickname } = this.#facts;
    this.#session.subagent(id, { title: agentNickname || this.#subagent, progress, text }, { at });
  }

  #rest(): void {
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => {
      this.subscribed = false;
      this.#inBackground(this.#link.call("thread/unsubscribe", { threadId: this.#facts.id }));
    }, IDLE_SUBSCRIPTION_MS).unref();
  }
}
