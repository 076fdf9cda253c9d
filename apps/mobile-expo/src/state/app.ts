import { describeError, describeOutcome } from "@compa/client";
import { Effect, type Option, type Request } from "@compa/proto/request";
import { createStore } from "zustand";
import type { Host } from "../host.ts";
import { followAnnouncements } from "./announcements.ts";
import { hasEnded, Link } from "./link.ts";
import { save, savedOutbox, savedPairing, savedPreferences } from "./saved.ts";
import { Steering } from "./steering.ts";
import { type AppState, type Draft, emptyDraft, type Preferences, type Store, unlinked } from "./store.ts";

export function waitingCount({ view }: AppState): number {
  return hasEnded(view.link) ? 0 : view.inbox.pending.length;
}

/** The state, and everything that a screen can do to it. */
export class App {
  readonly host: Host;
  readonly store: Store;
  readonly link: Link;
  readonly steering: Steering;

  constructor(host: Host) {
    this.host = host;
    this.store = createStore<AppState>(() => ({
      ...unlinked,
      pairing: savedPairing(host),
      preferences: savedPreferences(host),
      step: { kind: "idle" },
      pastedOffer: "",
      storageBlocked: false,
      shifts: 0,
      drafts: {},
      messages: {},
      outbox: savedOutbox(host),
      query: "",
    }));
    this.link = new Link(host, this.store);
    this.steering = new Steering(host, this.store, this.link);
  }

  /** Returns the function that stops it again. */
  start(): () => void {
    const { host, store, link } = this;
    const stops = [
      host.watchLifecycle(() => link.wake()),
      host.storage.watch?.(() => {
        store.setState({ preferences: savedPreferences(host), outbox: savedOutbox(host) });
        link.resume();
      }),
      store.subscribe((state, before) => {
        const loaded = state.view.inbox.loaded !== before.view.inbox.loaded;
        if (loaded || waitingCount(state) !== waitingCount(before)) host.alerts.badge(waitingCount(state));
      }),
      followAnnouncements(host, store),
      this.steering.start(),
      () => link.close(),
    ];
    link.resume();
    return () => {
      for (const stop of stops) stop?.();
    };
  }

  editDraft(id: string, change: Partial<Draft>): void {
    this.store.setState(({ drafts }) => ({ drafts: { ...drafts, [id]: { ...emptyDraft, ...drafts[id], ...change } } }));
  }

  /** Sends the option with the part of the draft that belongs to it. The draft is kept unless the answer wins. */
  async answer(request: Request, option: Option): Promise<void> {
    const { drafts, answering } = this.store.getState();
    if (answering.has(request.id)) return;
    const draft = drafts[request.id] ?? emptyDraft;
    this.store.setState({ answering: new Set(answering).add(request.id), notice: undefined });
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
      this.store.setState({ notice: { text: describeError(error) } });
    }
  }

  prefer(change: Partial<Preferences>): void {
    const preferences = { ...this.store.getState().preferences, ...change };
    this.store.setState({ preferences });
    void save(this.host, this.store, "compa.preferences", preferences);
  }

  dismissAnnouncement(session: string): void {
    this.store.setState(({ announced }) => ({ announced: announced.filter((id) => id !== session) }));
  }

  dismissNotice(): void {
    this.store.setState({ notice: undefined });
  }

  #refuse(request: Request, text: string): void {
    const answering = new Set(this.store.getState().answering);
    answering.delete(request.id);
    this.store.setState({ answering, notice: { text } });
  }
}
