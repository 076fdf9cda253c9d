import { join, sep } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { eachPath, ripgrep } from "@compa/local/files/ripgrep";
import { status } from "@compa/risk/disk";
import { Place } from "../files/place.ts";
import { stampOf } from "../files/stamp.ts";
import type { Site } from "../tool.ts";
import { type GitView, gitView, hasSameFiles, suspects, watchedFiles } from "./git-hints.ts";
import { linesOf, outlineOf } from "./outline.ts";
import type { Store, Update } from "./store.ts";

const MAX_FILES = 200_000;
const SLICE_MS = 20;
/** On a disk with coarse times, a file this fresh can change again and keep its stamp. */
const SETTLING_MS = 2000;
const UNSETTLED = "";
/** Git can be told to overlook a file at any time. */
const TRUST_MS = 5 * 60_000;
const IGNORE_FILE = /(^|\/)\.(git|rg)?ignore$/;

/** Brings a store up to date with the workspace, in slices between which the process does its other work. */
export class Refresher {
  /** The workspace has more files than are listed. */
  isCut = false;
  readonly #site: Site;
  readonly #store: Store;
  readonly #signal: AbortSignal;
  #stamps = new Map<string, string>();
  readonly #unsettled = new Set<string>();
  #version: number | undefined;
  /** What git said before the last refresh, if it can stand in for a listing. */
  #trusted: { view: GitView; until: number } | undefined;

  constructor(site: Site, store: Store, signal: AbortSignal) {
    this.#site = site;
    this.#store = store;
    this.#signal = signal;
  }

  get indexed(): number {
    return this.#stamps.size;
  }

  async refresh(): Promise<void> {
    const settled = Date.now() - SETTLING_MS;
    const trusted = this.#trusted;
    this.#trusted = undefined;
    const view = await gitView(this.#site, this.#signal);
    const isCurrent = !this.#catchUp() && trusted && view && Date.now() < trusted.until;
    const hinted = isCurrent && (await suspects(trusted.view, view));
    const few = hinted && new Set([...hinted, ...this.#unsettled].filter((path) => this.#stamps.has(path)));
    if (few && hasSameFiles(trusted.view, view, this.#stamps) && ![...few].some(this.#changesIgnoring)) {
      await this.#examine(few, () => true, settled);
      this.#trusted = { view, until: trusted.until };
      return;
    }
    const [listed, watched] = await Promise.all([this.#list(), view && watchedFiles(view)]);
    const paths = [...listed];
    const watchesAll = view && watched && paths.every((path) => watched.has(path));
    const gone = this.isCut ? [] : [...this.#stamps.keys()].filter((path) => !listed.has(path));
    const isNarrow = few && watchesAll;
    const doubtful = isNarrow ? paths.filter((path) => few.has(path) || !this.#stamps.has(path)) : paths;
    await this.#examine([...gone, ...doubtful], (path) => listed.has(path), settled);
    if (watchesAll) this.#trusted = { view, until: isNarrow ? trusted.until : Date.now() + TRUST_MS };
  }

  readonly #changesIgnoring = (path: string): boolean =>
    IGNORE_FILE.test(path) && this.#stamps.get(path) !== stampOf(this.#stats(path));

  /** Takes in what another session has written, and says whether one has. */
  #catchUp(): boolean {
    const version = this.#store.version();
    if (version === this.#version) return false;
    this.#stamps = this.#store.stamps();
    this.#version = version;
    return true;
  }

  #stats(path: string): ReturnType<typeof status> {
    return status(this.#site.workspace + sep + path);
  }

  async #list(): Promise<Set<string>> {
    const listed = new Set<string>();
    const collect = eachPath((path) => listed.add(path));
    const take = (text: string): boolean => collect(text) || listed.size >= MAX_FILES;
    const { workspace } = this.#site;
    const { timedOut } = await ripgrep({ workspace, options: ["--files"], signal: this.#signal, take });
    this.isCut = timedOut || listed.size >= MAX_FILES;
    return listed;
  }

  #update(path: string, isListed: boolean, root: Place, settled: number): Update | undefined {
    const stats = isListed ? this.#stats(path) : undefined;
    const known = this.#stamps.get(path);
    if (stats && known === stampOf(stats)) return undefined;
    if (!stats?.isFile() || root.hides(path)) return known === undefined ? undefined : { path };
    const stamp = stats.ctimeMs < settled ? stampOf(stats) : UNSETTLED;
    return { path, entry: { stamp, ...outlineOf(path, linesOf(join(root.path, path))) } };
  }

  async #examine(paths: Iterable<string>, isListed: (path: string) => boolean, settled: number): Promise<void> {
    const root = new Place(this.#site);
    const updates: Update[] = [];
    let sliceEnd = performance.now() + SLICE_MS;
    for (const path of paths) {
      const update = this.#update(path, isListed(path), root, settled);
      if (update) updates.push(update);
      if (performance.now() < sliceEnd) continue;
      this.#save(updates.splice(0));
      await breathe();
      sliceEnd = performance.now() + SLICE_MS;
      this.#signal.throwIfAborted();
    }
    this.#save(updates);
  }

  #save(updates: Update[]): void {
    if (updates.length > 0) this.#store.apply(updates);
    for (const { path, entry } of updates) {
      if (entry) this.#stamps.set(path, entry.stamp);
      else this.#stamps.delete(path);
      if (entry?.stamp === UNSETTLED) this.#unsettled.add(path);
      else this.#unsettled.delete(path);
    }
  }
}
