import type { Inbox } from "../inbox/inbox.ts";
import type { Presence } from "../inbox/presence.ts";
import type { Settings } from "../journal/settings.ts";
import type { Log } from "../log.ts";
import { hasEnded } from "../sessions/record.ts";
import type { Desktop } from "./desktop-tools.ts";
import type { DesktopWatch } from "./desktop-watch.ts";
import { Preferences } from "./preferences.ts";
import { deleteOld, type Stores } from "./retention.ts";

const REVIEW_MS = 1000;
const FIRST_SWEEP_MS = 4000;
const DAY_MS = 86_400_000;
/** Some agents tell nobody that a turn was cancelled, and such a session must not keep a laptop awake for days. */
const STUCK_MS = 2 * 3600_000;

interface Parts extends Stores {
  settings: Settings;
  inbox: Inbox;
  presence: Presence;
  log: Log;
  desktop: Desktop | undefined;
  devices: { any(): boolean };
  now(): number;
  /** Aborts when the bridge stops. */
  signal: AbortSignal;
}

/** What the bridge does unasked: deleting old timelines, keeping the computer awake and noticing an idle desk. */
export class Upkeep {
  readonly preferences: Preferences;
  readonly #parts: Parts;
  #watch: DesktopWatch | undefined;
  #sweepAt: number;
  #sweeping = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.preferences = new Preferences(parts.settings);
    this.#sweepAt = parts.now() + FIRST_SWEEP_MS;
    // Times are compared at each review, since a long timer stands still while the computer sleeps.
    const timer = setInterval(() => this.#review(), REVIEW_MS).unref();
    parts.signal.addEventListener("abort", () => {
      clearInterval(timer);
      this.#watch?.keepAwake.review(false);
      this.#watch?.autoAway.stop();
    });
    this.#review();
  }

  change(name: string, value: string): void {
    this.preferences.set(name, value);
    if (name === "retention-days") this.#sweepAt = 0;
    this.#review();
  }

  /** Tries the tools whose settings are on. */
  async checkDesktop(): Promise<{ cannotKeepAwake?: string; cannotReadIdle?: boolean }> {
    const watch = await this.#loadWatch();
    const [cannotKeepAwake, reportsIdle] = await Promise.all([
      this.#isOn("keep-awake") ? watch?.keepAwake.check() : undefined,
      this.#isOn("auto-away") ? watch?.reportsIdle() : undefined,
    ]);
    return { cannotKeepAwake, cannotReadIdle: reportsIdle === false };
  }

  #isOn(name: "keep-awake" | "auto-away"): boolean {
    return this.preferences.get(name) === "on";
  }

  #review(): void {
    const { log, signal } = this.#parts;
    if (signal.aborted) return;
    this.#reviewDesktop().catch((error) => log.error("Could not follow the desktop", error));
    this.#sweep().catch((error) => log.error("Could not delete old timelines", error));
  }

  async #loadWatch(): Promise<DesktopWatch | undefined> {
    const { desktop } = this.#parts;
    if (this.#watch || !desktop) return this.#watch;
    const { watchDesktop } = await import("./desktop-watch.ts");
    this.#watch ??= watchDesktop(desktop, this.#parts);
    return this.#watch;
  }

  async #reviewDesktop(): Promise<void> {
    const { devices, sessions, inbox, presence, now, signal } = this.#parts;
    const paired = devices.any();
    const live = paired ? sessions.all().filter(({ record }) => !hasEnded(record)) : [];
    const works = live.some(({ busy, record }) => busy && now() - record.updatedAt < STUCK_MS);
    const awake = paired && (works || inbox.pending().length > 0) && this.#isOn("keep-awake");
    const following = live.length > 0 && this.#isOn("auto-away");
    const watch = awake || following || presence.automatic ? await this.#loadWatch() : this.#watch;
    if (signal.aborted) return;
    watch?.keepAwake.review(awake);
    await watch?.autoAway.review(following);
  }

  async #sweep(): Promise<void> {
    const { now, signal } = this.#parts;
    if (this.#sweeping || now() < this.#sweepAt) return;
    this.#sweepAt = now() + DAY_MS;
    this.#sweeping = true;
    const cutoff = (): number => now() - Number(this.preferences.get("retention-days")) * DAY_MS;
    await deleteOld(this.#parts, cutoff, signal).finally(() => {
      this.#sweeping = false;
    });
  }
}
