import type { ChildProcess } from "node:child_process";
import { existsSync, writeSync } from "node:fs";
import { userInfo } from "node:os";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MAX_WAITING_INPUT } from "@compa/local/contracts/emulation";
import { PLATFORM } from "@compa/local/platform";
import { closingTerminals, keepPrivate } from "@compa/local/processes/descriptors";
import { type Family, membersOf, newMark, signalAll, startWatchdog, sweep } from "@compa/local/processes/family";
import { MARK_VARIABLE } from "@compa/local/processes/mark";
import { closeConsole, POWERSHELL } from "@compa/local/processes/windows";
import type { IPty, spawn } from "@lydell/node-pty";
import type { Size } from "./screen.ts";

const RETRY_MS = 10;
/** For a shell to save its history, and an editor its swap file. */
const GRACE_MS = 300;
const INTERRUPT = "\x03";
/** These describe the terminal that the bridge was started in. */
const STALE = /^(TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|TERMCAP|COLUMNS|LINES|TERM_PROGRAM.*|TERM_SESSION_ID)$/;

function loginShell(): string {
  if (!PLATFORM.posix) return POWERSHELL;
  const named = process.env.SHELL || userInfo().shell;
  return named && existsSync(named) ? named : "/bin/sh";
}

function environment(mark: string): NodeJS.ProcessEnv {
  const kept = Object.fromEntries(Object.entries(process.env).filter(([name]) => !STALE.test(name)));
  return { LANG: PLATFORM.locale, ...kept, COLORTERM: "truecolor", [MARK_VARIABLE]: mark };
}

/** The person's shell on a pseudo-terminal. */
export class Shell {
  readonly name: string;
  readonly output: Pick<IPty, "onData" | "onExit" | "pause" | "resume">;
  readonly #pty: IPty;
  readonly #descriptor: number;
  readonly #family: Family;
  readonly #watchdog: ChildProcess | undefined;
  #waiting = Buffer.alloc(0);
  #retry: NodeJS.Timeout | undefined;
  #ending: Promise<void> | undefined;

  constructor(spawnPty: typeof spawn, folder: string, { columns, rows }: Size, sweeper: string) {
    const program = loginShell();
    const mark = newMark();
    const options = { name: "xterm-256color", cwd: folder, env: environment(mark), cols: columns, rows };
    // A login shell, since a bridge that runs as a service has not read the person's profile.
    const pty = spawnPty(...closingTerminals(program, PLATFORM.posix ? ["-l"] : []), options);
    this.name = basename(program, ".exe");
    this.output = this.#pty = pty;
    this.#descriptor = Reflect.get(pty, "fd");
    this.#family = { mark, root: pty.pid };
    if (!PLATFORM.posix) return;
    pty.onExit(keepPrivate(this.#descriptor));
    this.#watchdog = startWatchdog(sweeper, this.#family, this.#descriptor);
  }

  /** Returns false, and takes none of it, if too much waits to be read already. */
  write(text: string): boolean {
    if (text === INTERRUPT) this.#waiting = Buffer.alloc(0);
    if (this.#waiting.length + Buffer.byteLength(text) > MAX_WAITING_INPUT) return false;
    this.#waiting = Buffer.concat([this.#waiting, Buffer.from(text)]);
    this.#feed();
    return true;
  }

  resize({ columns, rows }: Size): void {
    if (this.#isOpen()) this.#pty.resize(columns, rows);
  }

  /** Resolves when the shell, and all that it started, have ended. */
  end(): Promise<void> {
    this.#ending ??= this.#end();
    return this.#ending;
  }

  async #end(): Promise<void> {
    const seen = await membersOf(this.#family);
    signalAll(seen, "SIGHUP");
    if (seen.length > 0) await sleep(GRACE_MS);
    if (!PLATFORM.posix) closeConsole(this.#pty);
    else await sweep({ ...this.#family, seen });
    this.#watchdog?.kill("SIGKILL");
  }

  /** Once node-pty has closed its socket, the descriptor's number may be another file's. */
  #isOpen(): boolean {
    const socket: { destroyed: boolean } = Reflect.get(this.#pty, "_socket");
    return !this.#ending && !socket.destroyed;
  }

  #feed(): void {
    clearTimeout(this.#retry);
    if (this.#waiting.length === 0 || !this.#isOpen()) return;
    this.#waiting = this.#waiting.subarray(this.#offer(this.#waiting));
    if (this.#waiting.length > 0) this.#retry = setTimeout(() => this.#feed(), RETRY_MS);
  }

  /** Returns how much was taken. On Unix node-pty's own `write` stops the whole process until the program reads. */
  #offer(bytes: Buffer): number {
    if (!PLATFORM.posix) {
      this.#pty.write(bytes.toString());
      return bytes.length;
    }
    try {
      return writeSync(this.#descriptor, bytes);
    } catch {
      // It is full, or about to close.
      return 0;
    }
  }
}
