import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { type Action, type Rating, rate } from "@compa/risk";
import { factsFor } from "@compa/risk/node";

/** Up to this length, a rating takes less time than starting a thread. */
const INLINE_LENGTH = 16 * 1024;
/** A hook gives up after 3 s, and then nothing would hold the action. */
const DEADLINE_MS = 2000;

const UNFINISHED: Rating = {
  level: "critical",
  reasons: [{ level: "critical", text: "Is too large to check in time. Read all of it before you allow it" }],
  commands: [],
  complete: false,
};

export interface RatingJob {
  action: Action;
  workspace: string;
  compaHome: string;
}

function parsedLength(action: Action): number {
  if (action.kind === "shell") return action.command.length;
  return action.kind === "tool" ? action.input.length : 0;
}

/** Rates actions without ever keeping the bridge from its other work. */
export class Rater {
  readonly facts: ReturnType<typeof factsFor>;
  readonly #compaHome: string;
  readonly #workerFile: string;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(compaHome: string, workerFile: string) {
    this.facts = factsFor(compaHome);
    this.#compaHome = compaHome;
    this.#workerFile = workerFile;
  }

  rate(action: Action, workspace: string): Rating | Promise<Rating> {
    if (parsedLength(action) <= INLINE_LENGTH) return rate(action, workspace, this.facts);
    const deadline = AbortSignal.timeout(DEADLINE_MS);
    const job = { action, workspace, compaHome: this.#compaHome };
    const rating = this.#queue.then(() => this.#inThread(job, deadline)).catch(() => UNFINISHED);
    this.#queue = rating;
    return rating;
  }

  async #inThread(workerData: RatingJob, signal: AbortSignal): Promise<Rating> {
    signal.throwIfAborted();
    const worker = new Worker(this.#workerFile, { workerData });
    const [rating] = await once(worker, "message", { signal }).finally(() => void worker.terminate());
    return rating;
  }
}
