import { Connection, type LinkState, type Pairing } from "@compa/client";
import { createInboxFollower } from "./inbox.ts";
import { isWatched, type Shared } from "./shared.ts";
import type { AppState } from "./store.ts";
import { type Store, unlinked } from "./store.ts";

/** The pairing is of no more use: only a new offer helps. */
export function hasEnded(link: LinkState): boolean {
  return link.kind === "removed" || link.kind === "expired";
}

export function isOnline({ view }: AppState): boolean {
  return view.link.kind === "online";
}

/** The link is up, or waiting may bring it up. */
export function isUsable(link: LinkState): boolean {
  return link.kind === "online" || link.kind === "connecting" || link.kind === "offline";
}

/** Owns the one connection made from a computer's pairing. */
export class Link {
  readonly #shared: Shared;
  readonly #store: Store;
  readonly #follow: ReturnType<typeof createInboxFollower>;
  #connection?: Connection;

  constructor(shared: Shared, store: Store) {
    this.#shared = shared;
    this.#store = store;
    this.#follow = createInboxFollower(store);
  }

  get connection(): Connection {
    if (!this.#connection) throw new Error('This device is not paired. Run "compa pair" on the computer.');
    return this.#connection;
  }

  /** Takes the saved pairing, which another tab may have changed. */
  resume(pairing: Pairing): void {
    if (this.#connection && pairing.secretKey === this.#store.getState().pairing.secretKey) return;
    this.use(pairing)?.close();
  }

  reconnect(): void {
    this.use(this.#store.getState().pairing)?.close();
  }

  /** Returns the connection, still open. */
  release(): Connection | undefined {
    const released = this.#connection;
    this.#connection = undefined;
    return released;
  }

  wake(): void {
    const watched = isWatched(this.#shared);
    this.#connection?.setVisible(watched);
    if (watched) this.#connection?.wake();
  }

  /** Returns the connection that this replaces, still open. */
  use(pairing: Pairing): Connection | undefined {
    const replaced = this.release();
    this.#store.setState({ ...unlinked, pairing });
    const connection: Connection = new Connection(pairing, this.#shared.host.runtime, (view) => {
      if (this.#connection?.view !== view) return;
      if (view.pairing && view.pairing !== this.#store.getState().view.pairing) this.#keep(view.pairing);
      this.#follow(view);
    });
    this.#connection = connection;
    connection.setVisible(isWatched(this.#shared));
    return replaced;
  }

  /** Saves the addresses that the bridge has told of, unless another tab has paired anew or unpaired meanwhile. */
  #keep(pairing: Pairing): void {
    const { saved } = this.#shared;
    this.#store.setState({ pairing });
    if (saved.pairings().some(({ secretKey }) => secretKey === pairing.secretKey)) void saved.savePairing(pairing);
  }
}
