import { Connection, describeError, type LinkState, type Offer, type Pairing, pair, parseOffer } from "@compa/client";
import type { Host } from "../host.ts";
import { createInboxFollower } from "./inbox.ts";
import { save, savedPairing } from "./saved.ts";
import { type Store, unlinked } from "./store.ts";

/** The pairing is of no more use: only a new offer helps. */
export function hasEnded(link: LinkState): boolean {
  return link.kind === "removed" || link.kind === "expired";
}

/** Owns the pairing and the one connection made from it. */
export class Link {
  readonly #host: Host;
  readonly #store: Store;
  readonly #follow: ReturnType<typeof createInboxFollower>;
  #connection?: Connection;

  constructor(host: Host, store: Store) {
    this.#host = host;
    this.#store = store;
    this.#follow = createInboxFollower(host, store);
  }

  get connection(): Connection {
    if (!this.#connection) throw new Error('This device is not paired. Run "compa pair" on the computer.');
    return this.#connection;
  }

  /** Connects with the saved pairing, which another tab may have changed. */
  resume(): void {
    const pairing = savedPairing(this.#host);
    if (this.#connection && JSON.stringify(pairing) === JSON.stringify(this.#store.getState().pairing)) return;
    this.#use(pairing)?.close();
  }

  reconnect(): void {
    this.#use(this.#store.getState().pairing)?.close();
  }

  close(): void {
    this.#connection?.close();
    this.#connection = undefined;
  }

  wake(): void {
    const visible = this.#host.isVisible();
    this.#connection?.setVisible(visible);
    if (visible) this.#connection?.wake();
  }

  /** Pairs from a scanned, pasted or opened link, unless that would drop another computer unasked. */
  async takeOffer(text: string): Promise<void> {
    const { pairing, view, step } = this.#store.getState();
    if (step.kind === "pairing") return;
    try {
      const offer = parseOffer(text);
      const switches = pairing && pairing.bridgeKey !== offer.bridgeKey && !hasEnded(view.link);
      if (switches) this.#store.setState({ step: { kind: "confirming", offer } });
      else await this.accept(offer);
    } catch (error) {
      this.#fail(error);
    }
  }

  async accept(offer: Offer): Promise<void> {
    this.#store.setState({ step: { kind: "pairing" } });
    try {
      const pairing = await pair(offer, this.#host.deviceName, this.#host.runtime);
      await save(this.#host, this.#store, "compa.pairing", pairing);
      const replaced = this.#use(pairing);
      this.#store.setState({ step: { kind: "idle" }, pastedOffer: "", notice: undefined });
      // The old device may be removed already, or its computer out of reach; its key is gone from here either way.
      void replaced
        ?.unpair()
        .catch(() => undefined)
        .finally(() => replaced.close());
    } catch (error) {
      this.#fail(error);
    }
  }

  decline(): void {
    this.#store.setState({ step: { kind: "idle" } });
  }

  /** Forgets the pairing even when the computer cannot be told. */
  async unpair(): Promise<void> {
    const connection = this.#use(undefined);
    this.#store.setState({ outbox: [] });
    await save(this.#host, this.#store, "compa.outbox", undefined);
    await save(this.#host, this.#store, "compa.pairing", undefined);
    try {
      await connection?.unpair();
    } catch {
      const text = 'Unpaired here, but the computer could not be told. Remove this device there with "compa devices".';
      this.#store.setState({ notice: { text } });
    } finally {
      connection?.close();
    }
  }

  /** Returns the connection that this replaces, still open. */
  #use(pairing: Pairing | undefined): Connection | undefined {
    const replaced = this.#connection;
    this.#connection = undefined;
    this.#store.setState({ ...unlinked, pairing });
    if (!pairing) return replaced;
    const connection: Connection = new Connection(pairing, this.#host.runtime, (view) => {
      if (this.#connection?.view === view) this.#follow(view);
    });
    this.#connection = connection;
    connection.setVisible(this.#host.isVisible());
    return replaced;
  }

  #fail(error: unknown): void {
    const { pairing, view } = this.#store.getState();
    const message = describeError(error);
    // A spent code, scanned again, must not hide an inbox that works.
    if (pairing && !hasEnded(view.link)) {
      const text = `Still paired with ${pairing.computer}. ${message}`;
      this.#store.setState({ step: { kind: "idle" }, notice: { text } });
    } else this.#store.setState({ step: { kind: "failed", message } });
  }
}
