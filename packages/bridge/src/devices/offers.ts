import { randomBytes } from "node:crypto";
import { OFFER_SECRET_BYTES, offerIdOf } from "@compa/tunnel";
import { nodePrimitives } from "@compa/tunnel/node";
import type { Grant, PairedDevice } from "./device.ts";

const OFFER_LIFE_MS = 2 * 60 * 1000;
const OFFERS_KEPT = 64;

/** What the owner, or a device, chose in making an offer. */
interface Terms {
  grant: Grant;
  thisComputer: boolean;
  needsNetwork: boolean;
  /** The device whose successor it is for. With `move`, the successor is not bound to that device's network. */
  madeBy?: { publicKey: string; move: boolean };
}

export interface MadeOffer extends Terms {
  id: string;
  secret: Uint8Array;
  expiresAt: number;
  usedBy?: PairedDevice;
  waiting: Set<() => void>;
}

/** Offers live in memory only, so that no secret of theirs is ever on disk. */
export class Offers {
  readonly #byId = new Map<string, MadeOffer>();
  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  make(terms: Terms): MadeOffer {
    // One for each device, so that none can crowd out the owner's.
    for (const earlier of this.#byId.values()) {
      if (terms.madeBy && earlier.madeBy?.publicKey === terms.madeBy.publicKey) this.#forget(earlier);
    }
    const secret = randomBytes(OFFER_SECRET_BYTES);
    const id = offerIdOf(nodePrimitives, secret);
    const offer: MadeOffer = { ...terms, id, secret, expiresAt: this.#now() + OFFER_LIFE_MS, waiting: new Set() };
    this.#byId.set(id, offer);
    const [oldest] = this.#byId.values();
    if (oldest && this.#byId.size > OFFERS_KEPT) this.#forget(oldest);
    return offer;
  }

  /** The offer, if it can still be used. */
  open(id: string): MadeOffer | undefined {
    const offer = this.#byId.get(id);
    return offer && !offer.usedBy && this.#now() < offer.expiresAt ? offer : undefined;
  }

  use(offer: MadeOffer, device: PairedDevice): void {
    offer.usedBy = device;
    for (const wake of offer.waiting) wake();
  }

  /** The device that used the offer, or undefined once none can. */
  async outcome(id: string, signal: AbortSignal): Promise<PairedDevice | undefined> {
    const offer = this.open(id);
    if (!offer || signal.aborted) return this.#byId.get(id)?.usedBy;
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(expiry);
        signal.removeEventListener("abort", wake);
        offer.waiting.delete(wake);
        resolve();
      };
      const expiry = setTimeout(wake, offer.expiresAt - this.#now());
      signal.addEventListener("abort", wake);
      offer.waiting.add(wake);
    });
    return offer.usedBy;
  }

  close(): void {
    for (const offer of this.#byId.values()) this.#forget(offer);
  }

  #forget(offer: MadeOffer): void {
    this.#byId.delete(offer.id);
    for (const wake of offer.waiting) wake();
  }
}
