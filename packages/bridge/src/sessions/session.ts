import { type Action, type Request, State } from "@compa/proto/request";
import { Progress } from "@compa/proto/session";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import type { Presence } from "../inbox/presence.ts";
import { AGENT_GONE, type Closing } from "../inbox/request.ts";
import type { Judgement } from "../policy/policy.ts";
import type { Source, Subject } from "../policy/subject.ts";
import { isTypedAtDesk } from "./attendance.ts";
import { Echo } from "./echo.ts";
import { afterFacts, hasVanished, TITLE_LENGTH } from "./facts.ts";
import { FollowUps, type NewFollowUp } from "./follow-ups.ts";
import type * as Handle from "./handle.ts";
import { oneLine } from "./item-text.ts";
import { Listeners } from "./listeners.ts";
import { afterActivity, isBusy, type Liveness, type SessionRecord, whyNoFollowUp, whyNoInterrupt } from "./record.ts";
import { type RequestParts, SessionRequests } from "./requests.ts";
import type { SessionLog } from "./session-log.ts";
import { Timeline } from "./timeline.ts";
import { afterTurnEnd, announcing } from "./turn-end.ts";
import { type Edge, markTurn } from "./turn-marks.ts";

const ECHOES_KEPT = 20;
/** How long a turn that was under way before a restart may stay silent and still count as under way. */
const UNHEARD_MS = 30_000;

export interface SessionParts extends RequestParts {
  log: SessionLog;
  checkpoints(): Promise<Checkpoints>;
  presence: Presence;
  now(): number;
  /** Has the driver look at a session that is, or just was, driven. */
  drive(id: string): void;
}

/** One session: what its adapter reports, and what people send to it. */
export class Session implements Handle.SessionHandle {
  readonly followUps: FollowUps;
  turnSaved: Promise<void> = Promise.resolve();
  readonly #parts: SessionParts;
  readonly #timeline: Timeline;
  readonly #listeners: Listeners;
  readonly #requests: SessionRequests;
  readonly #echo = new Echo();
  #record: SessionRecord;
  #wasHeard = false;
  #lastReply = "";
  #interruptDue: boolean;
  #unheardSince: number | undefined;

  constructor(record: SessionRecord, parts: SessionParts) {
    this.#record = record;
    this.#parts = parts;
    this.#interruptDue = !!record.stopping;
    this.#unheardSince = record.phase === "working" && !record.driven ? parts.now() : undefined;
    this.#requests = new SessionRequests(parts);
    this.#timeline = new Timeline(record.id, parts.log, parts.now);
    this.#listeners = new Listeners(parts.now, () => this.#change({}));
    this.followUps = new FollowUps(record.id, parts.log);
  }

  /** Replaced, never changed in place, whenever anything about the session changes. */
  get record(): SessionRecord {
    return this.#record;
  }

  get liveness(): Liveness {
    const { driven, followUps } = this.#record;
    const listens = this.#listeners.present || (followUps === "wakes" && this.#listeners.expected);
    const reachable = driven ? driven.process !== "ended" : listens;
    return { hasRequest: this.#requests.any, reachable, unheard: this.#unheardSince !== undefined };
  }

  get nativeId(): string {
    return this.#record.nativeId;
  }

  get workspace(): string {
    return this.#record.workspace;
  }

  get busy(): boolean {
    return isBusy(this.#record, { hasRequest: this.#requests.any });
  }

  get stopping(): boolean {
    return !!this.#record.stopping;
  }

  get paused(): boolean {
    return this.#parts.presence.paused;
  }

  get #source(): Source {
    const { id, agent, agentLabel, workspace } = this.#record;
    return { agent, agentLabel, session: id, workspace };
  }

  describe(facts: Handle.SessionFacts): void {
    const change = afterFacts(this.#record, facts);
    if (change) this.#change(change);
  }

  prompt(id: string, text: string, origin?: Handle.Origin): void {
    const { echoes = [], title } = this.#record;
    if (echoes.includes(id)) return;
    if (!origin?.subagent && this.#echo.claims(text, origin?.at ?? this.#parts.now())) {
      this.#change({ echoes: [...echoes, id].slice(-ECHOES_KEPT) });
      return;
    }
    const before = this.#timeline.find(id);
    const { at } = this.#timeline.put(id, text, { case: "prompt", value: {} }, origin, before);
    if (before || origin?.subagent) return;
    const now = this.#parts.now();
    if (isTypedAtDesk(this.#record, at, now)) this.#parts.presence.set(false, now);
    this.#change({ title: title || oneLine(text, TITLE_LENGTH) });
    // A turn that was cut short at the desk has no end but the next prompt.
    if (this.#record.phase === "working" && at > this.#record.beganAt) this.#markTurn("again", oneLine(text));
    this.#active(oneLine(text), origin, true);
  }

  reply(id: string, text: string, origin?: Handle.Origin): void {
    const before = this.#timeline.find(id);
    if (before?.text === text) return;
    this.#timeline.put(id, text, { case: "reply", value: {} }, origin, before);
    if (!origin?.subagent) this.#lastReply = text;
    // Reading the start of a growing text joins its pieces anew each time, and that start no longer changes.
    this.#active((before?.text.length ?? 0) > 1000 ? this.#record.activity : oneLine(text), origin, false);
  }

  appendReply(id: string, delta: string, origin?: Handle.Origin): void {
    this.reply(id, (this.#timeline.find(id)?.text ?? "") + delta, origin);
  }

  tool(id: string, report: Handle.ToolReport): void {
    const { title, was } = this.#timeline.tool(id, report, this.workspace);
    if (was === Progress.DONE || was === Progress.FAILED) return;
    this.#active(title, report, was === undefined && (report.progress ?? Progress.RUNNING) <= Progress.RUNNING);
  }

  todos(id: string, todos: { text: string; progress: Progress }[], origin?: Handle.Origin): void {
    this.#timeline.todos(id, todos, origin);
    this.#active(this.#record.activity, origin, false);
  }

  subagent(id: string, run: { title?: string; progress: Progress; text?: string }, origin?: Handle.Origin): void {
    this.#timeline.subagent(id, run, origin);
  }

  notice(id: string, text: string, options?: Handle.Origin & { problem?: boolean; announce?: boolean }): void {
    const before = this.#timeline.find(id);
    this.#timeline.put(id, text, { case: "notice", value: { problem: options?.problem } }, options, before);
    if (before) return;
    const updatedAt = this.#parts.now();
    this.#change({ activity: oneLine(text), updatedAt, ...(options?.announce && announcing(text, updatedAt)) });
  }

  turnStarted(at?: number): void {
    this.#active(this.#record.activity, { at }, true);
  }

  turnEnded({ outcome, words, at = this.#parts.now() }: Handle.TurnEnd): void {
    const end = afterTurnEnd(this.#record, { outcome, words, at }, this.#lastReply, this.#parts.now());
    if (!end) return;
    if (outcome !== "done") this.notice(`turn-end:${at}`, end.text, { at, problem: outcome === "failed" });
    this.#lastReply = "";
    this.#echo.turnEnded(at);
    this.#change(end.change);
  }

  gone(at: number = this.#parts.now()): void {
    if (this.#record.beganAt > at || this.#record.driven) return;
    this.#change({
      phase: "gone",
      endedAt: Math.max(this.#record.endedAt, Math.min(at, this.#parts.now())),
      stopping: false,
    });
    this.#requests.closeAll(AGENT_GONE);
    this.followUps.failAll("The session ended first.");
  }

  judge(action: Action): Promise<Judgement | undefined> {
    return this.#parts.intake.judge(this.#source, action);
  }

  protect(subject: Subject): Promise<void> {
    return this.#parts.intake.protect(subject);
  }

  ask(asking: Handle.Asking): Promise<Request | undefined> {
    return this.#requests.ask(this.#source, asking);
  }

  hasAsked(key: string): boolean {
    return this.#requests.has(this.#record.id, key);
  }

  delivered(requestId: string, failure?: string): void {
    this.#parts.inbox.markDelivered(requestId, failure);
  }

  /** For the driver, which owns more of a session than an adapter does. */
  amend(change: Partial<SessionRecord>): void {
    this.#change(change);
  }

  withdrawRequests(closing: Closing): void {
    this.#requests.closeAll(closing);
  }

  awayChanged(): void {
    if (this.#record.watchOnlyAtDesk) this.#change({});
  }

  /** Keeps the session in step with one of its requests. */
  requestChanged(request: Request): void {
    this.#timeline.request(request);
    if (!this.#requests.follow(request)) return;
    const phase = this.#record.phase === "gone" ? "done" : this.#record.phase;
    const waits = request.status?.state === State.PENDING;
    this.#change(waits ? { phase, activity: oneLine(request.title), updatedAt: this.#parts.now() } : {});
  }

  next(signal: AbortSignal): Promise<Handle.Command | undefined> {
    return this.#listeners.wait(signal);
  }

  takeFollowUp(): Handle.FollowUpCommand | undefined {
    const now = this.#parts.now();
    const followUp = this.followUps.take(now);
    if (!followUp) return undefined;
    this.#echo.expect(followUp.text);
    if (this.#record.phase === "working") this.#markTurn("again", oneLine(followUp.text));
    this.#change({ phase: "working", stopping: false, activity: oneLine(followUp.text), updatedAt: now });
    return followUp;
  }

  followUpFailed(id: string, reason: string): void {
    this.followUps.fail(id, reason);
    if (!this.#echo.forget()) return;
    if (this.#record.phase === "working" && this.#record.beganAt <= this.#record.endedAt)
      this.#change({ phase: "done" });
  }

  /** Its adapter has had word from the agent. */
  heard(): void {
    if (!this.#wasHeard) this.#markTurn("session");
    this.#wasHeard = true;
    if (this.#unheardSince === undefined) return;
    this.#unheardSince = undefined;
    this.#change({});
  }

  /** Returns the id of its item. */
  send(followUp: NewFollowUp): string {
    const id = this.followUps.add(followUp, whyNoFollowUp(this.#record, this.liveness), this.#parts.now());
    if (this.#record.driven) this.#parts.drive(this.#record.id);
    this.#handOver();
    return id;
  }

  interrupt(): void {
    const refusal = whyNoInterrupt(this.#record, this.liveness);
    if (refusal) throw new ConnectError(refusal, Code.FailedPrecondition);
    this.#interruptDue = true;
    this.#change({ stopping: true });
    this.#requests.closeAll({ state: State.WITHDRAWN, reason: "Interrupted." });
    if (this.#record.driven) this.#parts.drive(this.#record.id);
  }

  /** Notices what no report tells: a process that has ended, a listener that did not come back. */
  review(): void {
    if (hasVanished(this.#record, this.liveness, this.#parts.now())) this.gone(Number.POSITIVE_INFINITY);
    this.#listeners.review();
    if (this.#unheardSince !== undefined) {
      if (this.#parts.now() - this.#unheardSince < UNHEARD_MS) return;
      // The turn may have ended while there was no bridge. If it has not, its next report says so.
      this.#unheardSince = undefined;
      if (this.#record.phase === "working")
        this.#change({ phase: "done", activity: "Silent since the bridge restarted" });
    }
    if (this.stopping && !this.busy) this.#change({ stopping: false });
    const refusal = whyNoFollowUp(this.#record, this.liveness);
    if (refusal) this.followUps.failAll(refusal);
    this.#handOver();
  }

  #active(activity: string, origin: Handle.Origin | undefined, begins: boolean): void {
    const now = this.#parts.now();
    const turn = origin?.subagent || origin?.outsideTurn ? {} : afterActivity(this.#record, origin?.at ?? now, begins);
    const isCurrent = origin?.subagent || (turn.phase ?? this.#record.phase) === "working";
    this.#change({ updatedAt: now, activity: isCurrent ? activity : this.#record.activity, ...turn });
  }

  #markTurn(edge: Edge, words = this.#record.activity): void {
    const source = this.#source;
    const marking = this.#parts.checkpoints().then((checkpoints) => markTurn(checkpoints, source, edge, words));
    if (edge !== "session") this.turnSaved = marking;
    if (edge !== "end") this.#parts.intake.warmUp(source);
  }

  #change(change: Partial<SessionRecord>): void {
    const wasWorking = this.#record.phase === "working";
    this.#record = { ...this.#record, ...change };
    if (wasWorking !== (this.#record.phase === "working")) this.#markTurn(wasWorking ? "end" : "start");
    this.#parts.log.putRecord(this.#record);
    // Later, since the rest of a batch of reports may yet show that the agent is not idle.
    if (this.#listeners.present && (this.followUps.waiting || this.#interruptDue)) setImmediate(() => this.#handOver());
  }

  #handOver(): void {
    this.#interruptDue &&= this.stopping;
    if (!this.#listeners.present || this.#record.driven) return;
    const command = this.#interruptDue ? { kind: "interrupt" as const } : this.busy ? undefined : this.takeFollowUp();
    this.#interruptDue = false;
    if (command) this.#listeners.give(command);
  }
}
