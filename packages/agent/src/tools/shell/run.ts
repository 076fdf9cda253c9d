// One command on a pseudo-terminal, from its start until the last of its processes has ended.
import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readSync, writeSync } from "node:fs";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { PLATFORM } from "@compa/local/platform";
import { keepPrivate } from "@compa/local/processes/descriptors";
import { type Family, membersOf, newMark, signalAll, startWatchdog, sweep } from "@compa/local/processes/family";
import { MARK_VARIABLE } from "@compa/local/processes/mark";
import { closeConsole } from "@compa/local/processes/windows";
import type { IPty, spawn } from "@lydell/node-pty";
import type { Site } from "../tool.ts";
import type { Launch } from "./launch.ts";
import { Output } from "./output.ts";

const SIZE = { cols: 200, rows: 50 };
/** For a server to let go of its files and ports. */
const GRACE_MS = 1000;
const END_OF_INPUT = "\x04";
/** More than a terminal holds, so that a process which was left writing cannot keep us reading. */
const LAST_READS = 64;
const SIGNALLED = 128;

export class Run {
  readonly output = new Output();
  /** Resolves with the exit code, once all that the command started has ended too. */
  readonly ended: Promise<number>;
  readonly #pty: IPty;
  readonly #descriptor: number;
  readonly #family: Family;
  readonly #supervises: boolean;
  #socket: Socket | undefined;
  #hasExited = false;

  constructor(
    spawnPty: typeof spawn,
    { program, args, env, supervises = false }: Launch,
    { workspace, sweeper }: Site,
  ) {
    // The bridge looks for its mark as a prefix, so it too finds what carries this one.
    const mark = env[MARK_VARIABLE] ? `${env[MARK_VARIABLE]}.${randomUUID()}` : newMark();
    const options = { ...SIZE, name: "dumb", cwd: workspace, env: { ...env, [MARK_VARIABLE]: mark } };
    const pty = spawnPty(program, args, PLATFORM.posix ? { ...options, encoding: null } : options);
    this.#pty = pty;
    this.#supervises = supervises;
    this.#descriptor = Reflect.get(pty, "fd");
    this.#family = { mark, root: pty.pid };
    pty.onData((chunk: string | Buffer) => this.output.add(typeof chunk === "string" ? Buffer.from(chunk) : chunk));
    let watchdog: ChildProcess | undefined;
    if (PLATFORM.posix) {
      this.#readToTheEnd();
      watchdog = sweeper ? startWatchdog(sweeper, this.#family, this.#descriptor) : undefined;
    }
    this.ended = new Promise<number>((resolve) => {
      pty.onExit(({ exitCode, signal }) => resolve(signal ? SIGNALLED + signal : exitCode));
    }).then(async (code) => {
      this.#hasExited = true;
      if (PLATFORM.posix) await sweep(this.#family);
      else closeConsole(pty);
      watchdog?.kill("SIGKILL");
      return code;
    });
  }

  /** Ends a prompt that reads the terminal itself, as Ctrl-D would. */
  endInput(): void {
    try {
      if (this.#socket && !this.#socket.destroyed) writeSync(this.#descriptor, END_OF_INPUT);
    } catch {
      // It is full, or about to close.
    }
  }

  async stop(): Promise<void> {
    if (!this.#hasExited) {
      const seen = await membersOf(this.#family);
      const commands = seen.filter(({ pid }) => !this.#supervises || pid !== this.#pty.pid);
      signalAll(commands.length > 0 ? commands : seen, "SIGTERM");
      if (seen.length > 0) await Promise.race([this.ended, sleep(GRACE_MS, undefined, { ref: false })]);
      await sweep({ ...this.#family, seen, root: this.#hasExited ? undefined : this.#pty.pid });
    }
    await this.ended;
  }

  /** Node takes a short read after a hang-up for the end, which would lose the last lines of a quick, long output. */
  #readToTheEnd(): void {
    const socket: Socket = Reflect.get(this.#pty, "_socket");
    const destroy = socket.destroy.bind(socket);
    const release = keepPrivate(this.#descriptor);
    this.#socket = socket;
    socket.destroy = (error) => {
      if (socket.destroyed) return socket;
      const chunk = Buffer.allocUnsafe(4096);
      try {
        for (let reads = 0; reads < LAST_READS; reads++) {
          this.output.add(chunk.subarray(0, readSync(this.#descriptor, chunk)));
        }
      } catch {
        // That was all.
      }
      release();
      return destroy(error);
    };
  }
}
