import { describeError, describeOutcome, type Pairing } from "@compa/client";
import { Effect, type Option, type Request } from "@compa/proto/request";
import { createStore } from "zustand";
import type { Host } from "../host.ts";
import { followAnnouncements } from "./announcements.ts";
import { isUsable, Link } from "./link.ts";
import { computerId, type Saved } from "./saved.ts";
import type { Shared } from "./shared.ts";
import { Steering } from "./steering.ts";
import { type AppState, type Draft, emptyDraft, type Store, unlinked } from "./store.ts";

export function waitingCount({ view }: AppState): number {
  return isUsable(view.link) ? view.inbox.pending.length : 0;
}

/** The state of one computer, and everything that a screen can do to it. */
export class App {
  /** What a route's `computer` holds. */
  readonly id: string;
  readonly host: Host;
  readonly saved: Saved;
  readonly store: Store;
  readonly link: Link;
  readonly steering: Steering;
  readonly #shared: Shared;

  constructor(shared: Shared, pairing: Pairing) {
    this.id = computerId(pairing.bridgeKey);
    this.host = shared.host;
    this.saved = shared.saved;
    this.#shared = shared;
    this.store = createStore<AppState>(() => ({
      ...unlinked,
      pairing,
      shifts: 0,
      drafts: {},
      messages: {},
      outbox: [],
    }));
    this.link = new Link(shared, this.store);
    this.steering = new Steering(shared, this.store, this.link);
  }

  /** Connects, and returns the function that stops all but the connection. */
  start(): () => void {
    const stops = [followAnnouncements(this.#shared, this.store), this.steering.start()];
    this.resume(this.store.getState().pairing);
    return () => {
      for (const stop of stops) stop();
    };
  }

  /** Takes what is saved, which another tab may have changed. */
  resume(pairing: Pairing): void {
    this.store.setState({ outbox: this.#shared.saved.outbox(pairing.bridgeKey) });
    this.link.resume(pairing);
  }

  /** Shows a message above every screen; with none, takes it away. */
  notify(text?: string): void {
    this.#shared.notify(text);
  }

  editDraft(id: string, change: Partial<Draft>): void {
    this.store.setState(({ drafts }) => ({ drafts: { ...drafts, [id]: { ...emptyDraft, ...drafts[id], ...change } } }));
  }

  /** Sends the option with the part of the draft that belongs to it. The draft is kept unless the answer wins. */
  async answer(request: Request, option: Option): Promise<void> {
    const { drafts, answering } = this.store.getState();
    if (answering.has(request.id) || this.#shared.store.getState().lock === "locked") return;
    const draft = drafts[request.id] ?? emptyDraft;
    this.store.setState({ answering: new Set(answering).add(request.id) });
    this.notify();
    try {
      const { accepted, status } = await this.link.connection.answer(request, {
        optionId: option.id,
        text: option.effect === Effect.DENY ? draft.note.trim() : "",
        replies: option.effect === Effect.REPLY ? Object.values(draft.replies) : [],
      });
      if (accepted) this.store.setState(({ drafts: { [request.id]: _sent, ...drafts } }) => ({ drafts }));
      else this.#refuse(request, `Too late, so your answer was not used. ${describeOutcome({ ...request, status })}`);
    } catch (error) {
      this.#refuse(request, describeError(error));
    }
  }

  async setAway(away: boolean): Promise<void> {
    try {
      await this.link.connection.setAway(away);
    } catch (error) {
      this.notify(describeError(error));
    }
  }

  dismissAnnouncement(session: string): void {
    this.store.setState(({ announced }) => ({ announced: announced.filter((id) => id !== session) }));
  }

  #refuse(request: Request, text: string): void {
    const answering = new Set(this.store.getState().answering);
    answering.delete(request.id);
    this.store.setState({ answering });
    this.notify(text);
  }
}
