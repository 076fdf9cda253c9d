// The bridge's end of a plugin that races its agent's own dialogs.
import { type Action, type Option, type Request, State } from "@compa/proto/request";
import { ConnectError } from "@connectrpc/connect";
import * as z from "zod/mini";
import { passGate } from "../../guard/gate.ts";
import { atOwnPrompt } from "../../guard/own-prompt.ts";
import { type Closing, LONGEST_WAIT_MS } from "../../inbox/request.ts";
import type { Origin, SessionHandle } from "../../sessions/handle.ts";
import { toolAction } from "../actions.ts";
import type { Adapter, AgentHost, HookCall, HookReply } from "../adapter.ts";
import { readPayload } from "../payload.ts";
import { type Order, type PluginEvent, type PluginMessage, pluginMessage, type Verdict } from "./messages.ts";

export interface Card<Answer> {
  action: Action;
  options: Option[];
  reason?: string;
  /** What the plugin tells its agent once the request has been answered. */
  answer?(request: Request): Answer | undefined;
}

export type Reader = (session: SessionHandle, event: PluginEvent, origin: Origin & { at: number }) => void;

export interface Translation<Answer> {
  /** By the event's type. Others are ignored. */
  readers: Record<string, Reader>;
  /** Undefined for a dialog that it cannot read, which then waits at the desk. */
  card(event: PluginEvent, workspace: string): Card<Answer> | undefined;
  /** What a tool call that has not run would do. Undefined for one that only speaks to the person. */
  proposed(name: string, input: unknown, workspace: string): Action | undefined;
}

/** Ignores an event of another shape, as from a newer agent. */
export function reader<Shape>(
  schema: z.ZodMiniType<Shape>,
  read: (session: SessionHandle, event: Shape, origin: Parameters<Reader>[2]) => void,
): Reader {
  return (session, event, origin) => {
    const parsed = schema.safeParse(event);
    if (parsed.success) read(session, parsed.data, origin);
  };
}

export function withData<Fields extends z.core.$ZodLooseShape>(fields: Fields) {
  return z.object({ data: z.object(fields) });
}

const TOO_LARGE: Card<never> = { action: toolAction("a request that is too large to show here", {}), options: [] };

export class PluginAdapter<Answer> implements Adapter {
  readonly #host: AgentHost;
  readonly #translation: Translation<Answer>;
  /** The asks that are being held, by session and key. */
  readonly #asks = new Map<string, { closing?: Closing }>();
  /** The process that last listened for each session. */
  readonly #listeners = new Map<string, number>();

  constructor(host: AgentHost, translation: Translation<Answer>) {
    this.#host = host;
    this.#translation = translation;
  }

  hook(call: HookCall): Promise<HookReply | undefined> | undefined {
    const message = readPayload(pluginMessage, call.payload);
    const session = this.#host.session(message.session, message.workspace);
    call.reportsOn(session);
    if (message.kind === "listen") return this.#listen(call, session, message.pid).then(reply);
    if (message.kind === "ask") return this.#ask(call, session, message).then(reply);
    if (message.kind === "gate") return this.#gate(call, session, message);
    this.#note(session, message);
    return undefined;
  }

  #note(session: SessionHandle, message: PluginMessage): void {
    switch (message.kind) {
      case "event": {
        const { event, at, subagent } = message;
        const { readers } = this.#translation;
        if (Object.hasOwn(readers, event.type)) readers[event.type]?.(session, event, { at, subagent });
        break;
      }
      case "settled": {
        const held = this.#asks.get(`${message.session} ${message.key}`);
        if (held) held.closing = { state: State.WITHDRAWN, reason: message.reason };
        break;
      }
      case "delivered":
        session.delivered(message.request, message.failure);
        break;
      case "follow-up-failed":
        session.followUpFailed(message.id, message.failure);
        break;
      case "idle":
        session.turnEnded({ outcome: "done", at: message.at });
        break;
      case "gone":
        this.#listeners.delete(message.session);
        session.gone(message.at);
    }
  }

  async #listen(call: HookCall, session: SessionHandle, pid: number): Promise<Order | undefined> {
    session.describe({ pid, followUps: "wakes", interruptible: true, watchOnly: "" });
    const isNew = this.#listeners.get(session.nativeId) !== pid;
    this.#listeners.set(session.nativeId, pid);
    return isNew ? { kind: "check" } : call.listen(session);
  }

  async #gate(
    call: HookCall,
    session: SessionHandle,
    { name, input, subagent, pid }: PluginMessage & { kind: "gate" },
  ): Promise<HookReply | undefined> {
    session.describe({ pid });
    const action = this.#translation.proposed(name, input, session.workspace);
    if (!action) return undefined;
    const deny = (stdout: string): HookReply => ({ stdout });
    return (await passGate(this.#host, call, session, { action, subagent, limitMs: LONGEST_WAIT_MS, deny })).reply;
  }

  async #ask(
    call: HookCall,
    session: SessionHandle,
    { key, event, subagent, pid }: PluginMessage & { kind: "ask" },
  ): Promise<Verdict<Answer> | undefined> {
    session.describe({ pid });
    const name = `${session.nativeId} ${key}`;
    const held: { closing?: Closing } = {};
    const hold = async ({ answer, ...draft }: Card<Answer>): Promise<Verdict<Answer> | undefined> => {
      const { cleared, heldBecause, judged } = await atOwnPrompt(this.#host, session, draft);
      if (cleared) return { request: cleared.id, answer: answer?.(cleared) };
      const request = await call.ask(session, {
        draft: () => ({ ...draft, subagent, heldBecause, judged }),
        look: () => (held.closing ? { kind: "over", closing: held.closing } : { kind: "waiting" }),
        confirmsDelivery: true,
      });
      return request && { request: request.id, answer: request.status?.answer && answer?.(request) };
    };
    this.#asks.set(name, held);
    try {
      if (!event) return await hold(TOO_LARGE);
      const unread = (): Card<Answer> => ({ action: toolAction(event.type, event), options: [] });
      return await hold(this.#translation.card(event, session.workspace) ?? unread());
    } catch (error) {
      if (error instanceof ConnectError) return await hold(TOO_LARGE);
      throw error;
    } finally {
      if (this.#asks.get(name) === held) this.#asks.delete(name);
    }
  }
}

function reply(value: object | undefined): HookReply | undefined {
  return value && { stdout: JSON.stringify(value) };
}
