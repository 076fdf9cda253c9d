import type { Connection, Pairing } from "@compa/client";
import { createStore, type StoreApi } from "zustand";
import type { Host } from "../host.ts";
import { App, waitingCount } from "./app.ts";
import type { HubState, HubStore, Preferences } from "./hub-store.ts";
import { isUsable } from "./link.ts";
import { Lock } from "./lock.ts";
import { type Card, mergeCards } from "./one-inbox.ts";
import { computerId, Saved } from "./saved.ts";
import { alert, type Shared } from "./shared.ts";
import type { AppState } from "./store.ts";

const RING_GAP_MS = 1000;
/** The computers' first cards come within moments of each other, before a finger can be on its way to one. */
const SORTING_MS = 500;

/** A view of all the computers, redrawn from their own states. */
export interface Across {
  /** In the order of pairing. */
  computers: readonly App[];
  /** The one inbox, in the order of arrival. */
  cards: readonly Card<App>[];
  waiting: number;
}

/** What is above the computers: their list, the one inbox, and the state that belongs to none of them. */
export class Hub implements Shared {
  readonly host: Host;
  readonly store: HubStore;
  readonly saved: Saved;
  /** Absent where the platform cannot offer one. */
  readonly lock: Lock | undefined;
  readonly across: StoreApi<Across> = createStore<Across>(() => ({ computers: [], cards: [], waiting: 0 }));
  readonly #stops = new Map<App, () => void>();
  #rangAt = 0;
  #firstCardAt = 0;

  constructor(host: Host) {
    this.host = host;
    this.saved = new Saved(host.storage, () => this.store.setState({ storageBlocked: true }));
    this.store = createStore<HubState>(() => ({
      step: { kind: "idle" },
      pastedOffer: "",
      storageBlocked: false,
      query: "",
      preferences: this.saved.preferences(),
      lock: host.biometrics && this.saved.hasLock() ? "locked" : "off",
    }));
    this.lock = host.biometrics && new Lock(this, host.biometrics);
    this.#resume();
  }

  get computers(): readonly App[] {
    return this.across.getState().computers;
  }

  /** A route of release 0.1.0 names no computer, and means the first. */
  find(id: string | undefined): App | undefined {
    return id ? this.computers.find((app) => app.id === id) : this.computers[0];
  }

  /** Computers of one name are numbered, in the order of pairing. */
  nameOf(app: App): string {
    const { computer } = app.store.getState().pairing;
    const place = this.computers.filter((other) => other.store.getState().pairing.computer === computer).indexOf(app);
    return place > 0 ? `${computer} (${place + 1})` : computer;
  }

  /** Returns the function that stops it again. */
  start(): () => void {
    const { host, store } = this;
    const wake = (): void => {
      for (const app of this.computers) app.link.wake();
    };
    const stops = [
      this.lock?.start(),
      host.watchLifecycle(wake),
      store.subscribe((state, before) => {
        if (state.lock === before.lock) return;
        wake();
        this.#shift();
      }),
      host.storage.watch?.(() => this.#resume()),
    ];
    this.#resume();
    void this.saved.migrate();
    return () => {
      for (const stop of stops) stop?.();
      for (const app of this.computers) this.#drop(app)?.close();
    };
  }

  /** Keeps a new pairing, in place of any older one with the same computer. */
  async add(pairing: Pairing): Promise<App> {
    await this.saved.savePairing(pairing);
    const known = this.find(computerId(pairing.bridgeKey));
    // The old device may be removed already, or its computer out of reach; its key is gone from here either way.
    if (known) void leave(known.link.use(pairing));
    return known ?? this.#adopt(pairing);
  }

  /** Forgets the pairing at once. Resolves to whether the computer could be told. */
  async remove(app: App): Promise<boolean> {
    const connection = this.#drop(app);
    await this.saved.forgetPairing(app.store.getState().pairing.bridgeKey);
    return leave(connection);
  }

  async removeAll(): Promise<boolean> {
    for (const app of this.computers) void this.remove(app);
    return this.saved.forgetPairings();
  }

  prefer(change: Partial<Preferences>): void {
    const preferences = { ...this.store.getState().preferences, ...change };
    this.store.setState({ preferences });
    void this.saved.savePreferences(preferences);
  }

  /** Shows a message above every screen; with none, takes it away. */
  notify(text?: string): void {
    this.store.setState({ notice: text ? { text } : undefined });
  }

  /** Follows the storage, which another tab may have changed. */
  #resume(): void {
    if (this.store.getState().storageBlocked) return;
    this.store.setState({ preferences: this.saved.preferences() });
    const pairings = new Map(this.saved.pairings().map((pairing) => [computerId(pairing.bridgeKey), pairing]));
    for (const app of this.computers) if (!pairings.has(app.id)) this.#drop(app)?.close();
    for (const [id, pairing] of pairings) (this.find(id) ?? this.#adopt(pairing)).resume(pairing);
  }

  #adopt(pairing: Pairing): App {
    const app = new App(this, pairing);
    const stops = [app.store.subscribe((state, before) => this.#follow(app, state, before)), app.start()];
    this.#stops.set(app, () => {
      for (const stop of stops) stop();
    });
    this.across.setState({ computers: [...this.computers, app] });
    return app;
  }

  #drop(app: App): Connection | undefined {
    this.#stops.get(app)?.();
    this.#stops.delete(app);
    this.across.setState({ computers: this.computers.filter((other) => other !== app) });
    this.#show(mergeCards(this.across.getState().cards, app, []));
    return app.link.release();
  }

  #follow(app: App, state: AppState, before: AppState): void {
    const usable = isUsable(state.view.link);
    if (state.cards === before.cards && usable === isUsable(before.view.link)) return;
    const shown = this.across.getState().cards;
    if (shown.length === 0) this.#firstCardAt = Date.now();
    const byAge = !before.view.inbox.loaded && Date.now() - this.#firstCardAt < SORTING_MS;
    this.#show(mergeCards(shown, app, usable ? state.cards : [], byAge));
    const arrived = before.view.inbox.loaded && state.cards.length > before.cards.length;
    if (!arrived || Date.now() - this.#rangAt < RING_GAP_MS) return;
    this.#rangAt = Date.now();
    alert(this, `New request. ${this.across.getState().waiting} in all.`);
  }

  #show(cards: readonly Card<App>[]): void {
    const before = this.across.getState().cards;
    const waiting = this.computers.reduce((sum, app) => sum + waitingCount(app.store.getState()), 0);
    this.across.setState({ cards, waiting });
    this.host.alerts.badge(waiting);
    const moved = before.some(({ app, request }, at) => cards[at]?.app !== app || cards[at].request.id !== request.id);
    if (moved) this.#shift();
  }

  #shift(): void {
    for (const app of this.computers) app.store.setState(({ shifts }) => ({ shifts: shifts + 1 }));
  }
}

/** Has the computer forget the connection's device. Resolves to whether it could be told. */
async function leave(connection: Connection | undefined): Promise<boolean> {
  try {
    await connection?.unpair();
    return true;
  } catch {
    return false;
  } finally {
    connection?.close();
  }
}
