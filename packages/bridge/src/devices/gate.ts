import { type Hello, Refusal } from "@compa/proto/tunnel";
import { RateLimit } from "@compa/serve/rate-limit";
import { type Knock, type Peer, readGreeting, refuseInTheClear, type Session } from "@compa/tunnel";
import type { Log } from "../log.ts";
import { LOOPBACK, RELAY } from "./addresses.ts";
import { cleanName, hasExpired, type PairedDevice, terminalBar } from "./device.ts";
import type { MadeOffer, Offers } from "./offers.ts";
import type { DeviceStore } from "./store.ts";
import type { Moves } from "./successors.ts";

const FAILED_HANDSHAKES = 30;
const ONE_MORE_EVERY_MS = 2000;
const REPEAT_WARNING_AFTER_MS = 60_000;
const WARNINGS_KEPT = 256;

const REASONS: Partial<Record<Refusal, string>> = {
  [Refusal.UNREADABLE]: "its greeting was damaged, or was meant for another computer",
  [Refusal.BUSY]: "too many of its attempts have failed",
  [Refusal.APP_OUTDATED]: "its app is too old for this bridge",
  [Refusal.BRIDGE_OUTDATED]: "its app is newer than this bridge",
  [Refusal.OFFER_GONE]: "its pairing code was already used, or had expired",
  [Refusal.REMOVED]: "it is not paired, or was revoked",
  [Refusal.EXPIRED]: "its pairing went unused for too long",
  [Refusal.WRONG_NETWORK]: "its pairing is for another network",
};

/** Where a greeting came from, as its carrier saw it. */
export interface Source {
  address: string;
  network: string;
  /** The Origin header, which browsers send. */
  origin: string | undefined;
}

/** A peer whose greeting was in order. It has yet to prove that it is there, and is not a recording. */
export interface Candidate {
  deviceKey: string;
  source: Source;
  session: Session;
  /** Set if it came to pair. */
  hello?: Hello;
}

interface GateParts {
  bridge(): Peer;
  store: DeviceStore;
  offers: Offers;
  moves: Moves;
  log: Log;
  now(): number;
}

/** Either may be missing or forged, so one that is not HTTPS is enough. */
function isPlainHttp(...origins: (string | undefined)[]): boolean {
  return origins.some((origin) => origin && !origin.startsWith("https://"));
}

type Cuts = Pick<PairedDevice, "plainHttp" | "onlyFrom" | "renewedAt">;

function cutsFor(source: Source, hello: Hello, offer: MadeOffer, now: number): Cuts {
  const plainHttp = !offer.thisComputer && isPlainHttp(source.origin, hello.pageOrigin);
  return { plainHttp, onlyFrom: plainHttp || offer.thisComputer ? source.network : "", renewedAt: now };
}

/** Decides who gets a link. */
export class Gate {
  readonly #parts: GateParts;
  /** Each handshake is charged when it starts, so a replayed greeting, which looks right and goes nowhere, counts. */
  readonly #limit: RateLimit;
  readonly #warnedAt = new Map<string, number>();

  constructor(parts: GateParts) {
    this.#parts = parts;
    this.#limit = new RateLimit(FAILED_HANDSHAKES, ONE_MORE_EVERY_MS, parts.now);
  }

  /** Changes nothing that is stored. */
  greet(record: Uint8Array, source: Source): { reply: Uint8Array; candidate?: Candidate } {
    // All who come by a relay look alike here, so a limit would let a stranger lock the owner out. The relay has one.
    const allowed = source.network === RELAY || this.#limit.charge(source.address);
    if (!allowed) return { reply: refuseInTheClear(this.#warn(Refusal.BUSY, source)) };
    const knock = readGreeting(this.#parts.bridge(), record);
    if (!knock) return { reply: refuseInTheClear(this.#warn(Refusal.UNREADABLE, source)) };
    const deviceKey = Buffer.from(knock.deviceKey).toString("hex");
    const grounds = knock.outdated ?? this.#groundsFor(deviceKey, source, helloOf(knock));
    if (typeof grounds === "number") return { reply: knock.refuse(this.#warn(grounds, source)) };
    const { record: reply, session } = knock.admit("secret" in grounds ? grounds.secret : undefined);
    return { reply, candidate: { deviceKey, source, session, hello: helloOf(knock) } };
  }

  /** The candidate's first frame has opened. Its grounds are checked again, because time has passed. */
  confirm({ deviceKey, source, hello }: Candidate): Refusal | undefined {
    const grounds = this.#groundsFor(deviceKey, source, hello);
    if (typeof grounds === "number") return this.#warn(grounds, source);
    this.#limit.forgive(source.address);
    if (hello && "secret" in grounds) this.#pair(deviceKey, source, hello, grounds);
    return undefined;
  }

  /** A link's records stopped making sense. */
  reportBroken({ address }: Source): void {
    this.#warnOnce(`Ended the link to ${address}: its data was altered, repeated or lost on the way.`);
  }

  #groundsFor(deviceKey: string, { network }: Source, hello: Hello | undefined): MadeOffer | PairedDevice | Refusal {
    const { offers, store, now } = this.#parts;
    if (hello) {
      const offer = offers.open(hello.offerId);
      if (!offer || (offer.madeBy && !this.#predecessor(offer))) return Refusal.OFFER_GONE;
      // Pairing again under the same key would replace a device's record, and with it the trail of whom it succeeds.
      if (offer.madeBy && store.get(deviceKey)) return Refusal.OFFER_GONE;
      const onlyFrom = offer.thisComputer ? LOOPBACK : this.#cutsToKeep(offer)?.onlyFrom;
      return onlyFrom && onlyFrom !== network ? Refusal.WRONG_NETWORK : offer;
    }
    const device = store.get(deviceKey);
    if (!device) return Refusal.REMOVED;
    if (hasExpired(device, now())) return Refusal.EXPIRED;
    return device.onlyFrom && device.onlyFrom !== network ? Refusal.WRONG_NETWORK : device;
  }

  #predecessor({ madeBy }: MadeOffer): PairedDevice | undefined {
    return madeBy && this.#parts.store.get(madeBy.publicKey);
  }

  /** A successor says for itself what it is, so its word cannot lift what binds its predecessor. */
  #cutsToKeep(offer: MadeOffer): Cuts | undefined {
    const predecessor = this.#predecessor(offer);
    return predecessor?.onlyFrom && !offer.madeBy?.move ? predecessor : undefined;
  }

  #pair(publicKey: string, source: Source, hello: Hello, offer: MadeOffer): void {
    const { offers, moves, store, log } = this.#parts;
    const now = this.#parts.now();
    const predecessor = this.#predecessor(offer);
    const { scope, workspaces, givenName } = offer.grant;
    const { plainHttp, onlyFrom, renewedAt } = this.#cutsToKeep(offer) ?? cutsFor(source, hello, offer, now);
    const device: PairedDevice = {
      publicKey,
      id: store.unusedId(),
      name: givenName || cleanName(hello.deviceName),
      scope,
      workspaces,
      givenName,
      pairedAt: now,
      lastSeenAt: now,
      renewedAt,
      plainHttp,
      onlyFrom,
      needsNetwork: offer.needsNetwork && !(source.network === RELAY && hello.pageOrigin),
      ancestors: predecessor ? [...predecessor.ancestors, predecessor.id] : [],
      // Running "compa open" is the owner's grant, made at the desk for a browser there.
      terminal: offer.thisComputer && !terminalBar({ scope, workspaces, plainHttp }),
    };
    store.save(device);
    offers.use(offer, device);
    if (predecessor && offer.madeBy?.move) moves.spend(predecessor);
    const succeeding = predecessor ? `, as a successor of ${predecessor.id}` : "";
    log.info(`Paired device ${device.id} (${device.name}) from ${source.address}${succeeding}.`);
  }

  #warn(refusal: Refusal, { address }: Source): Refusal {
    this.#warnOnce(`Refused a device at ${address}: ${REASONS[refusal]}.`);
    return refusal;
  }

  /** One device that keeps retrying must not push all else out of the log. */
  #warnOnce(text: string): void {
    const now = this.#parts.now();
    if (now - (this.#warnedAt.get(text) ?? Number.NEGATIVE_INFINITY) < REPEAT_WARNING_AFTER_MS) return;
    if (this.#warnedAt.size >= WARNINGS_KEPT) this.#warnedAt.clear();
    this.#warnedAt.set(text, now);
    this.#parts.log.warn(text);
  }
}

function helloOf(knock: Knock): Hello | undefined {
  return knock.pairing ? knock.hello : undefined;
}
