// A network namespace that all of a session's commands share, so that one can reach the server of another. Its only
// way out is the proxy, and its only ways in are the forwarded ports.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt } from "@compa/risk/disk";

/** Above the range that the kernel hands out, and no server's default. */
export const PROXY_PORT = 61080;
const MAX_RELAYS = 256;
const POLL_MS = 5;
const START_MS = 20_000;

export interface Programs {
  bash: string;
  bwrap: string;
  nsenter: string;
  socat: string;
}

export class Namespace {
  readonly #programs: Programs;
  readonly #holder: ChildProcess;
  readonly #closed: Promise<unknown>;
  readonly #relays = new Set<ChildProcess>();
  #pid = "";
  #complaint = "";
  #isOpen = true;

  /** The process that keeps it is outside the commands' sandbox, where they can neither see nor signal it. */
  constructor(programs: Programs, proxySocket: { folder: string; name: string }) {
    const { bash, bwrap, socat } = programs;
    const toProxy = [`TCP4-LISTEN:${PROXY_PORT},bind=127.0.0.1,fork,backlog=512`, `UNIX-CONNECT:${proxySocket.name}`];
    const namespaces = ["--unshare-user", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"];
    const args = [...namespaces, bash, "--norc", "-c", 'echo $$; exec "$@" >/dev/null 2>&1', "-", socat, ...toProxy];
    const holder = spawn(bwrap, args, {
      cwd: proxySocket.folder,
      env: {},
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    holder.stdout.on("data", (text: Buffer) => {
      this.#pid = text.toString().trim();
    });
    holder.stderr.on("data", (text: Buffer) => {
      this.#complaint += text.toString();
    });
    this.#programs = programs;
    this.#holder = holder;
    this.#closed = once(holder, "close")
      .catch((error: Error) => {
        this.#complaint = error.message;
      })
      .finally(() => {
        this.#isOpen = false;
      });
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** The words that run a program in it. */
  get entry(): string[] {
    return [this.#programs.nsenter, "--preserve-credentials", "--user", "--net", "--target", this.#pid, "--"];
  }

  /** Throws what bubblewrap said, if it could not be made. */
  async ready(): Promise<void> {
    const deadline = performance.now() + START_MS;
    while (!this.addressOf(PROXY_PORT)) {
      if (!this.#isOpen || performance.now() > deadline) throw new Error(this.#complaint || "socat did not start");
      await sleep(POLL_MS);
    }
  }

  /** socat's name for what listens on a port in it. */
  addressOf(port: number): string | undefined {
    if (!this.#pid || !this.#isOpen) return undefined;
    const listening = new RegExp(`:${port.toString(16).toUpperCase().padStart(4, "0")} 0+:0000 0A `);
    const isIn = (table: string): boolean =>
      listening.test(attempt(() => readFileSync(`/proc/${this.#pid}/net/${table}`, "latin1")) ?? "");
    if (isIn("tcp")) return `TCP4:127.0.0.1:${port}`;
    return isIn("tcp6") ? `TCP6:[::1]:${port}` : undefined;
  }

  /** Hands a connection from outside to the server on that port. No byte of it passes through this process. */
  forward(socket: Socket, port: number): void {
    const address = this.addressOf(port);
    if (address && this.#relays.size < MAX_RELAYS) {
      const args = [...this.entry.slice(1), this.#programs.socat, "-t", "5", "FD:0,shut-down", address];
      const relay = spawn(this.#programs.nsenter, args, { cwd: "/", env: {}, stdio: [socket, "ignore", "ignore"] });
      const forget = (): boolean => this.#relays.delete(relay);
      this.#relays.add(relay.on("exit", forget).on("error", forget));
    }
    socket.destroy();
  }

  async close(): Promise<void> {
    for (const child of [this.#holder, ...this.#relays]) child.kill("SIGKILL");
    await this.#closed;
  }
}
