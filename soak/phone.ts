import { setTimeout as sleep } from "node:timers/promises";
import { Connection, describeError, type Pairing, type Runtime } from "@compa/client";
import type { Request } from "@compa/proto/request";
import type { Account, Ledger } from "./ledger.ts";
import { until, upTo } from "./waiting.ts";

const THINKING_MS = 120;
const TAP_AGAIN_MS = 300;

let taps = 0;

/** A paired device whose person answers every card at random, and taps again after an error. */
export class Phone {
  readonly name: string;
  readonly connection: Connection;
  answering = true;
  lastError = "";
  /** Hears of each tap that goes out over a live link. `replied` resolves once the phone knows its outcome. */
  onTap: ((replied: Promise<unknown>) => void) | undefined;
  readonly #ledger: Ledger;
  readonly #busy = new Set<string>();
  readonly #timer = setInterval(() => this.#look(), TAP_AGAIN_MS);

  constructor(name: string, pairing: Pairing, runtime: Runtime, ledger: Ledger) {
    this.name = name;
    this.#ledger = ledger;
    this.connection = new Connection(pairing, runtime, () => queueMicrotask(() => this.#look()));
  }

  get cards(): Request[] {
    return this.connection.view.inbox.pending;
  }

  async online(route?: "direct" | "relay"): Promise<void> {
    const { connection, name } = this;
    await until(
      () => `${name} was online, and not ${connection.view.link.kind} on the ${connection.view.route} route`,
      () => connection.view.link.kind === "online" && (!route || connection.view.route === route),
    );
  }

  close(): void {
    this.answering = false;
    clearInterval(this.#timer);
    this.connection.close();
  }

  async tap(card: Request): Promise<void> {
    const account = this.#accountOf(card);
    const option = Math.random() < 0.5 ? "allow" : "deny";
    const tap = { option, note: option === "deny" ? `tap-${++taps}` : "", by: this.name };
    account.taps.push(tap);
    try {
      const reply = this.connection.answer(card, { optionId: option, text: tap.note });
      if (this.connection.view.link.kind === "online") this.onTap?.(reply.catch(() => {}));
      const { accepted, status } = await reply;
      const first = status.answer;
      if (accepted) account.wins.push(tap);
      else if (first) account.told.push({ option: first.optionId, note: first.text, by: first.by.name });
    } catch (error) {
      this.lastError = describeError(error);
    }
  }

  #accountOf({ id, action }: Request): Account {
    const account = action.kind.case === "shell" && this.#ledger.find(action.kind.value.command);
    if (!account) throw new Error(`Invented: ${this.name} shows a card that nobody asked for, ${id}.`);
    account.cards.add(id);
    return account;
  }

  #look(): void {
    for (const card of this.answering ? this.cards : []) if (!this.#busy.has(card.id)) void this.#consider(card);
  }

  async #consider(card: Request): Promise<void> {
    this.#busy.add(card.id);
    await sleep(upTo(THINKING_MS));
    // The card may have gone meanwhile, and then this tap must lose.
    if (this.answering) await this.tap(card);
    await sleep(TAP_AGAIN_MS);
    this.#busy.delete(card.id);
  }
}
