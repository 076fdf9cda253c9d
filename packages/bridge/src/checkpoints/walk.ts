import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { type Name, shown } from "@compa/local/git/name";
import { inBatches } from "./batches.ts";
import { type Ignoring, trackedThoughIgnored } from "./ignoring.ts";
import { isUnder, onDisk, parentsOf } from "./names.ts";

const MAX_NEW_FILES = 200_000;
/** As many as can be saved while an agent waits. */
export const MAX_IGNORED_FILES = 5000;

export class TooManyFiles extends Error {}

export interface Entry {
  name: Name;
  isFolder: boolean;
}

interface Terms {
  root: string;
  ignoring: Ignoring;
  /** Files to save even if ignored. */
  wanted: readonly Name[];
  /** Files and folders about to be lost, whose ignored files are saved if there are not too many. */
  named: readonly Name[];
  /** COMPA_HOME, if it is in the workspace. */
  ours: Name | undefined;
  signal: AbortSignal;
}

/** Sorts what is on disk and not yet in our index. Git would not enter a nested repository, and this does. */
export class Walk {
  readonly files: Name[] = [];
  readonly emptyFolders: Name[] = [];
  readonly ignored: Name[] = [];
  readonly unreadable: Name[] = [];
  /** Named, ignored, and too many. */
  readonly crowded: Name[] = [];
  readonly #terms: Terms;
  readonly #named: Set<Name>;
  /** With the folders above them. */
  readonly #wanted = new Set<Name>();
  #ignoredLeft = MAX_IGNORED_FILES;

  constructor(terms: Terms) {
    this.#terms = terms;
    this.#named = new Set(terms.named);
    this.#want(terms.wanted);
    this.#want(terms.named);
  }

  async run(start: Entry[]): Promise<void> {
    for (let level = start; level.length > 0; ) {
      const ignored = await this.#terms.ignoring.ignored(level.map(({ name }) => name));
      const next: Entry[] = [];
      const doomed: Entry[] = [];
      await inBatches(level, async (entry) => {
        const { name } = entry;
        if (name === this.#terms.ours) this.ignored.push(name);
        else if (ignored.has(name) && entry.isFolder && isUnder(this.#named, name)) doomed.push(entry);
        else if (ignored.has(name) && !this.#wanted.has(name) && !isUnder(this.#named, name)) this.ignored.push(name);
        else if (!entry.isFolder) this.files.push(name);
        else for (const child of await this.#enter(name)) next.push(child);
      });
      for (const { name } of doomed) await this.#takeWhole(name);
      if (this.files.length + next.length > MAX_NEW_FILES) throw new TooManyFiles();
      level = next;
    }
  }

  #want(names: readonly Name[]): void {
    for (const name of names) for (const each of [...parentsOf(name), name]) this.#wanted.add(each);
  }

  async #enter(folder: Name): Promise<Entry[]> {
    const { root, signal } = this.#terms;
    signal.throwIfAborted();
    const found = await readdir(onDisk(root, folder), { withFileTypes: true, encoding: "latin1" }).catch(
      () => undefined,
    );
    if (!found) this.unreadable.push(folder);
    else if (found.length === 0) this.emptyFolders.push(folder);
    if (found?.some(({ name }) => name === ".git")) {
      const tracked = await trackedThoughIgnored(join(root, shown(folder)), signal);
      this.#want(tracked.map((name) => `${folder}/${name}`));
    }
    return (found ?? [])
      .filter(({ name }) => name.toLowerCase() !== ".git")
      .map((entry) => ({ name: `${folder}/${entry.name}`, isFolder: entry.isDirectory() }));
  }

  async #takeWhole(top: Name): Promise<void> {
    const files: Name[] = [];
    const folders = [top];
    for (const folder of folders) {
      for (const { name, isFolder } of await this.#enter(folder)) {
        if (name !== this.#terms.ours) (isFolder ? folders : files).push(name);
      }
      if (files.length > this.#ignoredLeft) {
        this.crowded.push(top);
        return;
      }
    }
    this.#ignoredLeft -= files.length;
    this.files.push(...files);
  }
}
