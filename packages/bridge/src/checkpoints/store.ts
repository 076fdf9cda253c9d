import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isFolder, realFolder } from "@compa/local/files/paths";
import { type GitCall, GitMissing, git, gitText } from "@compa/local/git/git";
import type { Name } from "@compa/local/git/name";
import { PLATFORM } from "@compa/local/platform";
import { shortHash } from "@compa/local/text/short-hash";
import { inBatches } from "./batches.ts";
import { capture, type Wishes } from "./capture.ts";
import { ALWAYS_IGNORED } from "./ignoring.ts";
import type { Snapshot } from "./snapshot.ts";
import { TooManyFiles } from "./walk.ts";

const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const MAX_STEP_MS = 120_000;

/** What `git init` would make, with no hooks. info/attributes outranks every .gitattributes, so bytes stay as they are. */
const SKELETON: Record<string, string> = {
  "info/attributes": "* -text -crlf -filter -ident !eol !working-tree-encoding\n",
  "info/exclude": `${ALWAYS_IGNORED.join("\n")}\n`,
  config: `[core]
repositoryFormatVersion = 0
fileMode = ${PLATFORM.posix}
symlinks = true
ignoreCase = ${PLATFORM.foldsCase}
protectNTFS = ${!PLATFORM.posix}
longPaths = true
looseCompression = 1
[index]
version = 4
`,
  HEAD: "ref: refs/heads/none\n",
};

/** What is known about the files in our index, beyond what git keeps. */
export interface Ledger {
  usualMode?: number;
  modes: [Name, number][];
  /** Files that were changed so lately that a further change might leave their times looking the same to git. */
  recent: [Name, number][];
  indexStamp: string;
  tracked: Name[];
  /** The size when it was last measured, plus the most that has been added since. */
  bytes: number;
}

export type ShadowCall = Required<Pick<GitCall, "folder" | "shadow" | "signal">>;

/** The clock is looked at after each `filesAtOnce` files. */
export interface TimeLimit {
  ms: number;
  filesAtOnce: number;
}

interface StoreTerms {
  directory: string;
  /** The workspace's real path. */
  root: string;
  /** COMPA_HOME, if it is in the workspace. */
  ours: Name | undefined;
  budgetBytes(): number;
  timeLimit: TimeLimit;
  signal: AbortSignal;
}

async function writeWhole(file: string, text: string): Promise<void> {
  await writeFile(`${file}.new`, text);
  await rename(`${file}.new`, file);
}

/** One workspace's snapshots, in a git directory of our own. */
export class Store {
  readonly directory: string;
  readonly root: string;
  readonly ours: Name | undefined;
  readonly timeLimit: TimeLimit;
  readonly #terms: StoreTerms;
  #creating: Promise<void> | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(terms: StoreTerms) {
    this.directory = terms.directory;
    this.root = terms.root;
    this.ours = terms.ours;
    this.timeLimit = terms.timeLimit;
    this.#terms = terms;
  }

  /** Whatever writes to the store or to the workspace runs in here, one at a time. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.then(
      () => {},
      () => {},
    );
    return result;
  }

  async idle(): Promise<void> {
    await Promise.allSettled([this.#queue, this.#creating]);
  }

  /** Runs work that ends with the bridge, or after a time. */
  async within<T>(limitMs: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { signal } = this.#terms;
    signal.throwIfAborted();
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const timer = setTimeout(end, limitMs).unref();
    signal.addEventListener("abort", end);
    try {
      return await work(ending.signal);
    } catch (error) {
      throw ending.signal.aborted ? new Error("It took too long") : error;
    } finally {
      end();
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
    }
  }

  call(signal: AbortSignal, folder = this.root): ShadowCall {
    return { folder, shadow: { directory: this.directory, workTree: folder }, signal };
  }

  /** For git commands that need only the objects, and so work when the workspace is gone. */
  withObjects<T>(work: (call: ShadowCall) => Promise<T>): Promise<T> {
    return this.within(MAX_STEP_MS, (signal) => work(this.call(signal, this.directory)));
  }

  async ledger(): Promise<Ledger> {
    try {
      return JSON.parse(await readFile(join(this.directory, "ledger.json"), "utf8"));
    } catch {
      return { modes: [], recent: [], indexStamp: "", tracked: [], bytes: 0 };
    }
  }

  keepLedger(ledger: Ledger): Promise<void> {
    return writeWhole(join(this.directory, "ledger.json"), JSON.stringify(ledger));
  }

  room(ledger: Ledger): number {
    return this.#terms.budgetBytes() - ledger.bytes;
  }

  exists(): Promise<boolean> {
    return stat(join(this.directory, "HEAD")).then(Boolean, () => false);
  }

  /** Makes the git directory if it is not there. */
  async prepare(): Promise<void> {
    const exists = await this.exists();
    this.#terms.signal.throwIfAborted();
    if (exists) return;
    this.#creating ??= this.#create().finally(() => (this.#creating = undefined));
    await this.#creating;
  }

  /** Takes a snapshot, and returns its id. */
  async take(wishes: Wishes = {}): Promise<string> {
    await this.prepare();
    if (realFolder(this.root) !== this.root) throw new Error("A link has taken the workspace's place");
    const text = JSON.stringify(await this.#capture(wishes));
    const id = shortHash(text, 32);
    await writeWhole(join(this.directory, "snapshots", id), text);
    return id;
  }

  async read(id: string): Promise<Snapshot> {
    return JSON.parse(await readFile(join(this.directory, "snapshots", id), "utf8"));
  }

  /** Deletes all that neither these snapshots nor the index need, and measures what is left. */
  async sweep(kept: ReadonlySet<string>): Promise<number> {
    if (!(await this.exists())) return 0;
    const folder = join(this.directory, "snapshots");
    const trees = new Set<string>();
    let bytes = (await stat(join(this.directory, "index")).catch(() => undefined))?.size ?? 0;
    await inBatches(await readdir(folder), async (id) => {
      if (!kept.has(id)) return rm(join(folder, id));
      trees.add((await this.read(id)).tree);
      const { size } = await stat(join(folder, id));
      bytes += size;
    });
    await writeWhole(join(this.directory, "packed-refs"), [...trees].map((id) => `${id} refs/kept/${id}\n`).join(""));
    const counts = await this.withObjects(async (call) => {
      await git(["prune", "--expire=now"], call);
      return gitText(["count-objects", "-v"], call);
    });
    for (const [, kilobytes] of counts.matchAll(/^size.*: (\d+)$/gm)) bytes += Number(kilobytes) * 1024;
    await this.keepLedger({ ...(await this.ledger()), bytes });
    return bytes;
  }

  async #create(): Promise<void> {
    for (const folder of ["objects", "refs", "info", "snapshots"]) {
      await mkdir(join(this.directory, folder), { recursive: true, mode: 0o700 });
    }
    await writeWhole(join(this.directory, "workspace"), this.root);
    for (const [name, text] of Object.entries(SKELETON)) await writeWhole(join(this.directory, name), text);
  }

  #capture(wishes: Wishes): Promise<Snapshot> {
    const deadline = Date.now() + this.timeLimit.ms;
    return this.within(this.timeLimit.ms + MAX_STEP_MS / 4, async (signal) => {
      for (let attempt = 1; ; attempt++) {
        if (!isFolder(this.root)) {
          return { tree: EMPTY_TREE, usualMode: 0o644, modes: [], emptyFolders: [], unsaved: [], skipped: [] };
        }
        try {
          return await capture(this, wishes, deadline, signal);
        } catch (error) {
          if (attempt === 3 || signal.aborted || error instanceof GitMissing || error instanceof TooManyFiles)
            throw error;
          // Once, a file may have changed under git's hands. Twice, the index is likely damaged, and it is only a cache.
          if (attempt === 2) await rm(join(this.directory, "index"), { force: true });
        }
      }
    });
  }
}
