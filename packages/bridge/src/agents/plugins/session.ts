// The end that runs inside an agent. Nothing here throws into it, and only the gate makes it wait.

import { messageOf } from "@compa/local/errors";
import { fitPayload } from "@compa/local/socket/fit-payload";
import type { PluginLink } from "@compa/local/socket/plugin-link";
import type { Order, PluginMessage, Verdict } from "./messages.ts";

export const ANSWERED_AT_DESK = "Answered at the computer.";
export const TURN_OVER = "The turn ended.";

/** Lets the bridge close the card with our reason, or hand over an answer that came at the same moment. */
const LAST_WORD_MS = 1000;

type Body<Message = PluginMessage> = Message extends unknown
  ? Omit<Message, "session" | "workspace" | "pid" | "at">
  : never;

export interface AgentEvent {
  type: string;
  [field: string]: unknown;
}

export interface Controls {
  followUp(text: string): Promise<unknown>;
  interrupt(): Promise<unknown>;
}

/** A dialog that is open at the desk. */
export interface Dialog<Answer> {
  key: string;
  event: AgentEvent;
  subagent?: string;
  /** Resolves with false if the agent no longer waits. */
  deliver(answer: Answer): Promise<boolean>;
}

/** One session of the agent, from when the plugin first hears of it. */
export class PluginSession {
  working = false;
  readonly #link: PluginLink;
  readonly #id: string;
  readonly #workspace: string;
  readonly #controls: Controls;
  readonly #closing = new AbortController();
  readonly #asks = new Map<string, AbortController>();

  constructor(link: PluginLink, id: string, workspace: string, controls: Controls) {
    this.#link = link;
    this.#id = id;
    this.#workspace = workspace;
    this.#controls = controls;
    const listen = () => this.#message({ kind: "listen" });
    void link.listen(listen, (output) => this.#obey(JSON.parse(output)), this.#closing.signal);
  }

  report(event: AgentEvent, subagent?: string): void {
    this.#send({ kind: "event", event, subagent });
  }

  /** Asks until there is a verdict, so a bridge that starts later still shows the card. */
  ask<Answer>({ key, event, subagent, deliver }: Dialog<Answer>): void {
    if (this.#asks.has(key)) return;
    const asking = new AbortController();
    this.#asks.set(key, asking);
    const fits = !fitPayload(JSON.stringify(event)).cut;
    const message = this.#message({ kind: "ask", key, event: fits ? event : undefined, subagent });
    const take = async (output: string): Promise<void> => {
      asking.abort();
      const { request, answer }: Verdict<Answer> = JSON.parse(output);
      if (answer === undefined) return;
      const failure = await deliver(answer).then(
        (taken) => (taken ? undefined : "The agent was no longer waiting for it."),
        (error: unknown) => `The agent did not take it: ${messageOf(error)}`,
      );
      this.#send({ kind: "delivered", request, failure });
    };
    void this.#link.listen(() => message, take, asking.signal);
  }

  /** Resolves with why the tool must not run, or with "" to leave it to the agent. `turn` aborts when that ends. */
  async gate(name: string, input: unknown, subagent: string | undefined, turn: AbortSignal): Promise<string> {
    const refusal = await this.#link.gate(this.#message({ kind: "gate", name, input, subagent }), turn);
    return turn.aborted ? TURN_OVER : refusal;
  }

  settled(key: string, reason: string): void {
    const asking = this.#asks.get(key);
    this.#asks.delete(key);
    if (!asking || asking.signal.aborted) return;
    this.#send({ kind: "settled", key, reason });
    setTimeout(() => asking.abort(), LAST_WORD_MS).unref();
  }

  close(): void {
    this.#send({ kind: "gone" });
    for (const call of [this.#closing, ...this.#asks.values()]) call.abort();
  }

  async #obey(order: Order): Promise<void> {
    if (order.kind === "interrupt") await this.#controls.interrupt();
    if (order.kind === "check" && !this.working) this.#send({ kind: "idle" });
    if (order.kind !== "follow-up") return;
    await this.#controls.followUp(order.text).catch((error: unknown) => {
      this.#send({ kind: "follow-up-failed", id: order.id, failure: `The agent did not take it: ${messageOf(error)}` });
      if (!this.working) this.#send({ kind: "idle" });
    });
  }

  #message(body: Body): PluginMessage {
    return { ...body, session: this.#id, workspace: this.#workspace, pid: process.pid, at: Date.now() };
  }

  #send(body: Body): void {
    this.#link.report(this.#message(body));
  }
}
