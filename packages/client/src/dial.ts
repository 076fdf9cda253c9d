import { base64Decode } from "@bufbuild/protobuf/wire";
import { Refusal } from "@compa/proto/tunnel";
import {
  type Admission,
  DeviceEnd,
  type DeviceEndEvents,
  greet,
  type Introduction,
  type Peer,
  type Session,
} from "@compa/tunnel";
import { noblePrimitives } from "@compa/tunnel/noble";
import { Carrier } from "./carrier.ts";
import { type Post, postWith, type Runtime } from "./runtime.ts";
import { type Ways, type Whereabouts, waysTo } from "./ways.ts";

const NEXT_ADDRESS_MS = 250;
/** After a suspension, a request can be put on a pooled socket that died unnoticed. Another gets a new socket. */
const SECOND_TRIES_MS = [600, 1200, 1800];
/** Away from home the direct addresses hang, and a relay that is back must not wait for them to give up. */
const RELAY_AGAIN_MS = 750;
const GIVE_UP_MS = 6000;

/** A device's keys, and how it reaches its bridge. */
export interface Route extends Ways {
  device: Peer;
  post: Post;
  bridgeKey: Uint8Array;
}

export function routeTo(bridge: Whereabouts, secretKey: Uint8Array, runtime: Runtime): Route {
  const primitives = runtime.primitives ?? noblePrimitives;
  return {
    device: { primitives, identity: primitives.keyPair(secretKey), randomBytes: (size) => runtime.randomBytes(size) },
    post: postWith(runtime),
    bridgeKey: base64Decode(bridge.bridgeKey),
    ...waysTo(bridge, runtime.pageOrigin),
  };
}

type Refused = Extract<Admission, { kind: "refused" }>;

interface Reached {
  /** The address that answered, unless that was the relay. */
  direct: string | undefined;
  roundTripMs: number;
}

export interface Failure {
  /** With no refusal, nothing answered as a bridge. */
  refused?: Refused;
  /** There is a relay, and it did not take the call. */
  relayDown?: boolean;
}

/** One of `linked` and `failed` comes first, and never at once. The rest are about the link. */
interface DialEvents extends Omit<DeviceEndEvents, "ready"> {
  linked(end: DeviceEnd, reached: Reached): void;
  failed(failure: Failure): void;
}

/** One try at getting a link. It greets the addresses in quick succession, and keeps the first that is the bridge. */
export class Dial {
  readonly startedAt = Date.now();
  readonly #route: Route;
  readonly #events: DialEvents;
  readonly #introduction: Introduction | undefined;
  readonly #untried: string[];
  readonly #greeting = new Map<Carrier, string>();
  readonly #timers: ReturnType<typeof setTimeout>[];
  readonly #relayed: Carrier[] = [];
  #refused: Refused | undefined;

  constructor(route: Route, events: DialEvents, introduction?: Introduction) {
    this.#route = route;
    this.#events = events;
    this.#introduction = introduction;
    // The best direct address gets a head start. The relay does not wait for the others, which are likely stale.
    this.#untried = [...route.direct.slice(0, 1), ...(route.relayed ? [route.relayed] : []), ...route.direct.slice(1)];
    this.#timers = [
      ...this.#untried.map((_, index) => setTimeout(() => this.#tryNext(), index * NEXT_ADDRESS_MS)),
      ...SECOND_TRIES_MS.map((delay) => setTimeout(() => this.#tryAgain(), delay)),
      setTimeout(() => this.#fail(), GIVE_UP_MS),
    ];
  }

  /** Gives up without a word. A link that was already handed over stays. */
  cancel(): void {
    for (const timer of this.#timers) clearTimeout(timer);
    for (const carrier of this.#greeting.keys()) carrier.close();
    this.#greeting.clear();
  }

  #tryNext(): void {
    const address = this.#untried.shift();
    if (!address) {
      if (this.#greeting.size === 0) this.#fail();
      return;
    }
    try {
      this.#try(address);
    } catch {
      // A damaged offer can hold an address or a key that cannot even be tried.
      this.#tryNext();
    }
  }

  #tryAgain(): void {
    const [oldest] = this.#greeting.values();
    if (oldest) this.#try(oldest);
    const { relayed } = this.#route;
    const unanswered = this.#relayed.every((carrier) => this.#greeting.has(carrier) && !carrier.served);
    if (relayed && relayed !== oldest && this.#relayed.length > 0 && unanswered) this.#try(relayed);
  }

  #tryRelayAgain(address: string): void {
    if (![...this.#greeting.values()].includes(address)) this.#try(address);
  }

  #try(address: string): void {
    let end: DeviceEnd | undefined;
    const triedAt = Date.now();
    const direct = address === this.#route.relayed ? undefined : address;
    const lose = (): void => {
      carrier.close();
      this.#greeting.delete(carrier);
      if (!direct && !this.#refused?.proven)
        this.#timers.push(setTimeout(() => this.#tryRelayAgain(address), RELAY_AGAIN_MS));
      this.#tryNext();
    };
    const { record, readReply } = greet(this.#route.device, this.#route.bridgeKey, this.#introduction);
    const carrier: Carrier = new Carrier(this.#route.post, address, record, {
      take: () => end?.link.take(),
      ended: () => (end ? end.link.close() : lose()),
      record: (received) => {
        if (end) return end.link.receive(received);
        const admission = readReply(received);
        if (admission.kind === "admitted") {
          end = this.#keep(carrier, admission.session);
          return this.#events.linked(end, { direct, roundTripMs: Date.now() - triedAt });
        }
        if (admission.proven || !this.#refused?.proven) this.#refused = admission;
        // Another computer's bridge may hold this address now, and ours one of the others.
        const ours = admission.proven || (this.#introduction && admission.refusal !== Refusal.UNREADABLE);
        // One route may be the wrong network, and the other the right one.
        if (ours && !(admission.refusal === Refusal.WRONG_NETWORK && this.#route.relayed)) this.#fail();
        else lose();
      },
    });
    this.#greeting.set(carrier, address);
    if (!direct) this.#relayed.push(carrier);
  }

  #keep(carrier: Carrier, session: Session): DeviceEnd {
    this.#greeting.delete(carrier);
    this.cancel();
    return new DeviceEnd(session, {
      ...this.#events,
      ready: () => carrier.flush(),
      ended: (refusal) => {
        carrier.close();
        this.#events.ended(refusal);
      },
    });
  }

  #fail(): void {
    this.cancel();
    const relayDown = this.#route.relayed !== undefined && !this.#relayed.some((carrier) => carrier.served);
    this.#events.failed({ refused: this.#refused, relayDown });
  }
}
