import type { ChildProcess } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const AGENT = [process.execPath, join(import.meta.dirname, "../feed-agent.cjs")] as const;

const PATIENCE_MS = 120_000;

/** A session of the scripted agent, with a client that watches it and allows each request at once. */
export interface Watched {
  prompt(text: string): Promise<void>;
  /** Resolves when the client has the tool call whose title starts so. */
  sees(title: string): Promise<void>;
  end(): Promise<void>;
}

/** One tool, as its users run it. */
export interface Contender {
  prefix: string;
  /** Starts its server, and resolves at the first answer. */
  start(): Promise<void>;
  /** Starts what else it needs before it can drive an agent. Returns all its processes. */
  getReady(): Promise<ChildProcess[]>;
  firstLoadKilobytes(): Promise<number>;
  openSession(workspace: string): Promise<Watched>;
  stop(): Promise<void>;
}

export async function until<Value>(what: string, look: () => Promise<Value | undefined>, everyMs = 2): Promise<Value> {
  for (const start = Date.now(); Date.now() - start < PATIENCE_MS; await sleep(everyMs)) {
    const value = await look().catch(() => undefined);
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
