import type { ChildProcess } from "node:child_process";
import { uptime } from "node:os";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { PLATFORM } from "@compa/local/platform";
import { pipesAlone } from "@compa/local/processes/descriptors";
import { type Family, membersOf, newMark, signalAll, startWatchdog, sweep } from "@compa/local/processes/family";
import { MARK_VARIABLE } from "@compa/local/processes/mark";
import { maskSecrets } from "@compa/risk/mask";
import crossSpawn from "cross-spawn";

const GRACE_MS = 2000;
const MAX_SPAWN_SECONDS = 10;
const COMPLAINT_LENGTH = 600;
/** After an exit, how long a process that was left behind may keep us from the end of the output. */
const DRAIN_MS = 200;

export interface Launch {
  program: string;
  args: string[];
  /** `program` is the owner's own command line. */
  shell?: boolean;
  env: NodeJS.ProcessEnv;
  cwd: string;
}

/** What a program wrote, without the secrets that it was given or any that can be told by their shape. */
export function withoutSecrets(text: string, env: NodeJS.ProcessEnv): string {
  const given = Object.entries(env).flatMap(([name, value = ""]) =>
    /(?:KEY|TOKEN|SECRET|PASSWORD)$/i.test(name) && value.length >= 8 ? value : [],
  );
  return maskSecrets(given.reduce((hidden, value) => hidden.replaceAll(value, "[hidden]"), text));
}

/** A program of someone else's, which leaves no process behind when it ends, or when the bridge does. */
export class Child {
  readonly mark = newMark();
  readonly input: Writable;
  readonly output: Readable;
  readonly errors: Readable;
  /** Resolves when the program itself has ended, with its exit code, or else how it ended. */
  readonly exited: Promise<number | string>;
  readonly #process: ChildProcess;
  readonly #watchdog: ChildProcess | undefined;
  readonly #startedAt = uptime();
  readonly #env: NodeJS.ProcessEnv;
  #complaint = "";
  #ending: Promise<void> | undefined;

  constructor({ program, args, shell, env, cwd }: Launch, sweeper: string) {
    const detached = PLATFORM.posix;
    const marked = { ...env, PWD: cwd, [MARK_VARIABLE]: this.mark };
    // npm installs programs on Windows as batch files, which Node will not start by itself.
    const child = crossSpawn(program, args, {
      env: marked,
      cwd,
      shell,
      detached,
      stdio: pipesAlone(),
      windowsHide: true,
    });
    this.exited = new Promise((resolve) => {
      child.on("error", (error) => resolve(error.message));
      child.on("close", (code, signal) => resolve(code ?? String(signal)));
      child.on("exit", (code, signal) => setTimeout(resolve, DRAIN_MS, code ?? String(signal)));
    });
    if (!child.stdin || !child.stdout || !child.stderr) throw new Error("Too many files are open. Stop some sessions.");
    this.#process = child;
    this.#env = env;
    this.input = child.stdin.on("error", () => {});
    this.output = child.stdout;
    this.errors = child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#complaint = (this.#complaint + text).slice(-4 * COMPLAINT_LENGTH);
    });
    if (detached && child.pid) this.#watchdog = startWatchdog(sweeper, this.#family, child.stdin);
  }

  /** The end of what it wrote to stderr. */
  get complaint(): string {
    return withoutSecrets(this.#complaint, this.#env).trim().slice(-COMPLAINT_LENGTH);
  }

  /** Resolves when it and all that it started have ended. A call with `force` also hurries an earlier one. */
  async end(force = false): Promise<void> {
    const hurried = force && this.#ending && sweep(this.#family);
    this.#ending ??= this.#end(force);
    await Promise.all([this.#ending, hurried]);
  }

  /** Kills what it has started since a time of `os.uptime()`. */
  async killSince(time: number): Promise<void> {
    const members = await membersOf(this.#family);
    const root = members.find(({ pid }) => pid === this.#process.pid);
    if (!root) return;
    // Some containers have an uptime of their own, while their processes go by the host's.
    const skew = root.startedAt - this.#startedAt;
    const since = Math.abs(skew) > MAX_SPAWN_SECONDS ? time + skew : time;
    signalAll(
      members.filter((member) => member !== root && member.startedAt >= since),
      "SIGKILL",
    );
  }

  get #family(): Family {
    const { pid, exitCode, signalCode } = this.#process;
    // A group keeps its id taken. Windows has none, and soon gives an ended program's id to a stranger.
    return { mark: this.mark, root: PLATFORM.posix || (exitCode ?? signalCode) === null ? pid : undefined };
  }

  async #end(force: boolean): Promise<void> {
    const seen = await membersOf(this.#family);
    if (!force) {
      this.input.end();
      signalAll(seen, "SIGTERM");
      await Promise.race([this.exited, sleep(GRACE_MS, undefined, { ref: false })]);
    }
    await sweep({ ...this.#family, seen });
    this.#watchdog?.kill("SIGKILL");
    for (const stream of [this.input, this.output, this.errors]) stream.destroy();
  }
}
