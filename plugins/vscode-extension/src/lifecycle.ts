// Starts, heals and stops the one bridge. Windows agree through small files, since each is a process of its own.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findBridge, startBridge, stopBridge } from "@compa/cli/bridge-control";
import type { Context } from "@compa/cli/context";
import { newestCopy } from "@compa/cli/copies";
import { pointLauncher } from "@compa/cli/launcher";
import { readSessions } from "@compa/cli/session-lookup";
import { ownerClient } from "@compa/client/node";
import { PLATFORM } from "@compa/local/platform";
import { isRunning } from "@compa/local/processes/running";
import { AgentProcess, type Session, SessionState } from "@compa/proto/session";
import { removeCopiesBefore } from "./program-copy.ts";

const RESTART_AFTER_MS = 1000;
/** A restarted bridge that has run this long gets a restart of its own. */
const PROVEN_MS = 10 * 60_000;
const OTHER_WINDOW_MS = 50_000;
const POLL_MS = 100;

function read(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8") : "";
}

function isLive({ state, driven }: Session): boolean {
  return state !== SessionState.GONE && driven?.process !== AgentProcess.ENDED;
}

export class Lifecycle {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
    mkdirSync(context.home.editorWindows, { recursive: true, mode: 0o700 });
    writeFileSync(this.#file(`window-${process.pid}`), "");
  }

  /** Another window may since have brought a newer copy, and removed the one that this window began with. */
  get context(): Context {
    return { ...this.#context, installation: newestCopy(this.#context) };
  }

  /** Reuses the running bridge, or starts one. */
  async open(): Promise<void> {
    const running = await findBridge(this.context);
    if (!running) await this.#start();
    // An update of the editor may have moved its Node.
    else if (running.version === this.context.installation.version) await pointLauncher(this.context);
  }

  async restart(): Promise<void> {
    await stopBridge(this.context);
    await this.#start();
  }

  /** For when the link to the bridge `pid` has ended. Throws if it crashed and no bridge took its place. */
  async recover(pid: number): Promise<void> {
    await sleep(RESTART_AFTER_MS);
    const stopped = (): boolean => read(this.context.home.stopped) === String(pid);
    // Still running, it is either on its way out or well, and only the link broke.
    if (isRunning(pid) || stopped() || (await findBridge(this.context))) return;
    const claim = this.#file(`crash-${pid}`);
    try {
      writeFileSync(claim, "", { flag: "wx" });
    } catch {
      return this.#awaitOtherWindow(claim);
    }
    try {
      const healed = this.#file("healed");
      const [healedPid, at] = read(healed).split(" ").map(Number);
      if (healedPid === pid && Date.now() - (at ?? 0) < PROVEN_MS) {
        throw new Error("The bridge crashed again after a restart. Pending requests are kept.");
      }
      writeFileSync(healed, `${await this.#start(claim)} ${Date.now()}`);
    } catch (error) {
      writeFileSync(claim, error instanceof Error ? error.message : String(error));
      throw error;
    }
  }

  /** Stops a bridge that an editor started, unless another window, a session or a request needs it. */
  async close(): Promise<void> {
    rmSync(this.#file(`window-${process.pid}`), { force: true });
    if (this.#named("window-").some((name) => isRunning(Number(name.split("-")[1])))) return;
    const bridge = await findBridge(this.context);
    if (!bridge || String(bridge.pid) !== read(this.#file("started")) || bridge.pending > 0) return;
    if ((await readSessions(ownerClient(this.context.home))).some(isLive)) return;
    // On Windows a signal gives a process no time to close anything.
    if (!PLATFORM.posix) await stopBridge(this.context);
    else process.kill(bridge.pid, "SIGTERM");
  }

  async #awaitOtherWindow(claim: string): Promise<void> {
    for (const deadline = Date.now() + OTHER_WINDOW_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      if (await findBridge(this.context)) return;
      if (read(claim)) break;
    }
    throw new Error(read(claim) || "The bridge crashed, and did not come back.");
  }

  async #start(claim?: string): Promise<number> {
    const { pid, version, spawned } = await startBridge(this.context);
    if (!spawned) return pid;
    writeFileSync(this.#file("started"), String(pid));
    const closed = this.#named("window-").filter((name) => !isRunning(Number(name.split("-")[1])));
    for (const file of [...closed, ...this.#named("crash-")].map((name) => this.#file(name))) {
      if (file !== claim) rmSync(file, { force: true });
    }
    void removeCopiesBefore(version, this.context.home);
    return pid;
  }

  #file(name: string): string {
    return join(this.#context.home.editorWindows, name);
  }

  #named(prefix: string): string[] {
    return readdirSync(this.context.home.editorWindows).filter((name) => name.startsWith(prefix));
  }
}
