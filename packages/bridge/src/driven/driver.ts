import { randomUUID } from "node:crypto";
import { sweep } from "@compa/local/processes/family";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Log } from "../log.ts";
import { amendDriven, cutShort } from "../sessions/driven-session.ts";
import { oneLine } from "../sessions/item-text.ts";
import type { Session } from "../sessions/session.ts";
import type { SessionLog } from "../sessions/session-log.ts";
import type { Worktrees } from "../worktrees/worktrees.ts";
import type { Attachments } from "./attachments.ts";
import { type Drivable, drivable, launchOf, type Places } from "./catalogue.ts";
import type { Choices } from "./choices.ts";
import { findEntry, NOTHING_OFFERED, notOffered, type Offered, type SettingName } from "./controls.ts";
import { Conversation, wordsOf } from "./conversation.ts";
import { agentEnvironment } from "./environment.ts";
import { Link } from "./link.ts";
import { modelChoice, withModelChoice } from "./model-choice.ts";
import { applySettings, preparePlace, requireWorkspace, showSettings } from "./opening.ts";

export interface DriverParts extends Places {
  log: Log;
  sweeper: string;
  sessionLog: SessionLog;
  attachments: Attachments;
  choices: Choices;
  worktrees(): Promise<Worktrees>;
  guardsCritical(): boolean;
  now(): number;
  /** Throws if no more agents may run. */
  makeRoom(): void;
}

/** One life of the agent's process. Once `over` has aborted, nothing of it touches the session. */
interface Run {
  over: AbortController;
  conversation: Conversation;
  link?: Link;
  opened?: Promise<void>;
  /** Set while a turn is under way or the agent is starting. */
  occupied: boolean;
}

/** Runs one session's agent, one process at a time. It is the same for every agent. */
export class Driver {
  readonly session: Session;
  readonly agent: Drivable;
  /** That of the shell which started or resumed the session. It may hold a key, so it is only in memory. */
  environment: NodeJS.ProcessEnv | undefined;
  readonly #parts: DriverParts;
  #run: Run | undefined;
  #lastLink: Link | undefined;
  /** Resolves when no process of an earlier run is left. */
  #clear: Promise<unknown>;
  #usedAt = 0;

  constructor(session: Session, parts: DriverParts) {
    const { agent, parked, driven = parked } = session.record;
    this.session = session;
    this.agent = drivable(agent, driven?.command);
    this.#parts = parts;
    const mark = driven?.mark;
    this.#clear = mark ? sweep({ mark }).then(() => this.#forget(mark)) : Promise.resolve();
  }

  get running(): boolean {
    return !!this.#run;
  }

  /** Undefined unless the agent runs and has nothing to do. */
  get idleSince(): number | undefined {
    if (!this.#run || this.#run.occupied || this.session.busy) return undefined;
    return Math.max(this.#usedAt, this.session.record.updatedAt);
  }

  /** Does whatever the session's state calls for: start the agent, give it a prompt, interrupt it, or let it go. */
  advance(): void {
    const [session, run] = [this.session, this.#run];
    if (!session.record.driven) void this.end();
    else if (!run) {
      if (session.followUps.waiting) this.start();
    } else if (!run.link || session.record.driven.process === "starting") {
      if (session.stopping) void this.stop("Stopped before the agent had started.");
    } else if (session.stopping && run.conversation.interrupt(run.link)) return;
    else if (!run.occupied) {
      if (session.stopping) session.amend({ stopping: false });
      void this.#watch(run, this.#takeTurns(run, run.link));
    }
  }

  start(): void {
    if (this.#run) return;
    const run: Run = {
      over: new AbortController(),
      conversation: new Conversation(this.session, this.#parts),
      occupied: true,
    };
    this.#run = run;
    const activity = `Starting ${this.session.record.agentLabel}`;
    this.session.amend({ phase: "done", stopping: false, activity, updatedAt: this.#parts.now() });
    amendDriven(this.session, { process: "starting" });
    run.opened = this.#watch(run, this.#open(run));
  }

  /** Ends the agent, and says so in the timeline. */
  stop(words: string, force = false): Promise<unknown> {
    const { phase, driven } = this.session.record;
    if (driven && (this.#run || phase !== "gone")) cutShort(this.session, "gone", words);
    return this.end(force);
  }

  /** Ends an idle agent, which the next message starts again. */
  rest(): void {
    amendDriven(this.session, { process: "ended" });
    void this.end();
  }

  /** Ends the processes and records nothing. Resolves when none is left. */
  end(force = false): Promise<unknown> {
    this.#run?.conversation.close();
    this.#run?.over.abort();
    this.#run = undefined;
    const link = this.#lastLink;
    const ending = link?.end(force).then(() => this.#forget(link.child.mark));
    this.#clear = Promise.all([this.#clear, ending]).then(() => {});
    return this.#clear;
  }

  async offered(): Promise<Offered> {
    const offered = this.#run?.link?.offered ?? (await this.#parts.choices.remembered(this.agent)) ?? NOTHING_OFFERED;
    const { mode, model } = this.session.record.driven ?? {};
    const commands = this.#lastLink?.offered.commands ?? [];
    return { commands, mode: { ...offered.mode, current: mode }, model: { ...offered.model, current: model } };
  }

  async set(name: SettingName, wanted: string): Promise<void> {
    await this.#run?.opened;
    const offered = await this.offered();
    // It may have been started meanwhile, with the setting as it was.
    if (this.session.record.driven?.process === "starting" && this.#run) return this.set(name, wanted);
    const id = findEntry(offered[name], wanted)?.id;
    if (!id) throw new ConnectError(notOffered(this.agent.label, name, offered[name], wanted), Code.InvalidArgument);
    const link = this.#run?.link;
    if (!link) showSettings(this.session, this.agent, { ...offered, [name]: { ...offered[name], current: id } });
    await link?.set(name, id).catch((error) => {
      throw new ConnectError(wordsOf(error), Code.FailedPrecondition);
    });
    this.#parts.sessionLog.flush();
  }

  async #environment(): Promise<NodeJS.ProcessEnv> {
    const env = await agentEnvironment(this.environment);
    const chosen = modelChoice(this.agent, this.environment);
    if (!chosen) return withModelChoice(this.agent, env, this.session.record.driven?.modelChoice);
    amendDriven(this.session, { modelChoice: chosen });
    return env;
  }

  #forget(mark: string): void {
    if (this.session.record.driven?.mark === mark) amendDriven(this.session, { mark: undefined });
  }

  /** A step that fails ends the run, and the session says why. */
  async #watch(run: Run, step: Promise<void>): Promise<void> {
    try {
      await step.catch((error) => {
        if (this.#run !== run) return;
        void this.end();
        cutShort(this.session, "failed", wordsOf(error));
      });
    } catch (error) {
      this.#parts.log.error("Could not record why a session failed", error);
    }
  }

  async #open(run: Run): Promise<void> {
    const { session, agent } = this;
    const { sweeper, worktrees, choices, sessionLog } = this.#parts;
    const { conversation, over } = run;
    this.#parts.makeRoom();
    await this.#clear;
    over.signal.throwIfAborted();
    await preparePlace(session, agent, worktrees, over.signal);
    const launch = await launchOf(this.#parts, agent, await this.#environment(), session.workspace);
    over.signal.throwIfAborted();
    session.heard();
    const link: Link = new Link(agent, launch, sweeper, {
      updated: (update, fromSubagent) => conversation.updated(update, fromSubagent),
      // A request outside a turn may leave a note, or may have been interrupted.
      requested: (...request) =>
        conversation.requested(...request)?.finally(() => setImmediate(() => this.#run === run && this.advance())),
      dropped: (why) => conversation.dropped(why),
      offered: () => this.#run?.link === link && showSettings(session, agent, link.offered),
    });
    this.#lastLink = link;
    amendDriven(session, { mark: link.child.mark, gated: undefined });
    sessionLog.flush();

    const begun = session.record.driven?.begun;
    await link.open(begun ? session.nativeId : undefined);
    if (!begun || !(await choices.remembered(agent))) await choices.remember(agent, link.offered);
    over.signal.throwIfAborted();
    await applySettings(session, agent, link);
    over.signal.throwIfAborted();
    const agentLabel = agent.custom && link.title ? oneLine(link.title, 60) : session.record.agentLabel;
    session.amend({ nativeId: link.sessionId, agentLabel, activity: "Ready" });
    amendDriven(session, { process: "running", forgets: !link.resumes });
    showSettings(session, agent, link.offered);
    run.link = link;
    void this.#watch(
      run,
      link.lost.then((error) => Promise.reject(error)),
    );
    void this.#watch(run, this.#takeTurns(run, link));
  }

  /** Gives the agent what waits for it, one turn after another. The session stays working between them. */
  async #takeTurns(run: Run, link: Link): Promise<void> {
    const { session } = this;
    const { conversation, over } = run;
    const { attachments, sessionLog } = this.#parts;
    run.occupied = true;
    let erred = false;
    while (conversation.notes.length > 0 || session.followUps.waiting) {
      const note = conversation.notes.splice(0).join("\n\n");
      const item = note ? undefined : session.followUps.oldest;
      if (item) session.takeFollowUp();
      session.turnStarted();
      // An agent in a mode that does not ask would otherwise be ahead of the turn's checkpoint.
      const checkpoint = session.turnSaved;
      const prompt = item
        ? await attachments.blocks(item, session.workspace, link.takesPhotos).catch(wordsOf)
        : [{ type: "text", text: note }];
      await Promise.all([checkpoint, requireWorkspace(session)]);
      over.signal.throwIfAborted();
      if (typeof prompt === "string" || session.stopping) {
        const words = typeof prompt === "string" ? prompt : "It was interrupted first.";
        if (item) session.followUps.fail(item.id, words);
        session.turnEnded({ outcome: session.stopping ? "interrupted" : "failed", words });
        continue;
      }
      amendDriven(session, { begun: true });
      sessionLog.flush();
      const recordEnd = await conversation.run(link, randomUUID(), prompt, !item);
      over.signal.throwIfAborted();
      erred = recordEnd();
    }
    run.occupied = false;
    this.#usedAt = this.#parts.now();
    if (erred && this.agent.driving.endsAtError) this.rest();
  }
}
