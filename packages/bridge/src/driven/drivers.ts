import type { Session } from "../sessions/session.ts";
import { Driver, type DriverParts } from "./driver.ts";

const MAX_RUNNING = 24;
const REVIEW_MS = 1000;
const IDLE_MS = 15 * 60_000;
/** For an agent that cannot resume, whose end is the session's. */
const LAST_IDLE_MS = 24 * 3600_000;

/** A driver for each driven session. Ends the agents that have long been idle. */
export class Drivers {
  readonly #parts: DriverParts;
  readonly #drivers = new Map<Session, Driver>();
  readonly #isListed: (session: Session) => boolean;
  readonly #timer = setInterval(() => this.#review(), REVIEW_MS).unref();

  constructor(parts: Omit<DriverParts, "makeRoom">, isListed: (session: Session) => boolean) {
    this.#parts = { ...parts, makeRoom: () => this.#makeRoom() };
    this.#isListed = isListed;
  }

  of(session: Session): Driver {
    const driver = this.#drivers.get(session) ?? new Driver(session, this.#parts);
    this.#drivers.set(session, driver);
    return driver;
  }

  /** The bridge is stopping. The next one records what was cut short, as it does after a crash. */
  stop(): Promise<unknown> {
    clearInterval(this.#timer);
    return Promise.all([...this.#drivers.values()].map((driver) => driver.end()));
  }

  #makeRoom(): void {
    const running = [...this.#drivers.values()].filter((driver) => driver.running);
    if (running.length <= MAX_RUNNING) return;
    const idle = running.filter(({ idleSince, session }) => idleSince && !session.record.driven?.forgets);
    const [longest] = idle.sort((a, b) => (a.idleSince ?? 0) - (b.idleSince ?? 0));
    if (!longest) throw new Error(`${MAX_RUNNING} agents are already running. Stop one, and send the message again.`);
    longest.rest();
  }

  #review(): void {
    for (const [session, driver] of this.#drivers) {
      const idleMs = this.#parts.now() - (driver.idleSince ?? Number.POSITIVE_INFINITY);
      if (idleMs > (session.record.driven?.forgets ? LAST_IDLE_MS : IDLE_MS)) driver.rest();
      if (!driver.running && !this.#isListed(session)) this.#drivers.delete(session);
    }
  }
}
