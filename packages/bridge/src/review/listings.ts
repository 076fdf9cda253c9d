import { rm } from "node:fs/promises";
import { join } from "node:path";
import { create } from "@bufbuild/protobuf";
import { type Name, shown } from "@compa/local/git/name";
import { Repository } from "@compa/local/git/repository";
import { shortHash } from "@compa/local/text/short-hash";
import { ChangeRange, type ListChangesResponse, ListChangesResponseSchema } from "@compa/proto/review";
import { Code, ConnectError } from "@connectrpc/connect";
import { asManyAsFit } from "../checkpoints/batches.ts";
import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import { fileId } from "../checkpoints/plan.ts";
import { Queues } from "../repository/queues.ts";
import type { Reach } from "../workspace/reach.ts";
import type { WorktreeRecords } from "../worktrees/records.ts";
import { type Change, type Comparison, describeChange, namesOf, versionOf } from "./changes.ts";
import { patchOf } from "./patch.ts";
import { Recent } from "./recent.ts";
import { sinceCheckpoint } from "./since-checkpoint.ts";
import { branchPoint, lastCommit, sinceCommit } from "./since-commit.ts";

const MAX_FILES = 2000;
const MAX_NAME_BYTES = 400_000;
const HOUR_MS = 3_600_000;

export interface ListingParts {
  /** Ours alone. It is emptied at the start. */
  scratchFolder: string;
  checkpoints: Checkpoints;
  reach: Reach;
  worktrees: WorktreeRecords;
  signal: AbortSignal;
}

interface Listing {
  comparison: Comparison;
  session: string;
}

export function firstOf<T extends { name: Name }>(files: readonly T[]): T[] {
  return asManyAsFit(files.slice(0, MAX_FILES), MAX_NAME_BYTES, ({ name }) => name.length);
}

/** The lists of changes that have been shown lately. Every later call names a file by its place in one. */
export class Listings {
  readonly #parts: ListingParts;
  readonly #folder: string;
  readonly #emptied: Promise<void>;
  /** By workspace, for its scratch folder. */
  readonly #queues = new Queues();
  readonly #listings = new Recent<Listing>({
    count: 64,
    ms: HOUR_MS,
    onDrop: (each) => this.#tidy(each.comparison.root),
  });
  readonly #patches = new Recent<Buffer>({ count: 4, ms: 60_000 });

  constructor(parts: ListingParts) {
    this.#parts = parts;
    this.#folder = parts.scratchFolder;
    this.#emptied = rm(this.#folder, { recursive: true, force: true }).catch(() => {});
  }

  /** Git's files and ours. A commit can be made by hand to hold any name, so this also refuses one that leads out. */
  isHidden(root: string, name: Name): boolean {
    const leadsOut = /(^|[\\/])\.\.([\\/]|$)|^\//.test(name);
    return leadsOut || this.#parts.reach.hides(root, join(root, shown(name)));
  }

  list(root: string, session: string, range: ChangeRange): Promise<ListChangesResponse> {
    return this.#queues.run(root, async () => {
      const found = await this.#compare(root, session, range);
      if (typeof found === "string") return create(ListChangesResponseSchema, { workspace: root, unavailable: found });
      const all = found.changes.filter((change) => !namesOf(change).some((name) => this.isHidden(root, name)));
      const changes = firstOf(all);
      const files = changes.map(describeChange);
      const listing = shortHash(JSON.stringify([root, session, range, files.map(({ version }) => version)]), 32);
      this.#listings.set(listing, { comparison: { ...found, changes }, session });
      return create(ListChangesResponseSchema, {
        ...{ listing, workspace: root, files, base: found.base, notes: found.notes },
        moreFiles: all.length - files.length,
        added: all.reduce((sum, { added }) => sum + added, 0),
        removed: all.reduce((sum, { removed }) => sum + removed, 0),
      });
    });
  }

  find(id: string, file: string): Listing & { change: Change } {
    const listing = this.#listings.get(id);
    const change = listing?.comparison.changes.find(({ name }) => fileId(name) === file);
    if (listing && change) return { ...listing, change };
    throw new ConnectError("This list of changes is out of date. Load it again.", Code.NotFound);
  }

  /** As much of a file's patch as the page at `cursor` needs. */
  async patch(comparison: Comparison, change: Change, cursor: string): Promise<Buffer> {
    if (!cursor) return patchOf(comparison, change, true);
    const key = `${change.binary} ${versionOf(change)}`;
    return this.#patches.get(key) ?? this.#patches.set(key, await patchOf(comparison, change));
  }

  async #compare(root: string, session: string, range: ChangeRange): Promise<Comparison | string> {
    const { checkpoints, worktrees, signal } = this.#parts;
    if (range === ChangeRange.TURN || range === ChangeRange.SESSION) {
      if (!session) throw new ConnectError("Name the session whose changes to list.", Code.InvalidArgument);
      return sinceCheckpoint(checkpoints, { root, session, lastTurnOnly: range === ChangeRange.TURN });
    }
    const [repository] = await Promise.all([Repository.open(root, signal), this.#emptied]);
    if (!repository) return "This folder is in no git repository.";
    const base =
      range === ChangeRange.BRANCH ? branchPoint(repository, worktrees.around(root)) : lastCommit(repository);
    return sinceCommit(repository, {
      base,
      scratch: this.#scratch(root),
      isHidden: (name) => this.isHidden(root, name),
    });
  }

  #scratch(root: string): string {
    return join(this.#folder, shortHash(root, 16));
  }

  #tidy(root: string): void {
    const tidying = this.#queues.run(root, async () => {
      const isInUse = this.#listings.some(({ comparison }) => comparison.root === root);
      if (!isInUse) await rm(this.#scratch(root), { recursive: true, force: true });
    });
    // What is left goes at the next start.
    tidying.catch(() => {});
  }
}
