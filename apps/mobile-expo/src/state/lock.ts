import type { Biometrics } from "../host.ts";
import type { HubState } from "./hub-store.ts";
import type { Shared } from "./shared.ts";

/** A look at another app for less than this needs no new check. */
const GRACE_MS = 60_000;

const PROBLEMS = {
  failed: "That did not work. Try again, or use the phone’s passcode.",
  unavailable: "This phone has no passcode, face or fingerprint set up. Set one up in its settings, then try again.",
};

interface Lockable extends Shared {
  /** Resolves to whether every key is gone from storage. */
  removeAll(): Promise<boolean>;
}

/** The app lock. It closes whenever the app leaves the front, so that the app switcher shows nothing either. */
export class Lock {
  readonly #hub: Lockable;
  readonly #biometrics: Biometrics;
  /** When the open app left the front. */
  #leftAt: number | undefined;
  #checking = false;

  constructor(hub: Lockable, biometrics: Biometrics) {
    this.#hub = hub;
    this.#biometrics = biometrics;
  }

  /** Returns the function that stops it again. */
  start(): () => void {
    if (this.#state === "locked") void this.unlock();
    return this.#hub.host.watchLifecycle(() => this.#follow());
  }

  async unlock(): Promise<void> {
    if ((await this.#check("Unlock Code Compa")) && this.#state === "locked") this.#enter("open");
  }

  /** Both ways take a check: on, to prove that the lock can be opened; off, so that a borrower cannot. */
  async turn(on: boolean): Promise<void> {
    if (!(await this.#check(`Turn the app lock ${on ? "on" : "off"}`))) return;
    if (await this.#hub.saved.saveLock(on)) this.#enter(on ? "open" : "off");
    else this.#hub.notify("The app lock could not be saved, so it is as it was. Try again.");
  }

  /** The way in when no check can pass. The lock goes only once every key has gone. */
  async startOver(): Promise<void> {
    const hub = this.#hub;
    if ((await hub.removeAll()) && (await hub.saved.saveLock(false))) {
      hub.store.setState({ query: "", pastedOffer: "", step: { kind: "idle" }, notice: undefined });
      this.#enter("off");
    } else hub.notify("The pairings could not be deleted. Restart the phone, then try again.");
  }

  get #state(): HubState["lock"] {
    return this.#hub.store.getState().lock;
  }

  async #check(reason: string): Promise<boolean> {
    if (this.#checking) return false;
    this.#checking = true;
    const result = await this.#biometrics.check(reason);
    this.#checking = false;
    this.#hub.notify(result === "passed" ? undefined : PROBLEMS[result]);
    return result === "passed";
  }

  #enter(lock: "open" | "off"): void {
    this.#leftAt = undefined;
    this.#hub.store.setState({ lock });
    this.#follow();
  }

  #follow(): void {
    const leftAt = this.#leftAt;
    if (!this.#biometrics.isInFront()) {
      if (this.#state !== "open") return;
      this.#leftAt = Date.now();
      this.#hub.store.setState({ lock: "locked", notice: undefined });
    } else if (leftAt !== undefined) {
      this.#leftAt = undefined;
      // A clock that was set back says nothing of how long it has been.
      const gone = Date.now() - leftAt;
      if (gone >= 0 && gone < GRACE_MS) this.#enter("open");
      else void this.unlock();
    }
  }
}
