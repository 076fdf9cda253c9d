// A command that was allowed, whether its call waits for it or not: its clock, its hosts and its port.
import { setTimeout as sleep } from "node:timers/promises";
import { type Running, type Site, ToolError } from "../tool.ts";
import { Hosts } from "./hosts.ts";
import { bareLaunch, type Command } from "./launch.ts";
import { holdPort, isServed } from "./ports.ts";
import { Run } from "./run.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";

const TICK_MS = 250;
const POLL_MS = 100;
const HINTS: [RegExp, string][] = [
  [
    /Read-only file system|EROFS|Device or resource busy/i,
    "In the sandbox only the workspace and $TMPDIR can be written, and not git's settings or hooks. To commit, use git_commit.",
  ],
  [
    /(listen|connect) EPERM|connect EACCES \/|(socket|unix).{0,200}(not permitted|permission denied)/i,
    'The sandbox does not allow that Unix socket. Use a port on localhost, and "node --import tsx" for "tsx".',
  ],
  [
    /EAI_AGAIN|ENETUNREACH|Network is unreachable|failure in name resolution/,
    "The sandbox's only way to the network is the proxy in $HTTPS_PROXY.",
  ],
];

export interface Order extends Command {
  timeoutSeconds?: number;
  port?: number;
}

export interface Report {
  /** Absent while it runs, and if it was stopped. */
  exitCode?: number;
  timedOut: boolean;
  output: string;
}

async function loadPty(): Promise<typeof import("@lydell/node-pty")> {
  try {
    return await import("@lydell/node-pty");
  } catch {
    throw new ToolError(
      "This install has no terminal for its system. Ask the person to install Code Compa again, with optional packages.",
    );
  }
}

export class Job {
  readonly ended: Promise<void>;
  readonly #run: Run;
  readonly #hosts: Hosts;
  readonly #sandbox: Sandbox | undefined;
  readonly #notes: string[] = [];
  #state: "running" | "stopped" | "timed out" | { exitCode: number } = "running";
  #hasEnded = false;

  static async start(site: Site, sandbox: Sandbox | undefined, order: Order, running: Running): Promise<Job> {
    const { spawn } = await loadPty();
    const { port } = order;
    const inside = sandbox?.inside;
    const hosts = new Hosts(order.text, running);
    const releases: (() => string[])[] = [];
    const release = (): string[] => releases.flatMap((each) => each());
    try {
      if (port) {
        const letGo = await holdPort(port, (socket) => (inside ? inside.forward(socket, port) : socket.destroy()));
        // With no loopback of its own the server takes the port itself, and this only showed that it is free.
        if (!inside) letGo();
        releases.push(() => {
          letGo();
          return [];
        });
      }
      const confined = await sandbox?.confine(order, (origin) => hosts.admit(origin));
      if (confined) releases.push(confined.release);
      running.signal.throwIfAborted();
      return new Job(new Run(spawn, confined?.launch ?? bareLaunch(site, order), site), order, {
        hosts,
        sandbox,
        release,
      });
    } catch (error) {
      release();
      throw error;
    }
  }

  private constructor(run: Run, order: Order, parts: { hosts: Hosts; sandbox?: Sandbox; release(): string[] }) {
    this.#run = run;
    this.#hosts = parts.hosts;
    this.#sandbox = parts.sandbox;
    let leftMs = (order.timeoutSeconds ?? Number.POSITIVE_INFINITY) * 1000;
    let tickedAt = performance.now();
    const clock = setInterval(() => {
      const now = performance.now();
      // The time that a person takes over a host is not the command's.
      if (!this.#hosts.isAsking) leftMs -= now - tickedAt;
      tickedAt = now;
      if (leftMs <= 0 && this.#state === "running") void this.stop("timed out");
      if (!order.background) run.endInput();
    }, TICK_MS);
    this.ended = run.ended.then((exitCode) => {
      clearInterval(clock);
      if (this.#state === "running") this.#state = { exitCode };
      this.#notes.push(...parts.release());
      this.#hasEnded = true;
    });
  }

  get isRunning(): boolean {
    return !this.#hasEnded;
  }

  async isServing(port: number): Promise<boolean> {
    return this.#sandbox?.inside?.isServed(port) ?? isServed(port);
  }

  /** Shows the output until the job ends, the time is up, `isDone` says so or the call is cancelled. */
  async follow({ signal, progress }: Running, ms: number, isDone?: () => Promise<boolean>): Promise<void> {
    const { output } = this.#run;
    const deadline = performance.now() + ms;
    let shown = { bytes: 0, at: 0 };
    const isWaiting = (): boolean => !signal.aborted && (performance.now() < deadline || this.#hosts.isAsking);
    while (this.isRunning && isWaiting() && !(await isDone?.())) {
      if (output.bytes !== shown.bytes && performance.now() - shown.at > 2 * TICK_MS) {
        shown = { bytes: output.bytes, at: performance.now() };
        progress(output.text);
      }
      await Promise.race([this.ended, sleep(POLL_MS)]);
    }
    this.#hosts.stopAsking();
  }

  async stop(why: "stopped" | "timed out" = "stopped"): Promise<void> {
    if (this.#state === "running") this.#state = why;
    await this.#run.stop();
    await this.ended;
  }

  /** With the output since the last report. */
  report(): Report {
    const { text } = this.#run.output;
    this.#run.output.clear();
    const exitCode = typeof this.#state === "object" ? this.#state.exitCode : undefined;
    const hints = this.#sandbox && exitCode ? HINTS.flatMap(([sign, hint]) => (sign.test(text) ? hint : [])) : [];
    const notes = [...this.#notes.splice(0), ...this.#hosts.takeNotes(), ...hints].map((note) => `[${note}]`);
    return { exitCode, timedOut: this.#state === "timed out", output: [text, ...notes].filter(Boolean).join("\n") };
  }
}
