import type { Database } from "@compa/local/sqlite";
import { Channel } from "@compa/proto/push";
import { LOOPBACK } from "../devices/addresses.ts";
import { callerOf, type PairedDevice } from "../devices/device.ts";
import { isLimited } from "../server/access.ts";
import type { Target } from "./news.ts";
import type { Memory } from "./policy.ts";

/** In place of a device's id, for a topic that was set up before any phone was paired. */
export const UNCLAIMED = "";

export interface WebEndpoint {
  channel: Channel.WEB_PUSH;
  url: string;
  p256dh: string;
  auth: string;
}

export type Address = { channel: Channel.NTFY; url: string } | WebEndpoint | { channel: Channel.EXPO; token: string };

export interface Subscription {
  device: string;
  address: Address;
  /** Turns that ended earlier are no news to it. */
  since: number;
  memory: Memory;
  /** What the latest opaque ids stand for, oldest first. */
  taps: (Target & { id: string })[];
  appUrl?: string;
  timeZone?: string;
  quietHours?: { start: number; end: number };
  /** How many pushes in a row were put off. */
  failures: number;
  problem: string;
  /** The service asked for silence until then, so not even a test goes out. */
  throttledUntil?: number;
  /** An Expo push whose receipt is still to be read. */
  receipt?: { ticket: string; due: number };
}

/** The computer's, until the device has named its own. */
export function timeZoneOf({ timeZone }: Subscription): string {
  return timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** Held in memory and written through. A subscription lasts no longer than its device's pairing. */
export class Subscriptions {
  readonly #database: Database;
  readonly #paired: () => PairedDevice[];
  readonly #byDevice = new Map<string, Subscription>();

  constructor(database: Database, paired: () => PairedDevice[]) {
    this.#database = database;
    this.#paired = paired;
    for (const { device, record } of database.prepare("SELECT device, record FROM push_subscriptions").all()) {
      this.#byDevice.set(device, JSON.parse(record));
    }
  }

  /** The owner's own phones, the last paired first: not a teammate's, and not a browser on this computer. */
  phones(): PairedDevice[] {
    return this.#paired()
      .filter((device) => !isLimited(callerOf(device, 0)) && device.onlyFrom !== LOOPBACK)
      .sort((a, b) => b.pairedAt - a.pairedAt);
  }

  all(): Subscription[] {
    const paired = new Set(this.#paired().map(({ id }) => id));
    for (const device of this.#byDevice.keys()) if (device !== UNCLAIMED && !paired.has(device)) this.remove(device);
    const unclaimed = this.#byDevice.get(UNCLAIMED);
    const heir = unclaimed && this.phones().at(-1);
    if (heir) {
      if (!this.#byDevice.has(heir.id)) this.save({ ...unclaimed, device: heir.id });
      this.remove(UNCLAIMED);
    }
    return [...this.#byDevice.values()];
  }

  get(device: string): Subscription | undefined {
    return this.all().find((subscription) => subscription.device === device);
  }

  /**
   * A successor at another address takes over the ntfy topic that its maker had, since the phone still listens to it.
   * The other channels belong to one page or app.
   */
  inherit(device: string, appUrl: string | undefined): Subscription | undefined {
    const heir = this.#paired().find(({ id }) => id === device);
    const maker = heir?.ancestors.at(-1);
    const old = maker === undefined ? undefined : this.get(maker);
    if (!heir || old?.address.channel !== Channel.NTFY || old.since > heir.pairedAt) return undefined;
    if (!appUrl || appUrl === old.appUrl) return undefined;
    this.save({ ...old, device });
    this.remove(old.device);
    return this.get(device);
  }

  /** Memory first: on a full disk, a push must not be repeated without end. */
  save(subscription: Subscription): void {
    const { device } = subscription;
    this.#byDevice.set(device, subscription);
    this.#database.prepare("REPLACE INTO push_subscriptions VALUES (?, ?)").run(device, JSON.stringify(subscription));
  }

  remove(device: string): void {
    this.#byDevice.delete(device);
    this.#database.prepare("DELETE FROM push_subscriptions WHERE device = ?").run(device);
  }
}
