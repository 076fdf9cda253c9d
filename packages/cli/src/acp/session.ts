import type { ListenOutput, ProxyEvent, ProxyPayload } from "@compa/bridge/acp-events";
import { newAskKey } from "@compa/local/socket/call";
import type { PluginLink } from "@compa/local/socket/plugin-link";
import { type AgentRequest, Asks } from "./asks.ts";
import { type Fields, fieldsOf, textIn } from "./message.ts";
import type { OnLost, OnReply, Race, Router } from "./router.ts";

/** Updates that state a fact, of which a new bridge needs the latest. */
const SETTINGS = new Set(["current_mode_update", "config_option_update", "session_info_update"]);

interface Identity {
  id: string;
  workspace: string;
  agent: { name: string; label: string };
}

/** A follow-up, which has an id, or a denial's note. */
interface Queued {
  id?: string;
  text: string;
}

/** One session between the editor and the agent: reports it to the bridge, and steers it as the bridge says. */
export class ProxiedSession {
  readonly #link: PluginLink;
  readonly #router: Router;
  readonly #identity: Identity;
  readonly #asks: Asks;
  readonly #closing = new AbortController();
  readonly #settings = new Map<unknown, Fields>();
  #opening: Fields | undefined;
  /** The adapter that has been told all of the above. */
  #known = "";
  #turns = 0;
  #replaying = false;
  #queue: Queued[] = [];

  constructor(link: PluginLink, router: Router, identity: Identity) {
    this.#link = link;
    this.#router = router;
    this.#identity = identity;
    this.#asks = new Asks(
      {
        report: (event) => this.#report(event),
        call: (event, signal) => link.call(this.#payload(event), signal),
        gate: (event, signal) => link.gate(this.#payload(event), signal),
        flush: () => link.flush(),
      },
      (text) => this.#enqueue({ text }),
    );
  }

  /** `result` is the agent's reply to the call that opened or reopened it. */
  opened({ modes, configOptions }: Fields): void {
    const first = !this.#opening;
    this.#opening = { modes, configOptions };
    this.#settings.clear();
    this.#describe();
    if (!first) return;
    void this.#link.listen(
      () => this.#payload({ event: "listen", known: this.#known }),
      (output) => this.#obey(JSON.parse(output)),
      this.#closing.signal,
    );
  }

  /** Some agents go on replaying after they have replied to `session/load`, so only new work ends this. */
  expectReplay(): void {
    this.#replaying = this.#turns === 0;
  }

  prompted(prompt: unknown, byEditor = true): OnReply {
    this.#replaying = false;
    this.#turns++;
    this.#report({ event: "prompt", id: newAskKey(), prompt: byEditor ? prompt : undefined });
    return (reply) => this.#turnEnded(reply);
  }

  updated(update: Fields, subagent?: string): void {
    if (SETTINGS.has(textIn(update, "sessionUpdate"))) {
      if (subagent) return;
      const before = this.#settings.get(update.sessionUpdate);
      // Deleted first, because the order of the two that tell the mode matters.
      this.#settings.delete(update.sessionUpdate);
      this.#settings.set(update.sessionUpdate, { ...before, ...update });
    } else if (this.#replaying) return;
    this.#report({ event: "update", update, subagent, outsideTurn: this.#turns === 0 || undefined });
  }

  asked(request: AgentRequest, race: Race): OnLost {
    this.#replaying = false;
    return this.#asks.add(request, race);
  }

  /** The person has stopped the turn, and would not want a denial's note to start another. */
  cancelled(): void {
    this.#queue = this.#queue.filter(({ id }) => id);
    this.#asks.withdraw();
  }

  close(): void {
    this.#asks.withdraw();
    this.#report({ event: "closed", pid: process.pid, unsent: this.#queue.splice(0).flatMap(({ id }) => id ?? []) });
    this.#closing.abort();
  }

  #payload(event: ProxyEvent): ProxyPayload {
    const { id, workspace, agent } = this.#identity;
    // An id is unique only among one agent's sessions.
    return { session: `${agent.name}:${id}`, workspace, ...event };
  }

  #report(event: ProxyEvent): void {
    if (!this.#closing.signal.aborted) this.#link.report(this.#payload(event));
  }

  #describe(): void {
    this.#report({
      event: "state",
      label: this.#identity.agent.label,
      pid: process.pid,
      busy: this.#turns > 0,
      opening: this.#opening,
      settings: [...this.#settings.values()],
    });
  }

  #obey(command: ListenOutput): void {
    if (command.kind === "follow-up") this.#enqueue(command);
    else if (command.kind === "hello") {
      this.#known = command.adapter;
      this.#describe();
      this.#asks.repeat();
    } else if (command.kind === "interrupt" && this.#turns > 0) {
      this.#router.notify("agent", "session/cancel", { sessionId: this.#identity.id });
      this.#asks.cancel();
      this.cancelled();
    } else this.#asks.cancel();
  }

  #turnEnded(reply: Fields): void {
    this.#turns--;
    if (this.#turns > 0) return;
    const stopReason = textIn(fieldsOf(reply.result), "stopReason");
    // After an ordinary end, a request may be a background task's, which still waits.
    if (stopReason !== "end_turn") this.#asks.withdraw();
    this.#report({ event: "turn-ended", stopReason, error: reply.error });
    this.#sendNext();
  }

  #enqueue(message: Queued): void {
    this.#queue.push(message);
    this.#sendNext();
  }

  /** Never during a turn, which a second prompt would cancel in some agents. */
  #sendNext(): void {
    const next = this.#turns === 0 && !this.#closing.signal.aborted && this.#queue.shift();
    if (!next) return;
    const sessionId = this.#identity.id;
    const content = { type: "text", text: next.text };
    const update = { sessionUpdate: "user_message_chunk", content };
    this.#router.notify("editor", "session/update", { sessionId, update });
    this.#router.askAgent("session/prompt", { sessionId, prompt: [content] }, this.prompted([content], !!next.id));
  }
}
