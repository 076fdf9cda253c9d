import { Refusal, type Welcome } from "@compa/proto/tunnel";
import type { DeviceEnd } from "@compa/tunnel";
import { Dial, type Failure, type Route } from "./dial.ts";
import { linkError, type OutOfReach, outOfReachError } from "./errors.ts";
import type { RouteFinder } from "./route-finder.ts";

export type LinkState =
  /** A first attempt: at the start, after `wake`, or when the link has just been lost. */
  | { kind: "connecting" }
  /** Linked, and the feed is current. */
  | { kind: "online" }
  /** Retrying by itself. */
  | { kind: "offline"; since: number; outOfReach: OutOfReach }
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
/** While on the relay, the pauses between looks for the direct route: they double from the first to the slowest. */
const LOOK_DIRECT_MS = { first: 500, slowest: 15_000 };

export type RouteKind = "direct" | "relay";

interface KeeperEvents {
  state(state: LinkState): void;
  linked(end: DeviceEnd): void;
  welcome(welcome: Welcome, route: RouteKind): void;
  /** The bridge itself said no, so calls need not wait. */
  refused(refusal: Refusal): void;
  /** Whether a call is waiting for a link. */
  needed(): boolean;
}

type Timer = ReturnType<typeof setTimeout>;

interface Linked {
  kind: "linked";
  end: DeviceEnd;
  /** Its address, unless it is through the relay. */
  direct: string | undefined;
  synced: boolean;
  /** Runs while we wait for a sign of life. */
  probe?: Timer;
  /** Stops the look for the direct route, or the wait for the next one. */
  stopLooking?(): void;
}

type Phase = { kind: "dialing"; dial: Dial } | Linked | { kind: "waiting"; retry?: Timer } | { kind: "stopped" };

function between(least: number, most: number): number {
  return least + Math.random() * (most - least);
}

/** Keeps one link to the bridge up, and says honestly how that is going. */
export class LinkKeeper {
  readonly #events: KeeperEvents;
  readonly #finder: RouteFinder;
  #phase: Phase = { kind: "waiting" };
  #state: LinkState = { kind: "connecting" };
  #visible = true;
  #failures = 0;
  #offlineSince: number | undefined;
  #dialedAt = 0;

  constructor(finder: RouteFinder, events: KeeperEvents) {
    this.#finder = finder;
    this.#events = events;
    this.#dial();
  }

  get end(): DeviceEnd | undefined {
    return this.#phase.kind === "linked" ? this.#phase.end : undefined;
  }

  /** For a call that found no link. With a relay, advice about the Wi-Fi would mislead. */
  unreachable(): Error {
    if (!this.#finder.route.relayed) return linkError();
    return outOfReachError(this.#state.kind === "offline" ? this.#state.outOfReach : "computer");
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
      this.#lookForDirect(0);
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
      previous.stopLooking?.();
      previous.end.link.close();
    }
  }

  #dial(): void {
    this.#dialedAt = Date.now();
    this.#enter({ kind: "dialing", dial: this.#newDial(this.#finder.route, (failure) => this.#failed(failure)) });
  }

  #newDial(route: Route, failed: (failure: Failure) => void): Dial {
    let phase: Linked | undefined;
    return new Dial(route, {
      linked: (end, { direct, roundTripMs }) => {
        phase = { kind: "linked", end, direct, synced: false };
        this.#linked(phase, roundTripMs);
      },
      failed,
      heard: () => this.#heard(),
      welcome: (welcome) => this.#welcomed(welcome, phase?.direct),
      // A link that was replaced ends too.
      ended: (refusal) => phase === this.#phase && this.#ended(refusal),
    });
  }

  /** From the relay, tries the direct route beside the link. If that answers, it takes over as after a lost link. */
  #lookForDirect(delay: number): void {
    const phase = this.#phase;
    if (phase.kind !== "linked" || phase.direct || this.#finder.route.direct.length === 0) return;
    const again = (): void =>
      this.#lookForDirect(Math.min(LOOK_DIRECT_MS.slowest, Math.max(LOOK_DIRECT_MS.first, 2 * delay)));
    const timer = setTimeout(() => {
      // A long call would have to start over, and a hidden app should spare the battery.
      if (this.#events.needed() || !this.#visible) return again();
      const dial = this.#newDial({ ...this.#finder.route, relayed: undefined }, again);
      phase.stopLooking = () => dial.cancel();
    }, delay);
    phase.stopLooking?.();
    phase.stopLooking = () => clearTimeout(timer);
  }

  #welcomed(welcome: Welcome, direct: string | undefined): void {
    const before = this.#finder.pairing;
    this.#finder.learn(welcome.routes, direct);
    if (this.#finder.pairing !== before) this.#lookForDirect(0);
    this.#events.welcome(welcome, direct ? "direct" : "relay");
  }

  #dialIn(delay: number): void {
    this.#enter({ kind: "waiting", retry: setTimeout(() => this.#dial(), delay) });
  }

  #linked(phase: Linked, roundTripMs: number): void {
    this.#enter(phase);
    this.#lookForDirect(LOOK_DIRECT_MS.first);
    this.#expectSignOfLife(PONG_WITHIN_MS + 3 * roundTripMs);
    this.#events.linked(phase.end);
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
    else if (refusal) this.#failed({ refused: { kind: "refused", refusal, proven: true } });
    else if (this.#phase.synced || this.#failures++ < STALLED_LINKS) this.#lost();
    else this.#failed({});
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

  #failed({ refused, relayDown }: Failure): void {
    const state = refused?.proven ? REFUSED_STATES[refused.refusal] : undefined;
    const { relayed } = this.#finder.route;
    // A stranger's bridge at a stale address must not slow the way back through the relay.
    const counted = refused && refused.refusal !== Refusal.BUSY && (refused.proven || !relayed);
    if (state?.kind === "removed" || state?.kind === "expired") this.stop();
    else this.#dialIn(counted ? RETRY_AFTER_REFUSAL_MS : this.#backoff());
    this.#offlineSince ??= Date.now();
    const outOfReach = !this.#finder.hasNetwork ? "network" : relayDown ? "relay" : "computer";
    this.#report(state ?? { kind: "offline", since: this.#offlineSince, outOfReach });
    if (state && refused) this.#events.refused(refused.refusal);
    else if (this.#visible) this.#search();
  }

  #search(): void {
    const wanted = (): boolean => this.#phase.kind === "waiting" || this.#phase.kind === "dialing";
    void this.#finder.search({ wanted, found: () => this.#dial() });
  }

  #backoff(): number {
    const slowest = SLOWEST_RETRY_MS[this.#visible ? "visible" : "hidden"];
    const delay = Math.min(slowest, FIRST_RETRY_MS * 2 ** this.#failures++);
    return between(0.75 * delay, delay);
  }

  #report(state: LinkState): void {
    if (JSON.stringify(state) === JSON.stringify(this.#state)) return;
    this.#state = state;
    this.#events.state(state);
  }
}
