import { RelayState } from "@compa/proto/remote";
import type { Linking } from "../devices/linking.ts";
import { RelayDial, type RelayTarget } from "./relay-dial.ts";
import type { Problem } from "./relay-problems.ts";

const FIRST_RETRY_MS = 200;
/** The link must be back within 3 s of there being a way, and nothing says when that is. */
const SLOWEST_RETRY_MS = 2000;
const STEADY_AFTER_MS = 5000;

export interface LinkStatus {
  state: RelayState;
  since: number;
  problem: string;
  proxy: string;
}

/** Keeps one connection to a relay up. */
export class RelayLink {
  readonly #target: RelayTarget;
  readonly #linking: Linking;
  readonly #changed: (status: LinkStatus) => void;
  readonly #dials = new Set<RelayDial>();
  #status: LinkStatus = { state: RelayState.CONNECTING, since: Date.now(), problem: "", proxy: "" };
  #next: NodeJS.Timeout | undefined;
  #failures = 0;

  constructor(target: RelayTarget, linking: Linking, changed: (status: LinkStatus) => void) {
    this.#target = target;
    this.#linking = linking;
    this.#changed = changed;
    this.#dial();
  }

  get status(): LinkStatus {
    return this.#status;
  }

  close(): void {
    this.#keepOnly(undefined);
  }

  #dial(): void {
    const dial: RelayDial = new RelayDial(this.#target, this.#linking, {
      opened: () => this.#keepOnly(dial),
      admitted: () => this.#report(RelayState.CONNECTED, "", dial),
      ended: (problem) => this.#ended(dial, problem),
    });
    this.#dials.add(dial);
    // A try whose packets vanish would hold up the next for seconds, and one that is merely slow deserves its time.
    this.#dialIn(SLOWEST_RETRY_MS);
  }

  #dialIn(delay: number): void {
    clearTimeout(this.#next);
    this.#next = setTimeout(() => this.#dial(), delay);
  }

  #keepOnly(kept: RelayDial | undefined): void {
    clearTimeout(this.#next);
    for (const dial of this.#dials) if (dial !== kept && this.#dials.delete(dial)) dial.cancel();
  }

  #ended(dial: RelayDial, { text, refused, retryInMs }: Problem): void {
    this.#dials.delete(dial);
    const { state, since } = this.#status;
    if (state === RelayState.CONNECTED && Date.now() - since > STEADY_AFTER_MS) this.#failures = 0;
    const delay = retryInMs ?? Math.min(SLOWEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures++);
    // At random, so that a relay's bridges do not all come back at once.
    if (retryInMs || this.#dials.size === 0) this.#dialIn(delay * (1 - Math.random() / 2));
    this.#report(refused ? RelayState.REFUSED : RelayState.UNREACHABLE, text, dial);
  }

  #report(state: RelayState, problem: string, { proxy }: RelayDial): void {
    const before = this.#status;
    this.#status = { state, problem, proxy, since: state === before.state ? before.since : Date.now() };
    if (state !== before.state) this.#changed(this.#status);
  }
}
