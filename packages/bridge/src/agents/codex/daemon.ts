import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import type { AgentHost } from "../adapter.ts";
import { Link, type Message } from "./link.ts";
import { resumedSchema, statusSchema } from "./protocol.ts";
import { Thread } from "./thread.ts";

/** A hook waits for these calls, and gives up on us after three seconds. */
const QUICK_MS = 1000;
/** A new thread cannot be resumed until its first turn has reached the disk, and nothing announces that. */
const RESUME_TRIES = 10;
const RESUME_PAUSE_MS = 100;
const TURNS_OF_HISTORY = 5;

const HELLO = {
  clientInfo: { name: "compa", version: "1" },
  capabilities: {
    experimentalApi: true,
    optOutNotificationMethods: [
      "item/commandExecution/outputDelta",
      "item/reasoning/summaryTextDelta",
      "item/reasoning/textDelta",
      "thread/tokenUsage/updated",
      "turn/diff/updated",
    ],
  },
};

const loadedSchema = z.object({ data: z.array(z.string()) });
const addressSchema = z.object({
  threadId: z.optional(z.nullable(z.string())),
  thread: z.optional(z.object({ id: z.string(), ephemeral: z.optional(z.boolean()) })),
});

/** One connection to Codex's daemon, and the threads that we follow through it. */
export class Daemon {
  readonly closed: Promise<void>;
  readonly #link: Link;
  readonly #host: AgentHost;
  readonly #onFollow: (session: string) => void;
  readonly #threads = new Map<string, Thread>();
  readonly #joining = new Map<string, Promise<void>>();
  /** Such as the one that writes a title. They cannot be resumed. */
  readonly #ephemeral = new Set<string>();

  static async attach(socket: string, host: AgentHost, onFollow: (session: string) => void): Promise<Daemon> {
    const link = await Link.open(socket, host.log);
    try {
      await link.call("initialize", HELLO);
      link.send({ method: "initialized" });
      const daemon = new Daemon(link, host, onFollow);
      for (const id of await daemon.#loaded()) void daemon.#follow(id);
      return daemon;
    } catch (error) {
      link.close();
      throw error;
    }
  }

  private constructor(link: Link, host: AgentHost, onFollow: (session: string) => void) {
    this.#link = link;
    this.#host = host;
    this.#onFollow = onFollow;
    link.onMessage = (message) => this.#route(message);
    this.closed = link.closed.then(() => {
      for (const id of this.#threads.keys()) this.#drop(id);
    });
  }

  /** Whether we hear of this session here, so that its hooks have nothing to add. */
  async covers(id: string): Promise<boolean> {
    if (this.#threads.has(id)) return true;
    const loaded = await this.#loaded(QUICK_MS).catch((): string[] => []);
    if (loaded.includes(id)) await this.#follow(id);
    return this.#threads.has(id);
  }

  /** Lets go of Codex. Its sessions are gone, as far as we can tell. */
  close(): void {
    this.#link.close();
  }

  /** The bridge is stopping. Sessions and their requests stay as they are, for the next one. */
  leave(): void {
    for (const thread of this.#threads.values()) thread.leave();
    this.#threads.clear();
    this.#link.close();
  }

  async #loaded(timeoutMs?: number): Promise<string[]> {
    return loadedSchema.parse(await this.#link.call("thread/loaded/list", {}, timeoutMs)).data;
  }

  #route(message: Message): void {
    const { threadId, thread: started } = addressSchema.safeParse(message.params).data ?? {};
    if (started?.ephemeral) this.#ephemeral.add(started.id);
    if (!threadId) return;
    const thread = this.#threads.get(threadId);
    if (message.method === "thread/closed") {
      this.#drop(threadId);
    } else if (message.method === "thread/status/changed" && !thread?.subscribed) {
      const { type } = z.object({ status: statusSchema }).parse(message.params).status;
      if (type === "active" || (type === "idle" && !thread)) void this.#follow(threadId);
    } else {
      thread?.receive(message);
    }
  }

  #drop(id: string): void {
    this.#threads.get(id)?.end();
    this.#threads.delete(id);
    this.#ephemeral.delete(id);
  }

  #follow(id: string): Promise<void> {
    const joining =
      this.#joining.get(id) ??
      this.#subscribe(id)
        .catch((error: unknown) => this.#host.log.error("Could not follow a thread of Codex", error))
        .finally(() => this.#joining.delete(id));
    this.#joining.set(id, joining);
    return joining;
  }

  async #subscribe(threadId: string): Promise<void> {
    // Only this first page holds the items still under way, such as the diff that a replayed request is about.
    const initialTurnsPage = { limit: this.#threads.has(threadId) ? 1 : TURNS_OF_HISTORY, itemsView: "full" };
    const resuming = { threadId, excludeTurns: true, initialTurnsPage };
    for (let tries = 0; tries < RESUME_TRIES && !this.#ephemeral.has(threadId); tries++) {
      const reply = await this.#link.call("thread/resume", resuming).catch(() => undefined);
      if (reply) return this.#joined(threadId, reply);
      await sleep(RESUME_PAUSE_MS, undefined, { ref: false });
    }
  }

  #joined(id: string, reply: unknown): void {
    const resumed = resumedSchema.parse(reply);
    const thread = this.#threads.get(id) ?? new Thread(this.#link, this.#host, resumed.thread);
    this.#threads.set(id, thread);
    this.#onFollow(id);
    thread.catchUp(resumed);
  }
}
