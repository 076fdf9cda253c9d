// One session's commands: its sandbox, and the jobs that are still there.
import { type Running, type Site, ToolError } from "../tool.ts";
import { Job, type Order, type Report } from "./job.ts";
import { openSandbox, type Sandbox } from "./sandbox/sandbox.ts";
import { NoSandbox } from "./sandbox/walls.ts";

const MAX_JOBS = 8;
/** Those that ended unread are kept up to this many in all. */
const MAX_KEPT = 32;
/** Long enough for a mistyped command to fail. */
const FIRST_OUTPUT_MS = 1000;
const SERVER_START_MS = 30_000;

export interface Result extends Report {
  /** Present while it runs in the background. */
  job?: string;
  /** The forwarded port, and whether anything listens on it yet. */
  server?: { port: number; isUp: boolean };
}

export class Commands {
  readonly #site: Site;
  readonly #allowedHosts: string[];
  readonly #started = new Set<Promise<Job>>();
  readonly #jobs = new Map<string, { job: Job; port?: number }>();
  #sandbox: Promise<Sandbox | NoSandbox> | undefined;
  #lastId = 0;
  #isClosed = false;

  constructor(site: Site, allowedHosts: string[]) {
    this.#site = site;
    this.#allowedHosts = allowedHosts;
  }

  /** A failure is not kept, so that installing what was missing takes effect at the next command. */
  async sandbox(): Promise<Sandbox | NoSandbox> {
    this.#requireOpen();
    this.#sandbox ??= openSandbox(this.#site, this.#allowedHosts).catch((error: unknown) => {
      this.#sandbox = undefined;
      if (error instanceof NoSandbox) return error;
      throw error;
    });
    return this.#sandbox;
  }

  async run(sandbox: Sandbox | NoSandbox, order: Order, running: Running): Promise<Result> {
    const { background, port } = order;
    this.#requireOpen();
    if (background) this.#makeRoom();
    const starting = Job.start(this.#site, sandbox instanceof NoSandbox ? undefined : sandbox, order, running);
    this.#started.add(starting);
    void starting.then(({ ended }) => ended, Boolean).then(() => this.#started.delete(starting));
    const job = await starting;
    if (port) await job.follow(running, SERVER_START_MS, () => job.isServing(port));
    else await job.follow(running, background ? FIRST_OUTPUT_MS : Number.POSITIVE_INFINITY);
    if (running.signal.aborted) await job.stop();
    running.signal.throwIfAborted();
    if (!job.isRunning) return job.report();
    const id = String(++this.#lastId);
    this.#jobs.set(id, { job, port });
    return this.#result(id);
  }

  async output(id: string, waitMs: number, running: Running): Promise<Result> {
    await this.#find(id).job.follow(running, waitMs);
    running.signal.throwIfAborted();
    return this.#result(id);
  }

  async stop(id: string): Promise<Result> {
    await this.#find(id).job.stop();
    return this.#result(id);
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    await Promise.allSettled([...this.#started].map(async (starting) => (await starting).stop()));
    const sandbox = await this.#sandbox?.catch(() => undefined);
    if (!(sandbox instanceof NoSandbox)) await sandbox?.close();
  }

  async #result(id: string): Promise<Result> {
    const { job, port } = this.#find(id);
    const server = port ? { port, isUp: await job.isServing(port) } : undefined;
    return job.isRunning ? { ...job.report(), job: id, server } : job.report();
  }

  #find(id: string): { job: Job; port?: number } {
    const found = this.#jobs.get(id);
    if (found) return found;
    const known = this.#jobs.size > 0 ? `The jobs are ${[...this.#jobs.keys()].join(", ")}.` : "Start one with shell.";
    throw new ToolError(`There is no such job; jobs end with the agent's process. ${known}`);
  }

  #makeRoom(): void {
    const live = [...this.#jobs].flatMap(([id, { job }]) => (job.isRunning ? id : []));
    if (live.length >= MAX_JOBS)
      throw new ToolError(`Jobs ${live.join(", ")} are running. Stop one with job_stop first.`);
    for (const id of this.#jobs.keys()) if (this.#jobs.size >= MAX_KEPT && !live.includes(id)) this.#jobs.delete(id);
  }

  #requireOpen(): void {
    if (this.#isClosed) throw new ToolError("This session has ended.");
  }
}
