import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import { lenient, someText } from "../acp/content.ts";
import type { Drivable } from "./catalogue.ts";
import { Child, type Launch, withoutSecrets } from "./child.ts";
import { afterMessage, NOTHING_OFFERED, type Offered, type SettingName } from "./controls.ts";
import { type Peer, Rpc, RpcError } from "./rpc.ts";

const LOGIN_REQUIRED = -32000;
const OPEN_MS = 120_000;
const SET_MS = 30_000;
/** An agent may go on replaying its history after it has answered the load. */
const REPLAY_QUIET_MS = 250;

const greeting = z.object({
  agentInfo: lenient(z.object({ name: someText, title: someText })),
  agentCapabilities: lenient(
    z.object({
      loadSession: lenient(z.boolean()),
      promptCapabilities: lenient(z.object({ image: lenient(z.boolean()) })),
      sessionCapabilities: lenient(z.object({ resume: lenient(z.object({})) })),
    }),
  ),
});
const opening = z.object({ sessionId: z.string().check(z.regex(/^\P{Cc}{1,256}$/u)) });
const notification = z.object({ sessionId: z.string(), update: z.looseObject({ sessionUpdate: z.string() }) });
const reply = z.object({ sessionUpdate: z.literal("agent_message_chunk"), content: z.object({ text: z.string() }) });
const OFFERS = new Set(["current_mode_update", "config_option_update", "available_commands_update"]);

export interface Listener extends Omit<Peer, "notified"> {
  updated(update: { sessionUpdate: string }, fromSubagent: boolean): void;
  offered(): void;
}

/** The agent has no login, and will find one only when it is started again. */
export class LoginError extends Error {}

/** One process of an ACP agent, with one session open in it. Its errors are sentences for a person. */
export class Link {
  readonly child: Child;
  /** Resolves with why the agent ended. */
  readonly lost: Promise<Error>;
  offered: Offered = NOTHING_OFFERED;
  sessionId = "";
  title: string | undefined;
  resumes = false;
  takesPhotos = false;
  readonly #agent: Drivable;
  readonly #launch: Launch;
  readonly #rpc: Rpc;
  readonly #listener: Listener;
  #updates = 0;

  constructor(agent: Drivable, launch: Launch, sweeper: string, listener: Listener) {
    this.#agent = agent;
    this.#launch = launch;
    this.#listener = listener;
    this.child = new Child(launch, sweeper);
    const notified = (method: string, params: unknown): void => this.#notified(method, params);
    this.#rpc = new Rpc(this.child.output, this.child.input, { ...listener, notified });
    this.lost = this.child.exited.then((how) => {
      const ended = `${agent.label} ended (${typeof how === "number" ? `exit code ${how}` : how}).`;
      const error = new Error([ended, this.child.complaint].filter(Boolean).join("\n"));
      this.#rpc.close(error);
      return error;
    });
  }

  get closed(): boolean {
    return this.#rpc.closed;
  }

  /** Opens a new session, or the one with this id. */
  async open(earlier: string | undefined): Promise<void> {
    const hello = { protocolVersion: 1, clientCapabilities: { elicitation: { form: {} }, session: { notices: {} } } };
    const { agentInfo, agentCapabilities: can } =
      greeting.safeParse(await this.#call("initialize", hello, OPEN_MS)).data ?? {};
    this.title = agentInfo?.title ?? agentInfo?.name;
    this.takesPhotos = !!can?.promptCapabilities?.image;
    this.resumes = !!(can?.sessionCapabilities?.resume || can?.loadSession);
    const place = { cwd: this.#launch.cwd, mcpServers: [] };
    if (earlier === undefined) {
      const result = await this.#call("session/new", place, OPEN_MS);
      this.sessionId = opening.safeParse(result).data?.sessionId ?? "";
      if (!this.sessionId) throw new Error(`${this.#agent.label} opened no session. Check that it speaks ACP.`);
      this.#read(result);
      return;
    }
    this.sessionId = earlier;
    const replays = !can?.sessionCapabilities?.resume;
    this.#read(
      await this.#call(replays ? "session/load" : "session/resume", { ...place, sessionId: earlier }, OPEN_MS),
    );
    for (let seen = -1, rounds = 0; replays && seen !== this.#updates && rounds < 100; rounds++) {
      seen = this.#updates;
      await sleep(REPLAY_QUIET_MS);
      // A timer can fire before the poll for input that is already there.
      await new Promise(setImmediate);
    }
  }

  async set(name: SettingName, id: string): Promise<void> {
    const { configId } = this.offered[name];
    const [method, params] = configId
      ? ["set_config_option", { configId, value: id }]
      : [`set_${name}`, { [`${name}Id`]: id }];
    const result = await this.#call(`session/${method}`, { sessionId: this.sessionId, ...params }, SET_MS);
    this.offered = { ...this.offered, [name]: { ...this.offered[name], current: id } };
    this.#read(result);
  }

  prompt(prompt: object[]): Promise<unknown> {
    return this.#call("session/prompt", { sessionId: this.sessionId, prompt });
  }

  cancel(): void {
    this.#rpc.notify("session/cancel", { sessionId: this.sessionId });
  }

  /** The listener hears nothing more. Resolves when no process is left. */
  end(force = false): Promise<void> {
    this.#rpc.close(new Error(`${this.#agent.label} was stopped.`));
    return this.child.end(force);
  }

  async #call(method: string, params: object, limitMs?: number): Promise<unknown> {
    const { label, driving } = this.#agent;
    const giveUp = (): void => {
      this.#rpc.close(new Error(`${label} did not answer. Run it once at the computer to see why.`));
      void this.child.end();
    };
    const timer = limitMs === undefined ? undefined : setTimeout(giveUp, limitMs);
    try {
      return await this.#rpc.request(method, params);
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      const said = withoutSecrets(error.message, this.#launch.env);
      // Some agents also give that code to errors of other kinds.
      if (error.code === LOGIN_REQUIRED && /auth|log ?in|sign ?in|key|credential/i.test(error.message)) {
        throw new LoginError(`${label} is not logged in. ${driving.login} It said: ${said}`);
      }
      throw new Error(`${label} said: ${said}`);
    } finally {
      clearTimeout(timer);
    }
  }

  #read(message: unknown): void {
    this.offered = afterMessage(this.offered, message);
    this.#listener.offered();
  }

  #notified(method: string, params: unknown): void {
    const { sessionId, update } = (method === "session/update" && notification.safeParse(params).data) || {};
    if (!update) return;
    this.#updates++;
    const fromSubagent = this.sessionId !== "" && sessionId !== this.sessionId;
    const reported = this.#agent.driving.modeReport?.exec(reply.safeParse(update).data?.content.text ?? "")?.[1];
    if (reported && this.offered.mode.entries.some(({ id }) => id === reported))
      this.#read({ currentModeId: reported });
    else if (!OFFERS.has(update.sessionUpdate)) this.#listener.updated(update, fromSubagent);
    else if (!fromSubagent) this.#read(update);
  }
}
