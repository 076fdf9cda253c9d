// OpenCode gives each subagent a session of its own. We show them inside the session that a person started.
import { setTimeout as pause } from "node:timers/promises";
import type { Home } from "@compa/local/home";
import { PluginLink } from "@compa/local/socket/plugin-link";
import { type AgentEvent, ANSWERED_AT_DESK, type Controls, PluginSession, TURN_OVER } from "../../plugins/session.ts";
import type { Answer } from "../answer.ts";

/** Each session holds a connection, and 2.x's service may run for weeks. */
const MAX_SESSIONS = 50;
/** The longest that a stuck bridge can hold up OpenCode's exit. */
const FAREWELL_MS = 300;

export interface SessionInfo {
  directory: string;
  parentID?: string;
  agent?: string;
}

/** What differs between the two lines. */
export interface Line {
  /** Undefined for a session that is not this instance's to look after. */
  find(id: string): Promise<SessionInfo | undefined>;
  controls(conversation: Conversation): Controls;
}

type Deliver = (answer: Answer) => Promise<boolean>;

/** One of OpenCode's sessions. */
export class Conversation {
  readonly id: string;
  readonly reporter: PluginSession;
  readonly subagent: string | undefined;
  /** The tool calls under way. A request names its call, and does not repeat the input. */
  readonly calls = new Map<string, { name: string; input?: unknown }>();
  /** Shared with its subagents. */
  readonly #dialogs: Map<string, { owner: Conversation; deliver: Deliver }>;
  working = false;
  #turn = new AbortController();

  constructor(id: string, info: SessionInfo, link: PluginLink, line: Line, parent?: Conversation) {
    this.id = id;
    this.subagent = parent && (info.agent ?? "subagent");
    this.#dialogs = parent ? parent.#dialogs : new Map();
    const { followUp, interrupt } = line.controls(this);
    const stop = async (): Promise<void> => {
      // An interrupt alone leaves them open at the desk.
      await Promise.allSettled([...this.#dialogs.values()].map(({ deliver }) => deliver({ kind: "reject" })));
      await interrupt();
    };
    this.reporter = parent?.reporter ?? new PluginSession(link, id, info.directory, { followUp, interrupt: stop });
  }

  report(event: AgentEvent): void {
    this.reporter.report(event, this.subagent);
  }

  ask(key: string, event: AgentEvent, deliver: Deliver): void {
    this.#dialogs.set(key, { owner: this, deliver });
    this.reporter.ask({ key, event, subagent: this.subagent, deliver });
  }

  gate(name: string, input: unknown): Promise<string> {
    return this.reporter.gate(name, input, this.subagent, this.#turn.signal);
  }

  settled(key: string, reply?: string): void {
    this.#dialogs.delete(key);
    // Rejecting one request rejects all that its session has open.
    this.reporter.settled(
      key,
      reply === "reject" ? "Denied at the computer, or with another request." : ANSWERED_AT_DESK,
    );
  }

  setWorking(working: boolean): void {
    this.working = working;
    if (!this.subagent) this.reporter.working = working;
    if (working) return;
    this.#turn.abort();
    this.#turn = new AbortController();
    for (const [key, { owner }] of this.#dialogs) {
      if (owner === this && this.#dialogs.delete(key)) this.reporter.settled(key, TURN_OVER);
    }
  }
}

export class Conversations {
  readonly #link: PluginLink;
  readonly #line: Line;
  /** The one last heard of comes last. */
  readonly #known = new Map<string, Conversation>();
  #queue: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(home: Home, line: Line) {
    this.#link = new PluginLink(home, "opencode");
    this.#line = line;
  }

  /** Returns at once. The work is done in order, and its failure goes no further. */
  with(id: string, work: (conversation: Conversation) => void): void {
    this.#enqueue(async () => {
      const conversation = await this.#open(id);
      if (conversation) work(conversation);
    });
  }

  /** Rejects if the tool must not run. It is held, not made to ask, since OpenCode's auto mode answers its own prompts. */
  async gate(id: string, name: string, input: unknown): Promise<void> {
    let refusing: Promise<string> | undefined;
    this.with(id, (conversation) => {
      refusing = conversation.gate(name, input);
    });
    await this.#queue;
    const refusal = await refusing;
    if (refusal) throw new Error(refusal);
  }

  forget(id: string): void {
    this.#enqueue(() => this.#drop(id));
  }

  close(): Promise<void> {
    this.#enqueue(() => {
      this.#closed = true;
      for (const id of this.#known.keys()) this.#drop(id);
    });
    return Promise.race([this.#queue.then(() => this.#link.flush()), pause(FAREWELL_MS, undefined, { ref: false })]);
  }

  #enqueue(work: () => unknown): void {
    this.#queue = this.#queue.then(() => this.#closed || work()).catch(() => {});
  }

  async #open(id: string): Promise<Conversation | undefined> {
    const conversation = this.#known.get(id) ?? (await this.#create(id));
    this.#known.delete(id);
    if (conversation) this.#known.set(id, conversation);
    return conversation;
  }

  async #create(id: string): Promise<Conversation | undefined> {
    const info = await this.#line.find(id);
    if (!info) return undefined;
    const sessions = [...this.#known.values()].filter(({ subagent }) => !subagent);
    const oldest = sessions.length >= MAX_SESSIONS && sessions.find(({ working }) => !working);
    if (oldest) this.#drop(oldest.id);
    const parent = info.parentID ? await this.#open(info.parentID) : undefined;
    return new Conversation(id, info, this.#link, this.#line, parent);
  }

  #drop(id: string): void {
    const dropped = this.#known.get(id);
    this.#known.delete(id);
    if (!dropped || dropped.subagent) return;
    dropped.reporter.close();
    for (const other of this.#known.values()) if (other.reporter === dropped.reporter) this.#known.delete(other.id);
  }
}
