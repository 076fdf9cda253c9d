import type { AskEnd, AskOutput, ProxyEvent } from "@compa/bridge/acp-events";
import { newAskKey } from "@compa/local/socket/call";
import { type Fields, fieldsOf, textIn } from "./message.ts";
import type { OnLost, Race } from "./router.ts";

export interface AgentRequest {
  method: "session/request_permission" | "elicitation/create";
  params: Fields;
  subagent?: string;
}

const CANCELLED = {
  "session/request_permission": { outcome: { outcome: "cancelled" } },
  "elicitation/create": { action: "cancel" },
};

/** The way to the adapter, for one session. */
export interface SessionLink {
  report(event: ProxyEvent): void;
  call(event: ProxyEvent, signal: AbortSignal): Promise<string>;
  gate(event: ProxyEvent, signal: AbortSignal): Promise<string>;
  flush(): Promise<void>;
}

interface Ask {
  request: AgentRequest;
  race: Race;
  /** Set while the bridge has it. */
  calling?: AbortController;
  /** Set while an allow from the editor has to wait for the guard. */
  clearing?: AbortController;
  allowWaits?: boolean;
}

function allows({ options }: Fields, reply: Fields): boolean {
  const { optionId } = fieldsOf(fieldsOf(reply.result).outcome);
  const offered = Array.isArray(options) ? options.map(fieldsOf) : [];
  return offered.some((option) => option.optionId === optionId && textIn(option, "kind").startsWith("allow"));
}

/** A session's open requests, each raced between the editor and a card. */
export class Asks {
  readonly #link: SessionLink;
  readonly #onNote: (note: string) => void;
  readonly #open = new Map<string, Ask>();

  constructor(link: SessionLink, onNote: (note: string) => void) {
    this.#link = link;
    this.#onNote = onNote;
  }

  add(request: AgentRequest, race: Race): OnLost {
    const key = newAskKey();
    const ask = { request, race };
    this.#open.set(key, ask);
    this.#call(key, ask);
    if (request.method === "session/request_permission") this.#clear(key, ask);
    return (to) => this.#end(key, to);
  }

  /** Shows a new bridge those that were raised while there was none. */
  repeat(): void {
    for (const [key, ask] of this.#open) if (!ask.calling) this.#call(key, ask);
  }

  /** Answers all as the protocol demands after `session/cancel`. */
  cancel(): void {
    for (const { request, race } of this.#open.values()) race.answer(CANCELLED[request.method]);
    this.withdraw();
  }

  /** Leaves all to the editor. */
  withdraw(): void {
    for (const key of this.#open.keys()) this.#end(key, "agent");
  }

  #call(key: string, ask: Ask): void {
    ask.calling = new AbortController();
    this.#link
      .call({ event: "ask", key, ...ask.request }, ask.calling.signal)
      .then((output) => this.#take(key, ask, output))
      .catch(() => this.#end(key, "agent"));
  }

  /** An editor may allow by itself, sooner than a deny rule, Pause or the checkpoint could have its say. */
  #clear(key: string, ask: Ask): void {
    const { params, subagent } = ask.request;
    ask.clearing = new AbortController();
    const cleared = this.#link
      .gate({ event: "clear", params, subagent }, ask.clearing.signal)
      .catch(() => "")
      .then((stillHeld) => {
        ask.clearing = undefined;
        if (stillHeld && ask.allowWaits) this.#end(key, "agent");
      });
    ask.race.delayReply((reply) => {
      ask.allowWaits = !!ask.clearing && allows(params, reply);
      return ask.allowWaits ? cleared : undefined;
    });
  }

  #take(key: string, ask: Ask, output: string): void {
    ask.calling = undefined;
    if (!output || !this.#open.has(key)) return;
    const { result, note }: AskOutput = JSON.parse(output);
    if (!result || !ask.race.answer(result)) return;
    this.#end(key, "phone");
    if (note) this.#onNote(note);
  }

  #end(key: string, by: AskEnd): void {
    const ask = this.#open.get(key);
    if (!ask) return;
    this.#open.delete(key);
    if (ask.allowWaits) ask.race.answer(CANCELLED[ask.request.method]);
    ask.clearing?.abort();
    this.#link.report({ event: "ask-ended", key, by });
    // The report goes first, so that the card can say why it closed.
    void this.#link.flush().then(() => ask.calling?.abort());
  }
}
