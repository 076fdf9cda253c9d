// Finds and ends all that descends from an agent or a shell. A child may leave its parent and its process group, so each also
// carries a mark in its environment.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { uptime } from "node:os";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { PLATFORM } from "../platform.ts";
import { withoutTerminals } from "./descriptors.ts";
import { MARK_VARIABLE } from "./mark.ts";
import { OWN_NODE_ENV } from "./own-node.ts";
import { statFields } from "./running.ts";
import { TASKKILL } from "./windows.ts";

const TICKS_PER_SECOND = 100;
const SWEEPS = 100;
const SWEEP_MS = 20;

export interface Process {
  pid: number;
  parent: number;
  group: number;
  /** On Linux. A shell gives each job a group of its own, but they all stay in its session. */
  session?: number;
  /** In seconds since the computer started. */
  startedAt: number;
  /** Where `ps` gave it: the command line, and then the environment. */
  listing?: string;
}

function output(program: string, args: string[]): Promise<string> {
  const options = { maxBuffer: 256 * 1024 * 1024, windowsHide: true };
  return new Promise((resolve) => execFile(program, args, options, (_error, stdout) => resolve(stdout)));
}

function fromProc(name: string): Process | [] {
  try {
    const fields = statFields(name);
    const [parent, group, startedAt] = [Number(fields[1]), Number(fields[2]), Number(fields[19]) / TICKS_PER_SECOND];
    return fields[0] === "Z" ? [] : { pid: Number(name), parent, group, session: Number(fields[3]), startedAt };
  } catch {
    return [];
  }
}

function fromPs(line: string): Process | [] {
  const [, pid, parent, group, elapsed, listing] =
    /^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(\S+)\s(.*)/.exec(line) ?? [];
  if (!elapsed) return [];
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = elapsed.split(/[-:]/).map(Number).reverse();
  const startedAt = uptime() - seconds - 60 * (minutes + 60 * (hours + 24 * days));
  return { pid: Number(pid), parent: Number(parent), group: Number(group), startedAt, listing };
}

/** None on Windows, where `taskkill` finds the children. */
export async function listProcesses(): Promise<Process[]> {
  if (!PLATFORM.posix) return [];
  if (PLATFORM.hasProc) return readdirSync("/proc").flatMap((name) => (/^\d/.test(name) ? fromProc(name) : []));
  return (await output("/bin/ps", ["-axEww", "-o", "pid=,ppid=,pgid=,state=,etime=,command="]))
    .split("\n")
    .flatMap(fromPs);
}

async function procText({ pid, listing }: Process, name: "cmdline" | "environ"): Promise<string> {
  return listing ?? (await readFile(`/proc/${pid}/${name}`, "utf8").catch(() => "")).replaceAll("\0", " ").trim();
}

/** Without the environment, which may hold a key. */
export async function commandOf(running: Process): Promise<string> {
  return running.listing?.replace(/ [A-Za-z_]\w*=.*/, "") ?? procText(running, "cmdline");
}

/** It starts with the time, so that the environment of no older process need be read. */
export function newMark(): string {
  return `${Math.floor(uptime()) - 2}_${randomUUID()}`;
}

/** What is known of one run's processes. Process ids are reused, so `root` is given only while it is the agent's. */
export interface Family {
  mark: string;
  root?: number;
  /** Found earlier, and perhaps orphaned since. */
  seen?: Process[];
}

export async function membersOf({ mark, root, seen = [] }: Family): Promise<Process[]> {
  const all = (await listProcesses()).filter(({ pid }) => pid !== process.pid);
  const found = new Set<number>();
  for (const one of all) {
    const wasSeen = seen.some(({ pid, startedAt }) => pid === one.pid && Math.abs(startedAt - one.startedAt) < 2);
    const isYoung = one.startedAt >= Number.parseInt(mark, 10);
    if (
      (root !== undefined && (one.group === root || one.session === root)) ||
      wasSeen ||
      (isYoung && (await procText(one, "environ")).includes(`${MARK_VARIABLE}=${mark}`))
    )
      found.add(one.pid);
  }
  // A set's loop also visits what is added meanwhile.
  for (const member of found) for (const { pid, parent } of all) if (parent === member) found.add(pid);
  return all.filter(({ pid }) => found.has(pid));
}

export function signalAll(processes: Process[], signal: NodeJS.Signals): void {
  for (const { pid } of processes) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended, or it belongs to another user, as under sudo.
    }
  }
}

/** Kills them until none is left, since one may be starting another. */
export async function sweep(family: Family): Promise<void> {
  if (!PLATFORM.posix && family.root) await output(TASKKILL, ["/T", "/F", "/PID", String(family.root)]);
  let { seen } = family;
  for (let round = 0; round < SWEEPS; round++) {
    seen = await membersOf({ ...family, seen });
    if (seen.length === 0) return;
    signalAll(seen, "SIGKILL");
    await sleep(SWEEP_MS);
  }
}

/**
 * Runs the sweeper if this process dies: a shell waits for our end of a pipe to close. It also holds the program's
 * `input` open, so that the program is still there to show which children are its own. Kill it after a sweep.
 * If it is started before the program, write the program's id to it as a line.
 */
export function startWatchdog(sweeper: string, { mark, root }: Family, input?: Writable | number): ChildProcess {
  const script = ["-c", 'read -r root; read -r _; exec "$@" "$root"', "sh", process.execPath, sweeper, mark];
  const watchdog = spawn("/bin/sh", script, {
    // Only what Node needs to start. The rest may hold a key.
    env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH, ...OWN_NODE_ENV },
    detached: true,
    cwd: "/",
    stdio: withoutTerminals(["pipe", "ignore", "ignore", input] as const),
  });
  watchdog.stdin?.on("error", () => {}).write(root ? `${root}\n` : "");
  return watchdog.on("error", () => {});
}
