import { Effect, type Request, State } from "@compa/proto/request";
import * as z from "zod/mini";
import { atOwnPrompt } from "../../guard/own-prompt.ts";
import { chosenOption } from "../../inbox/options.ts";
import { ANSWERED_AT_DESK } from "../../inbox/request.ts";
import type { SessionHandle } from "../../sessions/handle.ts";
import type { AgentHost } from "../adapter.ts";
import { type Card, cardFor } from "./cards.ts";
import type { Link, Message } from "./link.ts";
import { type Item, optionalText } from "./protocol.ts";

const aboutSchema = z.object({ turnId: optionalText, itemId: optionalText });

interface Open {
  withdrawing: AbortController;
  /** The card whose answer is on its way, and whether that has been sent. */
  answered?: { id: string; sent: boolean };
}

interface Parts {
  link: Link;
  host: AgentHost;
  session: SessionHandle;
  subagent: string;
  runningItem(id: string): Item | undefined;
  /** Adds the person's words to the turn. */
  steer(turnId: string, text: string): Promise<unknown>;
}

/** The requests that one thread has put to the desk and to us at once. The first answer wins. */
export class Approvals {
  readonly #parts: Parts;
  readonly #open = new Map<Message["id"], Open>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async ask({ id, method = "", params }: Message): Promise<void> {
    // A dynamic tool is run by the client that brought it, and asks no person.
    if (this.#open.has(id) || method === "item/tool/call") return;
    const { link, runningItem, steer } = this.#parts;
    const { turnId, itemId } = aboutSchema.parse(params);
    const card = cardFor(method, params, runningItem(itemId));
    const open: Open = { withdrawing: new AbortController() };
    this.#open.set(id, open);

    const request = await this.#show(`${turnId}:${itemId}:${id}`, card, open.withdrawing.signal);
    const chosen = request && chosenOption(request);
    const answer = request?.status?.answer;
    if (!chosen || !answer || !card.result) return;
    const result = card.result(chosen, answer);
    open.answered = { id: request.id, sent: false };
    // A decision carries no message. The denial must go out even if its note cannot.
    const note = chosen.effect === Effect.DENY && answer.text.trim();
    if (note) await steer(turnId, note).catch((error) => this.#parts.host.log.warn(`Codex took no note: ${error}`));
    if (!this.#open.has(id)) return;
    link.send({ id, result });
    open.answered.sent = true;
  }

  /** The daemon has an answer, and does not say whose. */
  resolved(id: Message["id"]): void {
    const sent = this.#open.get(id)?.answered?.sent;
    this.#close(id, ANSWERED_AT_DESK.reason, sent ? undefined : "The computer answered first.");
  }

  closeAll(reason: string): void {
    for (const id of this.#open.keys()) this.#close(id, reason, reason);
  }

  #close(id: Message["id"], reason: string, failure: string | undefined): void {
    const open = this.#open.get(id);
    this.#open.delete(id);
    open?.withdrawing.abort(reason);
    if (open?.answered) this.#parts.session.delivered(open.answered.id, failure);
  }

  /** A replayed request keeps its card. It gets a new one only if that was withdrawn, as when we lost the daemon. */
  async #show(key: string, card: Card, signal: AbortSignal): Promise<Request | undefined> {
    const { host, session, subagent } = this.#parts;
    const { action, options, reason = "" } = card;
    const since = host.now();
    const { cleared, heldBecause, judged } = await atOwnPrompt(host, session, card);
    if (cleared) return cleared;
    const request = await session.ask({
      key,
      signal,
      draft: () => ({ action, options, reason, subagent, heldBecause, judged }),
      explainExit: () => ({ state: State.WITHDRAWN, reason: String(signal.reason) }),
    });
    const isOld = request?.status?.state === State.WITHDRAWN && request.status.settledAt < since;
    return isOld ? this.#show(`${key}+`, card, signal) : request;
  }
}
