import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { PLATFORM } from "@compa/local/platform";
import crossSpawn from "cross-spawn";
import { FATAL_SIGNALS, sendable } from "../signals.ts";

/** After the agent's exit, how long its output may be silent before we stop waiting for its end. */
const QUIET_MS = 100;

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface AgentProcess {
  input: Writable;
  output: Readable;
  /** Resolves once it has exited and all that it wrote has been read. */
  ended: Promise<Exit>;
}

/**
 * SIGKILL cannot be passed on, so a shell waits for our end of a pipe to close and then does it for us. On Windows,
 * Node's children end with it anyway.
 */
function killWithUs(child: ChildProcess): void {
  if (!PLATFORM.posix) return;
  const script = 'trap "" INT TERM HUP; read -r _; kill -9 "$0"';
  const guard = spawn("/bin/sh", ["-c", script, String(child.pid)], { stdio: ["pipe", "ignore", "ignore"] });
  guard.on("error", () => {});
  child.on("exit", () => guard.kill("SIGKILL"));
}

/** A process that the agent left behind may hold the pipe open for ever. */
async function drained(output: Readable): Promise<void> {
  const closed = new Promise((resolve) => output.on("close", resolve));
  let active = true;
  output.on("data", () => (active = true)).on("resume", () => (active = true));
  while (!output.destroyed && (active || output.isPaused())) {
    active = false;
    await Promise.race([closed, sleep(QUIET_MS)]);
    // A timer can fire before the poll for input that is already there.
    await new Promise(setImmediate);
  }
}

/** Starts the agent with our stderr and our signals. */
export async function startAgent(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<AgentProcess> {
  // npm installs agents on Windows as batch files, which Node will not start by itself.
  const child = crossSpawn(program, args, { env, stdio: ["pipe", "pipe", "inherit"], windowsHide: true });
  const failure = await once(child, "spawn").then(
    () => "",
    (error: NodeJS.ErrnoException) => (error.code === "ENOENT" ? "there is no such program" : error.message),
  );
  const { stdin: input, stdout: output } = child;
  if (failure || !input || !output) {
    throw new Error(`Cannot start "${program}": ${failure}. Install the agent, or give its full path.`);
  }
  killWithUs(child);
  const forward = (signal: NodeJS.Signals): boolean => child.kill(sendable(signal));
  for (const signal of FATAL_SIGNALS) process.on(signal, forward);
  const ended = once(child, "exit").then(async ([code, signal]): Promise<Exit> => {
    for (const name of FATAL_SIGNALS) process.off(name, forward);
    await drained(output);
    return { code, signal };
  });
  return { input, output, ended };
}

/** Ends this process as the agent ended. */
export function exitLike({ code, signal }: Exit): never {
  // Node would take SIGUSR1 as a call for its debugger.
  if (signal && signal !== "SIGUSR1") process.kill(process.pid, signal);
  process.exit(signal ? 128 + constants.signals[signal] : code);
}
