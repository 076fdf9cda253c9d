import { equal } from "node:assert/strict";
import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { findHome } from "@compa/local/home";
import { callOnce } from "@compa/local/socket/call";

export const PORT = 8765;
const ENDED_BY_SIGNAL = 128;

interface Ran {
  code: number;
  stdout: string;
  stderr: string;
}

/** The bridge's process, its home and its command line. */
export class Computer {
  readonly home = findHome();
  readonly workspace = join(homedir(), "shop");
  readonly compa: string;
  /** The words before the bridge's program. */
  launcher = [process.execPath];
  #bridge: ChildProcess | undefined;

  constructor(compa: string) {
    this.compa = compa;
    mkdirSync(this.workspace);
    // Without a repository of its own it would belong to the checkout that it lies in.
    execFileSync("git", ["init", "--quiet", this.workspace]);
  }

  get pid(): number {
    return this.#bridge.pid;
  }

  /** Resolves with nothing once it serves, or with its complaint if it has ended. */
  async tryStart(): Promise<string | undefined> {
    const [program, ...words] = [...this.launcher, this.compa, "bridge", "--port", String(PORT)];
    const bridge = spawn(program, words, { stdio: ["ignore", "pipe", "pipe"] });
    this.#bridge = bridge;
    let complaint = "";
    bridge.stderr.on("data", (text) => (complaint += text));
    const ended = once(bridge, "close").then(([code, signal]) => `${complaint.trim()} (${signal ?? `exit ${code}`})`);
    return Promise.race([once(createInterface(bridge.stdout), "line").then(() => undefined), ended]);
  }

  async start(): Promise<void> {
    equal(await this.tryStart(), undefined);
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    const bridge = this.#bridge;
    equal(bridge.exitCode ?? bridge.signalCode, null, "The bridge ended by itself.");
    bridge.kill(signal);
    await once(bridge, "exit");
  }

  run(...args: string[]): Promise<Ran> {
    return new Promise((resolve) => {
      const options = { cwd: this.workspace, maxBuffer: 2 ** 29 };
      execFile(process.execPath, [this.compa, ...args], options, (error, stdout, stderr) =>
        resolve({ code: error ? Number(error.code ?? ENDED_BY_SIGNAL) : 0, stdout, stderr }),
      );
    });
  }

  /** A call of the owner's, in JSON, on a connection that closes with it. */
  call<Output>(method: string, input: object = {}): Promise<Output> {
    return callOnce({ home: this.home, tokenFile: this.home.ownerToken, method, input, timeoutMs: 60_000 });
  }

  residentMegabytes(): number {
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${this.pid}/status`, "utf8"))[1]) / 1000;
  }

  lastErrors(): string[] {
    const lines = existsSync(this.home.log) ? readFileSync(this.home.log, "utf8").split("\n") : [];
    return lines.filter((line) => line.includes('"level":"error"')).slice(-3);
  }
}
