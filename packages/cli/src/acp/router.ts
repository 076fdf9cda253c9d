import { newAskKey } from "@compa/local/socket/call";
import type { Verdict } from "./line-pipe.ts";
import { type Fields, fieldsOf, type Id, idOf } from "./message.ts";

const CANCEL_REQUEST = "$/cancel_request";

export type Side = "editor" | "agent";
export type OnReply = (reply: Fields) => void;

type Delay = (reply: Fields) => Promise<unknown> | undefined;

/** One request of the agent's, which the editor and the phone both may answer. */
export interface Race {
  /** Replies in the editor's place. Returns false, and does nothing, if the race is over. */
  answer(result: unknown): boolean;
  /** The editor's reply waits, and the race stays open, for as long as `delay` gives a promise for it. */
  delayReply(delay: Delay): void;
}

/** The editor has answered, or the agent has taken its request back. */
export type OnLost = (to: Side) => void;

export interface Observer {
  /** Returns a function if it wants the reply. */
  editorAsks(method: string, params: Fields): OnReply | undefined;
  /** Returns a function if it enters the race. */
  agentAsks(method: string, params: Fields, race: Race): OnLost | undefined;
  notified(by: Side, method: string, params: Fields): void;
}

/** A request of the agent's to which the editor owes a reply. */
interface Owed {
  agentId: Id;
  /** Set while we race the editor. */
  onLost?: OnLost;
  /** We have replied, so the editor's reply must not reach the agent. */
  answered?: boolean;
  delay?: Delay;
}

/** Routes JSON-RPC messages by id, so that each request gets exactly one reply although we also ask and answer. */
export class Router {
  readonly #send: (to: Side, message: object) => void;
  readonly #observer: Observer;
  readonly #prefix = `compa-${newAskKey()}-`;
  #count = 0;
  readonly #ours = new Map<Id, OnReply>();
  readonly #watched = new Map<Id, OnReply>();
  /** By the id that the editor saw. */
  readonly #owed = new Map<Id, Owed>();
  /** The ids that the editor saw, by the agent's, where they differ. */
  readonly #aliases = new Map<Id, Id>();

  constructor(send: (to: Side, message: object) => void, observer: Observer) {
    this.#send = send;
    this.#observer = observer;
  }

  /** Whether a message that this side starts now might be dropped or changed. */
  guards(side: Side): boolean {
    return this.#owed.size > 0 || (side === "agent" && this.#ours.size > 0);
  }

  route(from: Side, message: Fields): Verdict {
    const id = idOf(message.id);
    const { method } = message;
    if (typeof method !== "string") {
      if (id === undefined || !("result" in message || "error" in message)) return "pass";
      return from === "editor" ? this.#editorReplies(id, message) : this.#agentReplies(id, message);
    }
    const params = fieldsOf(message.params);
    if (from === "agent" && method === CANCEL_REQUEST) return this.#agentCancels(params, message);
    if (!("id" in message)) this.#observer.notified(from, method, params);
    if (id === undefined) return "pass";
    if (from === "agent") return this.#agentAsks(id, method, params, message);
    const onReply = this.#observer.editorAsks(method, params);
    if (onReply) this.#watched.set(id, onReply);
    return "pass";
  }

  askAgent(method: string, params: object, onReply: OnReply): void {
    const id = this.#newId();
    this.#ours.set(id, onReply);
    this.#send("agent", { jsonrpc: "2.0", id, method, params });
  }

  notify(to: Side, method: string, params: object): void {
    this.#send(to, { jsonrpc: "2.0", method, params });
  }

  #newId(): string {
    return this.#prefix + ++this.#count;
  }

  #agentAsks(agentId: Id, method: string, params: Fields, message: Fields): Verdict {
    // Under its own id, the late reply to a dialog that we answered would be taken for the reply to this request.
    const id = this.#owed.has(agentId) ? this.#newId() : agentId;
    const owed: Owed = { agentId };
    owed.onLost = this.#observer.agentAsks(method, params, {
      answer: (result) => this.#answer(id, owed, result),
      delayReply(delay) {
        owed.delay = delay;
      },
    });
    if (owed.onLost || id !== agentId) this.#owed.set(id, owed);
    if (id === agentId) return "pass";
    this.#aliases.set(agentId, id);
    return { ...message, id };
  }

  #answer(id: Id, owed: Owed, result: unknown): boolean {
    if (!owed.onLost) return false;
    owed.onLost = undefined;
    owed.answered = true;
    this.#aliases.delete(owed.agentId);
    this.#send("agent", { jsonrpc: "2.0", id: owed.agentId, result });
    this.notify("editor", CANCEL_REQUEST, { requestId: id });
    return true;
  }

  #lose(owed: Owed | undefined, to: Side): void {
    const onLost = owed?.onLost;
    if (owed) owed.onLost = undefined;
    onLost?.(to);
  }

  #agentCancels(params: Fields, message: Fields): Verdict {
    const agentId = idOf(params.requestId);
    if (agentId === undefined) return "pass";
    const requestId = this.#aliases.get(agentId) ?? agentId;
    this.#lose(this.#owed.get(requestId), "agent");
    return requestId === agentId ? "pass" : { ...message, params: { ...params, requestId } };
  }

  #editorReplies(id: Id, message: Fields): Verdict {
    const owed = this.#owed.get(id);
    if (!owed) return "pass";
    const waiting = owed.onLost && owed.delay?.(message);
    if (waiting) {
      void waiting.then(() => {
        const verdict = this.#editorReplies(id, message);
        if (verdict !== "drop") this.#send("agent", verdict === "pass" ? message : verdict);
      });
      return "drop";
    }
    this.#owed.delete(id);
    if (owed.answered) return "drop";
    this.#aliases.delete(owed.agentId);
    this.#lose(owed, "editor");
    return id === owed.agentId ? "pass" : { ...message, id: owed.agentId };
  }

  #agentReplies(id: Id, message: Fields): Verdict {
    const waiting = this.#ours.has(id) ? this.#ours : this.#watched;
    const onReply = waiting.get(id);
    waiting.delete(id);
    onReply?.(message);
    return waiting === this.#ours ? "drop" : "pass";
  }
}
