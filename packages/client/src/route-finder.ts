import { base64Decode } from "@bufbuild/protobuf/wire";
import type { Routes } from "@compa/proto/tunnel";
import { type Route, routeTo } from "./dial.ts";
import type { Pairing } from "./pair.ts";
import type { Runtime } from "./runtime.ts";
import { neighbours, search } from "./subnet-search.ts";
import { learn, waysTo } from "./ways.ts";

const SEARCH_AGAIN_AFTER_MS = 120_000;
const GUESSES_KEPT = 8;

/** Where a paired device looks for its bridge: what the pairing holds, what the bridge has said since, and guesses. */
export class RouteFinder {
  readonly #runtime: Runtime;
  readonly #changed: (pairing: Pairing) => void;
  #pairing: Pairing;
  #route: Route;
  /** Neighbours that answered a search. One enters the pairing only by proving the bridge's key. */
  #guesses: string[] = [];
  #searched = { from: "", at: 0 };

  constructor(pairing: Pairing, runtime: Runtime, changed: (pairing: Pairing) => void) {
    this.#pairing = pairing;
    this.#runtime = runtime;
    this.#changed = changed;
    this.#route = routeTo(pairing, base64Decode(pairing.secretKey), runtime);
  }

  get pairing(): Pairing {
    return this.#pairing;
  }

  get route(): Route {
    return { ...this.#route, direct: [...this.#guesses, ...this.#route.direct] };
  }

  /** False only if the platform knows that there is no network. */
  get hasNetwork(): boolean {
    return this.#runtime.isOnline?.() ?? true;
  }

  /** `direct` is the address of the link that the routes came on, unless it is relayed. */
  learn(routes: Routes | undefined, direct: string | undefined): void {
    this.#guesses = [];
    const pairing = learn(this.#pairing, routes, direct);
    if (pairing === this.#pairing) return;
    this.#pairing = pairing;
    this.#route = { ...this.#route, relayed: undefined, ...waysTo(pairing, this.#runtime.pageOrigin) };
    this.#changed(pairing);
  }

  /** Looks on the phone's own subnet for a bridge whose address has changed, unless that was done just now. */
  async search(events: { wanted(): boolean; found(): void }): Promise<void> {
    const from = await this.#runtime.ownAddress?.().catch(() => undefined);
    if (!from || (from === this.#searched.from && Date.now() - this.#searched.at < SEARCH_AGAIN_AFTER_MS)) return;
    this.#searched = { from, at: Date.now() };
    this.#guesses = [];
    await search(this.#route.post, neighbours(from, this.#pairing.addresses), {
      wanted: () => events.wanted() && this.#guesses.length < GUESSES_KEPT,
      found: (address) => {
        if (!events.wanted()) return;
        this.#guesses.push(address);
        events.found();
      },
    });
  }
}
