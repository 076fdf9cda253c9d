import { type Hello, Refusal } from "@compa/proto/tunnel";
import { type Knock, type Peer, readGreeting, refuseInTheClear, type Session } from "@compa/tunnel";
import type { Log } from "../log.ts";
import { LOOPBACK } from "./addresses.ts";
import { cleanName, hasExpired, type PairedDevice } from "./device.ts";
import { HandshakeLimit } from "./handshake-limit.ts";
import type { MadeOffer, Offers } from "./offers.ts";
import type { DeviceStore } from "./store.ts";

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
  log: Log;
  now(): number;
}

/** Either may be missing or forged, so one that is not HTTPS is enough. */
function isPlainHttp(...origins: (string | undefined)[]): boolean {
  return origins.some((origin) => origin && !origin.startsWith("https://"));
}

/** Decides who gets a link. */
export class Gate {
  readonly #parts: GateParts;
  readonly #limit: HandshakeLimit;
  readonly #warnedAt = new Map<string, number>();

  constructor(parts: GateParts) {
    this.#parts = parts;
    this.#limit = new HandshakeLimit(parts.now);
  }

  /** Changes nothing that is stored. */
  greet(record: Uint8Array, source: Source): { reply: Uint8Array; candidate?: Candidate } {
    if (!this.#limit.charge(source.address)) return { reply: refuseInTheClear(this.#warn(Refusal.BUSY, source)) };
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
      if (!offer) return Refusal.OFFER_GONE;
      return offer.thisComputer && network !== LOOPBACK ? Refusal.WRONG_NETWORK : offer;
    }
    const device = store.get(deviceKey);
    if (!device) return Refusal.REMOVED;
    if (hasExpired(device, now())) return Refusal.EXPIRED;
    return device.onlyFrom && device.onlyFrom !== network ? Refusal.WRONG_NETWORK : device;
  }

  #pair(publicKey: string, source: Source, hello: Hello, offer: MadeOffer): void {
    const { offers, store, log } = this.#parts;
    const now = this.#parts.now();
    const plainHttp = !offer.thisComputer && isPlainHttp(source.origin, hello.pageOrigin);
    const device: PairedDevice = {
      publicKey,
      id: store.unusedId(),
      name: cleanName(hello.deviceName),
      scope: offer.scope,
      pairedAt: now,
      lastSeenAt: now,
      renewedAt: now,
      plainHttp,
      onlyFrom: plainHttp || offer.thisComputer ? source.network : "",
      needsNetwork: offer.needsNetwork,
    };
    store.save(device);
    offers.use(offer, device);
    log.info(`Paired device ${device.id} (${device.name}) from ${source.address}.`);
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
