import { type Request, State } from "@compa/proto/request";
import type { Log } from "../log.ts";
import { keepsHolding, keepsScriptWaiting, type Sighting, type Whereabouts } from "./desk.ts";
import type { Inbox } from "./inbox.ts";
import { type Closing, NOBODY_ANSWERED, SENT_TO_DESK } from "./request.ts";

const REVIEW_MS = 200;
/** How long a request may be pending with no asker, as all are just after a restart. */
const RETURN_MS = 10_000;

const ASKER_GONE: Closing = { state: State.WITHDRAWN, reason: "The agent stopped waiting." };

export interface Asker {
  /** Aborts when the asker's call ends. */
  signal: AbortSignal;
  look?(request: Request): Sighting;
  /** What the end of the call means, where the adapter knows better than "stopped waiting". */
  explainExit?(): Closing;
}

interface Hold extends Asker {
  release(request: Request | undefined): void;
}

interface Parts {
  inbox: Inbox;
  log: Log;
  now: () => number;
  whereabouts(): Whereabouts;
}

/** Ties each pending request to the call that waits for it, and closes those that nobody waits for any more. */
export class Holds {
  readonly #parts: Parts;
  readonly #holds = new Map<string, Hold>();
  readonly #startedAt: number;
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#startedAt = parts.now();
    parts.inbox.beforeAnswer = (request) => this.#closeIfOver(request);
    parts.inbox.subscribe((request) => this.#releaseIfSettled(request));
    this.#scheduleReview();
  }

  /** Resolves with the settled request, or with undefined if this asker left or called again. */
  wait(request: Request, { signal, look, explainExit }: Asker): Promise<Request | undefined> {
    if (request.status?.state !== State.PENDING) return Promise.resolve(request);
    return new Promise((resolve) => {
      const leave = (): void => this.#leave(request, hold);
      const release = (settled: Request | undefined): void => {
        // An adapter may use one signal for all the requests of a connection.
        signal.removeEventListener("abort", leave);
        resolve(settled);
      };
      const hold = { signal, look, explainExit, release };
      this.#holds.get(request.id)?.release(undefined);
      this.#holds.set(request.id, hold);
      this.#scheduleReview();
      if (signal.aborted) leave();
      else signal.addEventListener("abort", leave);
    });
  }

  /** Looks at once at the requests of a session in which something has happened. */
  reviewSession(session: string): void {
    for (const request of this.#parts.inbox.pending()) if (request.session === session) this.#review(request);
  }

  #closeIfOver(request: Request): void {
    const sighting = this.#holds.get(request.id)?.look?.(request);
    if (sighting?.kind === "over") this.#parts.inbox.close(request.id, sighting.closing);
  }

  #releaseIfSettled(request: Request): void {
    if (request.status?.state === State.PENDING) return;
    this.#holds.get(request.id)?.release(request);
    this.#holds.delete(request.id);
  }

  /** The calls that end from now on end because of us, so their requests stay pending for the next bridge. */
  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #leave(request: Request, hold: Hold): void {
    hold.release(undefined);
    if (this.#stopped || this.#holds.get(request.id) !== hold) return;
    this.#holds.delete(request.id);
    this.#close(request, () => hold.explainExit?.() ?? ASKER_GONE);
  }

  #scheduleReview(): void {
    if (this.#stopped) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      const pending = this.#parts.inbox.pending();
      for (const request of pending) this.#review(request);
      if (pending.length > 0) this.#scheduleReview();
    }, REVIEW_MS);
  }

  #review(request: Request): void {
    this.#close(request, () => this.#reasonToClose(request));
  }

  #reasonToClose(request: Request): Closing | undefined {
    const now = this.#parts.now();
    if (now >= request.expiresAt) return NOBODY_ANSWERED;
    const hold = this.#holds.get(request.id);
    if (!hold) return now - this.#startedAt >= RETURN_MS ? ASKER_GONE : undefined;
    const sighting = hold.look?.(request);
    if (sighting?.kind === "over") return sighting.closing;
    if (sighting?.kind === "no-desk") {
      return keepsScriptWaiting(request.createdAt, this.#parts.whereabouts(), now) ? undefined : NOBODY_ANSWERED;
    }
    if (sighting?.kind !== "hiding-prompt") return undefined;
    const holding = keepsHolding(request.createdAt, sighting.lastInputAt, this.#parts.whereabouts(), now);
    return holding ? undefined : SENT_TO_DESK;
  }

  /** A failure leaves the request pending, so the next review tries again. */
  #close(request: Request, decide: () => Closing | undefined): void {
    try {
      const closing = decide();
      if (closing) this.#parts.inbox.close(request.id, closing);
    } catch (error) {
      this.#parts.log.error("Could not close a request", error);
    }
  }
}
