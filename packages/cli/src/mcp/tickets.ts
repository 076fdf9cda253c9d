import { randomBytes } from "node:crypto";
import type { McpEvent, McpOutcome } from "@compa/bridge/mcp-events";
import type { BridgeLink } from "./bridge-link.ts";

const KEPT_COLLECTED = 1000;
const LISTED_LENGTH = 300;

export interface Standing {
  ticket: string;
  isApproval: boolean;
  /** Undefined while nobody has answered. */
  outcome?: McpOutcome;
}

interface Ticket extends Standing {
  /** The call's arguments, by which the same call finds it again. */
  asked: string;
  /** Rejects if the bridge did not take the request. */
  stored: Promise<unknown>;
  waiters: Set<() => void>;
}

/** The server's requests, which outlive the calls that opened them. */
export class Tickets {
  readonly #link: BridgeLink;
  readonly #waitMs: number;
  /** Oldest first, until a call has returned their outcome. */
  readonly #open = new Map<string, Ticket>();
  readonly #collected = new Map<string, Standing>();

  constructor(link: BridgeLink, waitMs: number) {
    this.#link = link;
    this.#waitMs = waitMs;
  }

  /** A client that timed out never got its ticket, so the same call takes over a request that nobody waits for. */
  ask(event: McpEvent, signal: AbortSignal): Promise<Standing> {
    const asked = JSON.stringify(event);
    const left = [...this.#open.values()].find((ticket) => ticket.asked === asked && ticket.waiters.size === 0);
    return this.#wait(left ?? this.#issue(event, asked), signal);
  }

  /** With no id, the one that is open. Among several we never guess: one's approval could be taken for another's. */
  async waitFor(id: string | undefined, signal: AbortSignal): Promise<Standing> {
    if (!id && this.#open.size > 1) {
      const list = [...this.#open.values()].map(({ ticket, asked }) => `"${ticket}": ${asked.slice(0, LISTED_LENGTH)}`);
      throw new Error(`Several requests are open, and nothing is approved. Give one's ticket:\n${list.join("\n")}`);
    }
    const ticket = id ? this.#open.get(id) : this.#open.values().next().value;
    if (ticket) return this.#wait(ticket, signal);
    const collected = this.#collected.get(id ?? "");
    if (collected) return collected;
    throw new Error(`There is no ${id ? "such" : "open"} ticket, and nothing is approved. Ask again.`);
  }

  #issue(event: McpEvent, asked: string): Ticket {
    const stored = this.#link.ask(event);
    const id = randomBytes(6).toString("hex");
    const ticket: Ticket = { ticket: id, isApproval: event.event === "approval", asked, stored, waiters: new Set() };
    this.#open.set(id, ticket);
    void stored
      .then(async ({ outcome }) => (ticket.outcome = await outcome))
      .catch(() => this.#open.delete(id))
      .then(() => {
        for (const wake of ticket.waiters) wake();
      });
    return ticket;
  }

  async #wait(ticket: Ticket, signal: AbortSignal): Promise<Standing> {
    if (!ticket.outcome && !signal.aborted) {
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          clearTimeout(timer);
          ticket.waiters.delete(wake);
          resolve();
        };
        const timer = setTimeout(wake, this.#waitMs);
        ticket.waiters.add(wake);
        signal.addEventListener("abort", wake);
      });
    }
    await ticket.stored;
    const standing = { ticket: ticket.ticket, isApproval: ticket.isApproval, outcome: ticket.outcome };
    // The result of a cancelled call goes nowhere.
    if (standing.outcome && !signal.aborted) this.#collect(standing);
    return standing;
  }

  #collect(standing: Standing): void {
    if (!this.#open.delete(standing.ticket)) return;
    this.#collected.set(standing.ticket, standing);
    const [oldest] = this.#collected.keys();
    if (oldest && this.#collected.size > KEPT_COLLECTED) this.#collected.delete(oldest);
    const request = standing.outcome?.request;
    if (request) this.#link.tell({ event: "collected", request }).catch(() => {});
  }
}
