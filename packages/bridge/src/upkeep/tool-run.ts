import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { PLATFORM } from "@compa/local/platform";
import type { Desktop, Tool } from "./desktop-tools.ts";

const OUTPUT_KEPT = 256 * 1024;
const COMPLAINT_LENGTH = 200;
/** PowerShell can take this long to start and compile on a busy machine. */
const PATIENCE_MS = 20_000;

/** One run of a system's tool. Its input is a pipe from us, so it sees the end of that however the bridge dies. */
export class ToolRun {
  /** Resolves with its complaint, or with "" if it succeeded. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcessWithoutNullStreams;
  #output = "";
  #onLine: (() => void) | undefined;

  constructor({ name, command: [program, ...args] }: Tool, { env }: Desktop) {
    // With a session of its own it has no terminal on which to ask for a password. On Windows it would get a window.
    const child = spawn(program, args, { env, detached: PLATFORM.posix, windowsHide: true });
    this.#child = child;
    let complaint = "";
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      complaint = (complaint + text).slice(0, COMPLAINT_LENGTH);
    });
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      this.#output = (this.#output + text).slice(0, OUTPUT_KEPT);
      if (text.includes("\n")) this.#onLine?.();
    });
    this.ended = new Promise((resolve) => {
      child.on("error", () => resolve(`${name}: ${program} cannot be run`));
      child.on("close", (code) => resolve(code === 0 ? "" : `${name}: ${complaint.trim().split("\n")[0] || "failed"}`));
    });
  }

  /** Gives it a line, and resolves with the line that it prints for that. */
  async ask(): Promise<string> {
    this.#output = "";
    const printed = new Promise<void>((resolve) => {
      this.#onLine = resolve;
    });
    this.#child.stdin.write("\n");
    await this.#patiently(Promise.race([printed, this.ended]));
    return this.#output;
  }

  /** Ends its input, and resolves with what it printed once it has ended. */
  async finish(): Promise<string> {
    this.#child.stdin.end();
    await this.#patiently(this.ended);
    return this.#output;
  }

  async #patiently(work: Promise<unknown>): Promise<void> {
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), PATIENCE_MS).unref();
    await work;
    clearTimeout(timer);
  }
}
