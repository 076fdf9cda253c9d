// An open session: its stored thread, its tools and the turn that is under way.
import { randomUUID } from "node:crypto";
import type { ContentBlock, McpServer, StopReason } from "@agentclientprotocol/sdk";
import type { Facts } from "@compa/risk";
import type { Model, Usage } from "../model/model.ts";
import { unlessAborted } from "../run/abort.ts";
import { Budget } from "../run/budget.ts";
import { Instructions } from "../run/instructions.ts";
import { Turn } from "../run/loop.ts";
import type { Person } from "../run/person.ts";
import { whereWeAre } from "../run/prompts.ts";
import type { Secrecy } from "../run/secrecy.ts";
import type { StoredSession } from "../run/store.ts";
import { fromUs, Thread } from "../run/thread.ts";
import type { Settings } from "../settings.ts";
import type { Site } from "../tools/tool.ts";
import { openToolbox, type Toolbox } from "../tools/toolbox.ts";
import { promptParts, titleOf } from "./prompt.ts";

export interface SessionParts {
  stored: StoredSession;
  site: Site;
  settings: Settings;
  servers: McpServer[];
  model: Model;
  facts: Facts;
  person: Person;
  secrecy: Secrecy;
}

export interface TurnResult {
  stopReason: StopReason;
  usage: Usage & { totalTokens: number };
}

export class Session {
  readonly #parts: SessionParts;
  readonly #thread: Thread;
  /** Made at the first prompt, since a client may open a session only to look at it. */
  #toolbox: Promise<Toolbox> | undefined;
  #turn = { abort: new AbortController(), over: Promise.resolve() };
  /** A call that a crash cut short, until the person has been told. */
  #unknown: string | undefined;

  constructor(parts: SessionParts) {
    this.#parts = parts;
    this.#thread = new Thread(parts.stored, parts.person, parts.secrecy);
  }

  get id(): string {
    return this.#parts.stored.id;
  }

  async replay(): Promise<void> {
    this.#settle();
    for (const update of this.#parts.stored.shown()) await this.#parts.person.show(update);
    this.#thread.showRun();
  }

  /** A prompt that comes during a turn interrupts it. */
  prompt(blocks: ContentBlock[]): Promise<TurnResult> {
    const { model, secrecy } = this.#parts;
    const prompt = secrecy.hide(blocks);
    const content = promptParts(prompt, model.contextSize);
    const abort = new AbortController();
    const result = this.cancel().then(() => this.#run(prompt, content, abort));
    const ignore = (): void => {};
    this.#turn = { abort, over: result.then(ignore, ignore) };
    return result;
  }

  cancel(): Promise<void> {
    this.#turn.abort.abort();
    return this.#turn.over;
  }

  async close(discard?: boolean): Promise<void> {
    try {
      await this.cancel();
      await (await this.#toolbox)?.close();
    } finally {
      this.#parts.stored.close(discard);
    }
  }

  async #run(
    prompt: ContentBlock[],
    content: ReturnType<typeof promptParts>,
    abort: AbortController,
  ): Promise<TurnResult> {
    const { site, settings, facts } = this.#parts;
    const { workspace } = site;
    const { signal } = abort;
    const budget = new Budget(settings);
    let stopReason: StopReason = "cancelled";
    try {
      await this.#begin(prompt, content);
      this.#toolbox ??= this.#openToolbox();
      const toolbox = await unlessAborted(this.#toolbox, signal);
      const instructions = new Instructions(workspace, facts);
      const { maxRepairs } = settings;
      const turn = { workspace, thread: this.#thread, toolbox, instructions, budget, maxRepairs, signal };
      stopReason = await new Turn({ ...this.#parts, ...turn }).run();
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      abort.abort();
      this.#settle();
    }
    return { stopReason, usage: { ...budget.spent, totalTokens: budget.tokens } };
  }

  async #begin(prompt: ContentBlock[], content: ReturnType<typeof promptParts>): Promise<void> {
    const { stored, person } = this.#parts;
    const thread = this.#thread;
    this.#settle();
    const title = stored.prompted(titleOf(prompt));
    if (title) void person.show({ sessionUpdate: "session_info_update", title });
    const isResumed = thread.run.phase === "idle" && thread.run.paused !== undefined;
    thread.apply({ kind: "prompted" }, (run) => (isResumed ? { message: fromUs(whereWeAre(run)) } : {}));
    const messageId = randomUUID();
    thread.save({
      message: { role: "user", content },
      shown: prompt.map((block) => ({ sessionUpdate: "user_message_chunk", messageId, content: block })),
    });
    const unknown = this.#unknown;
    this.#unknown = undefined;
    if (unknown === undefined) return;
    await thread.say(`Codra stopped during this call, so its outcome is unknown. It was not run again: ${unknown}`);
  }

  #settle(): void {
    this.#unknown = this.#thread.settle()?.title ?? this.#unknown;
  }

  async #openToolbox(): Promise<Toolbox> {
    const { site, settings, servers, person } = this.#parts;
    const toolbox = await openToolbox(site, settings, servers);
    for (const problem of toolbox.problems) person.notice(problem);
    return toolbox;
  }
}
