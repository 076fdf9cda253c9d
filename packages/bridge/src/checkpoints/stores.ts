import { readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { realFolder } from "@compa/local/files/paths";
import { findHome } from "@compa/local/home";
import { shortHash } from "@compa/local/text/short-hash";
import { CheckpointKind } from "@compa/proto/checkpoint";
import type { Preferences } from "../upkeep/preferences.ts";
import { nameOf } from "./names.ts";
import type { Records } from "./records.ts";
import { Store, type TimeLimit } from "./store.ts";
import { MEGABYTE } from "./survey.ts";

const DAY_MS = 86_400_000;
/** Pruning starts before the budget is full, so that the next snapshot has room. */
const PRUNE_ABOVE = 0.75;

interface StoresTerms {
  compaHome: string;
  records: Records;
  preferences: Preferences;
  timeLimit: TimeLimit;
  now(): number;
  signal: AbortSignal;
}

/** Every workspace's store, and the one budget that they share. */
export class Stores {
  readonly #terms: StoresTerms;
  readonly #folder: string;
  readonly #ours: string;
  readonly #stores = new Map<string, Store>();
  #pruning: Promise<void> = Promise.resolve();

  constructor(terms: StoresTerms) {
    this.#terms = terms;
    this.#folder = findHome(terms.compaHome).checkpoints;
    this.#ours = realFolder(terms.compaHome);
  }

  async of(root: string): Promise<Store> {
    const ours = nameOf(root, this.#ours);
    const { timeLimit, signal } = this.#terms;
    const directory = join(this.#folder, shortHash(root, 16));
    const budgetBytes = (): number => this.#budget();
    const store = this.#stores.get(root) ?? new Store({ directory, root, ours, budgetBytes, timeLimit, signal });
    this.#stores.set(root, store);
    return store;
  }

  /** Deletes what is past retention, then the oldest until the rest fits. The last turn in `inUse` stays. */
  prune(inUse?: string): Promise<void> {
    const pruned = this.#pruning.then(() => this.#prune(inUse));
    this.#pruning = pruned.catch(() => {});
    return pruned;
  }

  /** Waits for the work queued in one store, or in all. */
  async idle(only?: string): Promise<void> {
    const stores = [...this.#stores.values()].filter(({ root }) => only === undefined || root === only);
    await Promise.all(stores.map((store) => store.idle()));
  }

  #budget(): number {
    return Number(this.#terms.preferences.get("checkpoint-mb")) * MEGABYTE;
  }

  async #prune(inUse: string | undefined): Promise<void> {
    const { records, preferences, now } = this.#terms;
    const sizes = new Map<Store, number>();
    const cutoff = now() - Number(preferences.get("retention-days")) * DAY_MS;
    const expired = new Set(records.times().flatMap(({ root, at }) => (at < cutoff ? [root] : [])));
    for (const root of expired) records.deleteBefore(root, cutoff);
    for (const name of await readdir(this.#folder).catch(() => [])) {
      const root = await readFile(join(this.#folder, name, "workspace"), "utf8").catch(() => undefined);
      if (root === undefined) continue;
      const store = await this.of(root);
      const isStale = expired.has(root) || (await stat(store.directory)).mtimeMs < cutoff;
      sizes.set(store, isStale ? await this.#sweep(store, root === inUse) : (await store.ledger()).bytes);
    }
    const fits = (): boolean => [...sizes.values()].reduce((a, b) => a + b, 0) <= this.#budget() * PRUNE_ABOVE;
    // Until they are measured, the sizes are upper bounds.
    for (const store of sizes.keys()) if (!fits()) sizes.set(store, await this.#sweep(store, store.root === inUse));
    while (!fits()) {
      const spared = records.inFolder(inUse ?? "").find(({ kind }) => kind === CheckpointKind.TURN)?.at;
      const prunable = records
        .times()
        .filter(({ root, at }) => root !== inUse || (spared !== undefined && at < spared));
      if (prunable.length === 0) return;
      const oldest = prunable.slice(0, Math.ceil(prunable.length / 4));
      for (const [root, at] of new Map(oldest.map((each) => [each.root, each.at]))) {
        records.deleteBefore(root, at + 1);
        const store = await this.of(root);
        sizes.set(store, await this.#sweep(store, root === inUse));
      }
    }
  }

  #sweep(store: Store, isInUse: boolean): Promise<number> {
    return store.exclusively(async () => {
      const kept = this.#terms.records.inFolder(store.root);
      if (kept.length > 0 || isInUse)
        return store.sweep(new Set(kept.flatMap((each) => [each.before ?? "", each.after ?? ""])));
      // HEAD first: without it, what a kill leaves of the rest is not taken for a store.
      for (const name of ["HEAD", "index", ""]) await rm(join(store.directory, name), { recursive: true, force: true });
      return 0;
    });
  }
}
