import { Refusal, type Welcome } from "@compa/proto/tunnel";
import type { DeviceEnd } from "@compa/tunnel";
import { Dial, type Refused, type Route } from "./dial.ts";

export type LinkState =
  /** A first attempt: at the start, after `wake`, or when the link has just been lost. */
  | { kind: "connecting" }
  /** Linked, and the feed is current. */
  | { kind: "online" }
  /** Retrying by itself. */
  | { kind: "offline"; since: number }
  /** Final: revoked. */
  | { kind: "removed" }
  /** Final: unused for too long. */
  | { kind: "expired" }
  /** A plain-HTTP pairing, used from elsewhere. */
  | { kind: "wrong-network" }
  | { kind: "outdated"; side: "app" | "bridge" };

const REFUSED_STATES: Partial<Record<Refusal, LinkState>> = {
  [Refusal.REMOVED]: { kind: "removed" },
  [Refusal.EXPIRED]: { kind: "expired" },
  [Refusal.WRONG_NETWORK]: { kind: "wrong-network" },
  [Refusal.APP_OUTDATED]: { kind: "outdated", side: "app" },
  [Refusal.BRIDGE_OUTDATED]: { kind: "outdated", side: "bridge" },
};

const PONG_WITHIN_MS = 1000;
/** The bridge has just answered, so a link that stalls at its start more likely met a dead pooled socket than an outage. */
const STALLED_LINKS = 2;
const FIRST_RETRY_MS = 250;
const SLOWEST_RETRY_MS = { visible: 2500, hidden: 10_000 };
/** The bridge counts refused handshakes against our address, which the other tabs share. */
const RETRY_AFTER_REFUSAL_MS = 20_000;

interface KeeperEvents {
  state(state: LinkState): void;
  linked(end: DeviceEnd): void;
  welcome(welcome: Welcome): void;
  /** The bridge itself said no, so calls need not wait. */
  refused(refusal: Refusal): void;
  /** Whether a call is waiting for a link. */
  needed(): boolean;
}

type Timer = ReturnType<typeof setTimeout>;

type Phase =
  | { kind: "dialing"; dial: Dial }
  /** `probe` runs while we wait for a sign of life. */
  | { kind: "linked"; end: DeviceEnd; synced: boolean; probe?: Timer }
  | { kind: "waiting"; retry?: Timer }
  | { kind: "stopped" };

function between(least: number, most: number): number {
  return least + Math.random() * (most - least);
}

/** Keeps one link to the bridge up, and says honestly how that is going. */
export class LinkKeeper {
  readonly #events: KeeperEvents;
  #route: Route;
  #phase: Phase = { kind: "waiting" };
  #state: LinkState = { kind: "connecting" };
  #visible = true;
  #failures = 0;
  #offlineSince: number | undefined;
  #dialedAt = 0;

  constructor(route: Route, events: KeeperEvents) {
    this.#route = route;
    this.#events = events;
    this.#dial();
  }

  get end(): DeviceEnd | undefined {
    return this.#phase.kind === "linked" ? this.#phase.end : undefined;
  }

  /** The feed on the current link has caught up. */
  synced(): void {
    if (this.#phase.kind !== "linked") return;
    this.#phase.synced = true;
    this.#failures = 0;
    this.#offlineSince = undefined;
    this.#report({ kind: "online" });
  }

  /** Checks the link, or tries for one now. A link that is alive shows no change. */
  wake(): void {
    const phase = this.#phase;
    if (phase.kind === "stopped") return;
    if (phase.kind === "linked") {
      this.probe();
      return;
    }
    this.#failures = 0;
    if (phase.kind === "waiting" || Date.now() - phase.dial.startedAt > PONG_WITHIN_MS) this.#dial();
    if (this.#state.kind === "offline") this.#report({ kind: "connecting" });
  }

  /** Replaces the link unless the bridge is heard from soon. */
  probe(): void {
    this.#expectSignOfLife(PONG_WITHIN_MS);
    this.end?.link.ping();
  }

  /** Skips the wait before the next try. */
  hurry(): void {
    if (this.#phase.kind === "waiting") this.#dial();
  }

  setVisible(visible: boolean): void {
    const shown = visible && !this.#visible;
    this.#visible = visible;
    if (shown) this.wake();
  }

  stop(): void {
    this.#enter({ kind: "stopped" });
  }

  /** Lets go of all that the previous phase held. */
  #enter(phase: Phase): void {
    const previous = this.#phase;
    this.#phase = phase;
    if (previous.kind === "dialing") previous.dial.cancel();
    if (previous.kind === "waiting") clearTimeout(previous.retry);
    if (previous.kind === "linked") {
      clearTimeout(previous.probe);
      previous.end.link.close();
    }
  }

  #dial(): void {
    this.#dialedAt = Date.now();
    const dial = new Dial(this.#route, {
      linked: (end, address, roundTripMs) => this.#linked(end, address, roundTripMs),
      failed: (refused) => this.#failed(refused),
      heard: () => this.#heard(),
      welcome: this.#events.welcome,
      ended: (refusal) => this.#ended(refusal),
    });
    this.#enter({ kind: "dialing", dial });
  }

  #dialIn(delay: number): void {
    this.#enter({ kind: "waiting", retry: setTimeout(() => this.#dial(), delay) });
  }

  #linked(end: DeviceEnd, address: string, roundTripMs: number): void {
    this.#route = { ...this.#route, addresses: [...new Set([address, ...this.#route.addresses])] };
    this.#enter({ kind: "linked", end, synced: false });
    this.#expectSignOfLife(PONG_WITHIN_MS + 3 * roundTripMs);
    this.#events.linked(end);
  }

  #expectSignOfLife(within: number): void {
    const phase = this.#phase;
    if (phase.kind === "linked") phase.probe ??= setTimeout(() => phase.end.link.close(), within);
  }

  #heard(): void {
    if (this.#phase.kind !== "linked" || this.#phase.probe === undefined) return;
    clearTimeout(this.#phase.probe);
    this.#phase.probe = undefined;
  }

  #ended(refusal: Refusal | undefined): void {
    if (this.#phase.kind !== "linked") return;
    if (refusal === Refusal.SUPERSEDED) this.#superseded();
    else if (refusal) this.#failed({ kind: "refused", refusal, proven: true });
    else if (this.#phase.synced || this.#failures++ < STALLED_LINKS) this.#lost();
    else this.#failed(undefined);
  }

  #lost(): void {
    this.#dialIn(Date.now() - this.#dialedAt < FIRST_RETRY_MS ? FIRST_RETRY_MS : 0);
    this.#report({ kind: "connecting" });
  }

  /** Other tabs took the device's links. The delays are random so that tabs do not keep knocking each other off. */
  #superseded(): void {
    if (this.#events.needed()) this.#dialIn(between(0, 200));
    else if (this.#visible) this.#dialIn(between(1000, 2000));
    else {
      this.#enter({ kind: "waiting" });
      this.#report({ kind: "connecting" });
    }
  }

  #failed(refused: Refused | undefined): void {
    const state = refused?.proven ? REFUSED_STATES[refused.refusal] : undefined;
    const counted = refused && refused.refusal !== Refusal.BUSY;
    if (state?.kind === "removed" || state?.kind === "expired") this.stop();
    else this.#dialIn(counted ? RETRY_AFTER_REFUSAL_MS : this.#backoff());
    this.#offlineSince ??= Date.now();
    this.#report(state ?? { kind: "offline", since: this.#offlineSince });
    if (state && refused) this.#events.refused(refused.refusal);
  }

  #backoff(): number {
    const slowest = SLOWEST_RETRY_MS[this.#visible ? "visible" : "hidden"];
    const delay = Math.min(slowest, FIRST_RETRY_MS * 2 ** this.#failures++);
    return between(0.75 * delay, delay);
  }

  #report(state: LinkState): void {
    if (state.kind === this.#state.kind && (state.kind !== "outdated" || state === this.#state)) return;
    this.#state = state;
    this.#events.state(state);
  }
}
