import type { Scene } from "./scene.ts";

export interface Size {
  kills: number;
  /** Of load. */
  minutes: number;
  /** How long a sleep, a partition or a bad line lasts. */
  holdMs: number;
}

/** Its holds outlast the 20 seconds after which a silent link counts as dead. */
export const WHOLE: Size = { kills: 1000, minutes: 60, holdMs: 25_000 };
export const QUICK: Size = { kills: 8, minutes: 0.1, holdMs: 1000 };

/** Starts the bridge and the traffic, does its harm, and throws if the product misbehaves. Returns what it saw. */
export type Fault = (scene: Scene, size: Size) => Promise<string>;

export const FAULTS: Record<string, () => Promise<Fault>> = {
  kills: async () => (await import("./faults/kills.ts")).kills,
  "full-disk": async () => (await import("./faults/full-disk.ts")).fullDisk,
  database: async () => (await import("./faults/database.ts")).badDatabase,
  newer: async () => (await import("./faults/database.ts")).newerDatabase,
  sleep: async () => (await import("./faults/sleep.ts")).sleepAndWake,
  network: async () => (await import("./faults/network.ts")).badNetwork,
  "stalled-phone": async () => (await import("./faults/stalled-phone.ts")).stalledPhone,
  load: async () => (await import("./faults/load.ts")).load,
};
