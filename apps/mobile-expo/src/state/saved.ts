import type { Pairing } from "@compa/client";
import type { Host, StorageKey } from "../host.ts";
import type { Preferences } from "./hub-store.ts";
import { textsOf } from "./message.ts";
import type { Unsent } from "./store.ts";

const ID_LENGTH = 12;
const TASK_KEYS = ["compa.task", "compa.task-photos"] as const;
/** A secure store may refuse a value over 2,048 bytes. */
const MAX_PAIRING_BYTES = 2000;

/** Names a computer in routes and in storage. */
export function computerId(bridgeKey: string): string {
  return bridgeKey.slice(0, ID_LENGTH);
}

function isPairing(value: object): value is Pairing {
  return "bridgeKey" in value && typeof value.bridgeKey === "string" && "computer" in value;
}

/** Leaves out the last addresses, which are the least likely to answer, until it fits. */
function fitted(pairing: Pairing): Pairing {
  const fits = new TextEncoder().encode(JSON.stringify(pairing)).length <= MAX_PAIRING_BYTES;
  return fits || pairing.addresses.length < 2
    ? pairing
    : fitted({ ...pairing, addresses: pairing.addresses.slice(0, -1) });
}

function isUnsent(value: unknown): value is Unsent {
  const fields = new Map(Object.entries(value ?? {}));
  return ["key", "bridgeKey", "session", "text"].every((name) => typeof fields.get(name) === "string");
}

/** What outlasts the app. No write fails: the app goes on from memory, and says that it will forget. */
export class Saved {
  readonly #storage: Host["storage"];
  readonly #onBlocked: () => void;

  constructor(storage: Host["storage"], onBlocked: () => void) {
    this.#storage = storage;
    this.#onBlocked = onBlocked;
  }

  /** In the order of pairing. Each has a key of its own, since a secure store limits the size of a value. */
  pairings(): Pairing[] {
    const listed = this.#ids().map((id) => this.#read(`compa.pairing.${id}`));
    const found = [this.#read("compa.pairing"), ...listed].filter(isPairing);
    return [...new Map(found.map((pairing) => [pairing.bridgeKey, pairing])).values()];
  }

  /** Moves the one pairing of release 0.1.0 into the list. The old copy goes only once the new one is stored. */
  async migrate(): Promise<void> {
    const old = this.#read("compa.pairing");
    if (!isPairing(old)) return;
    const current = this.pairings().find(({ bridgeKey }) => bridgeKey === old.bridgeKey) ?? old;
    if (await this.savePairing(current)) await this.#write("compa.pairing", undefined);
  }

  async savePairing(pairing: Pairing): Promise<boolean> {
    const id = computerId(pairing.bridgeKey);
    if (!(await this.#write(`compa.pairing.${id}`, fitted(pairing)))) return false;
    return this.#ids().includes(id) || this.#write("compa.computers", [...this.#ids(), id]);
  }

  async forgetPairing(bridgeKey: string): Promise<void> {
    const id = computerId(bridgeKey);
    const old = this.#read("compa.pairing");
    const isLast = this.#ids().every((other) => other === id);
    await Promise.all([
      ...(isLast ? TASK_KEYS.map((key) => this.#write(key, undefined)) : []),
      this.saveOutbox(bridgeKey, []),
      this.saveComments(bridgeKey, []),
      isPairing(old) && old.bridgeKey === bridgeKey && this.#write("compa.pairing", undefined),
      this.#write(`compa.pairing.${id}`, undefined),
      this.#writeList(
        "compa.computers",
        this.#ids().filter((other) => other !== id),
      ),
    ]);
  }

  /** Also works where nothing can be read. Resolves to whether no pairing can be found any more. */
  async forgetPairings(): Promise<boolean> {
    const keys = ["compa.computers", "compa.pairing", "compa.outbox", ...TASK_KEYS, "compa.comments"] as const;
    return (await Promise.all(keys.map((key) => this.#write(key, undefined)))).every(Boolean);
  }

  preferences(): Preferences {
    const value = this.#read("compa.preferences");
    const theme = "theme" in value ? value.theme : undefined;
    const sizes = Object.entries(("paneSizes" in value && value.paneSizes) || {});
    return {
      desktopNotifications: "desktopNotifications" in value && value.desktopNotifications === true,
      paneSizes: Object.fromEntries(sizes.filter(([, size]) => Number.isFinite(size))),
      sound: !("sound" in value) || value.sound !== false,
      homeScreenHint: !("homeScreenHint" in value) || value.homeScreenHint !== false,
      theme: theme === "light" || theme === "dark" ? theme : "system",
    };
  }

  savePreferences(preferences: Preferences): Promise<boolean> {
    return this.#write("compa.preferences", preferences);
  }

  outbox(bridgeKey: string): Unsent[] {
    return this.#allUnsent().filter((unsent) => unsent.bridgeKey === bridgeKey);
  }

  saveOutbox(bridgeKey: string, outbox: Unsent[]): Promise<boolean> {
    const others = this.#allUnsent().filter((unsent) => unsent.bridgeKey !== bridgeKey);
    return this.#writeList("compa.outbox", [...others, ...outbox]);
  }

  /** A computer's unsent review comments. The review screens know their shape. */
  comments(bridgeKey: string): unknown[] {
    const own: unknown = new Map(Object.entries(this.#read("compa.comments"))).get(bridgeKey);
    return Array.isArray(own) ? own : [];
  }

  saveComments(bridgeKey: string, comments: unknown[]): Promise<boolean> {
    const all = Object.entries(this.#read("compa.comments")).filter(([key]) => key !== bridgeKey);
    if (comments.length > 0) all.push([bridgeKey, comments]);
    return this.#write("compa.comments", all.length > 0 ? Object.fromEntries(all) : undefined);
  }

  /** The range of changes that was last chosen. */
  reviewRange(): unknown {
    return Object.values(this.#read("compa.review-range"))[0];
  }

  saveReviewRange(range: number): Promise<boolean> {
    return this.#write("compa.review-range", [range]);
  }

  /** For a screen that keeps something of its own, and checks what it reads. */
  kept(key: StorageKey): object {
    return this.#read(key);
  }

  keep(key: StorageKey, value: object | undefined): Promise<boolean> {
    return this.#write(key, value);
  }

  /** A store that cannot be read may hold a lock, so it counts as one. */
  hasLock(): boolean {
    try {
      return this.#storage.read("compa.lock") !== null;
    } catch {
      return true;
    }
  }

  saveLock(on: boolean): Promise<boolean> {
    return this.#write("compa.lock", on ? {} : undefined);
  }

  #ids(): string[] {
    return textsOf(this.#read("compa.computers"));
  }

  #allUnsent(): Unsent[] {
    return (
      Object.values(this.#read("compa.outbox"))
        .filter(isUnsent)
        // Release 0.1.0 stored words only.
        .map((unsent) => ({ ...unsent, photos: textsOf(unsent.photos), files: textsOf(unsent.files) }))
    );
  }

  #read(key: StorageKey): object {
    try {
      const value: unknown = JSON.parse(this.#storage.read(key) ?? "null");
      return typeof value === "object" && value ? value : {};
    } catch {
      // Blocked or damaged storage is the same as none: the next write says so, or repairs it.
      return {};
    }
  }

  #writeList(key: StorageKey, list: unknown[]): Promise<boolean> {
    return this.#write(key, list.length > 0 ? list : undefined);
  }

  async #write(key: StorageKey, value: object | undefined): Promise<boolean> {
    try {
      await this.#storage.write(key, value ? JSON.stringify(value) : null);
      return true;
    } catch {
      this.#onBlocked();
      return false;
    }
  }
}
