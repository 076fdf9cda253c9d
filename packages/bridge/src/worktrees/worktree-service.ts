import { create } from "@bufbuild/protobuf";
import { rethrowGitFailure } from "@compa/local/git/failure";
import { refusal } from "@compa/local/refusal";
import { type Worktree, WorktreeSchema, WorktreeService } from "@compa/proto/worktree";
import { Code, ConnectError } from "@connectrpc/connect";
import { batches } from "../checkpoints/batches.ts";
import { type Caller, reaches } from "../server/access.ts";
import type { Api } from "../server/api.ts";
import type { Reach } from "../workspace/reach.ts";
import { previewDiscard } from "./discard.ts";
import type { WorktreeRecord } from "./records.ts";
import { countUnmerged, type Origins } from "./standing.ts";
import type { Worktrees } from "./worktrees.ts";

const MAX_COMMAND_LENGTH = 8000;
const READ_AT_ONCE = 4;

export function serveWorktrees(api: Api, worktrees: Worktrees, reach: Reach): void {
  async function find(id: string, caller: Caller): Promise<WorktreeRecord | undefined> {
    const record = worktrees.records.all.find(({ branch }) => branch === id);
    return record && (await mayUse(caller, record)) ? record : undefined;
  }

  /** A task's own folder may be a subfolder, but merging and discarding concern the whole of the worktree. */
  async function mayUse(caller: Caller, { folder, top }: WorktreeRecord): Promise<boolean> {
    return reaches(caller, top) && reach.allows(caller, folder);
  }

  async function get(id: string, caller: Caller): Promise<WorktreeRecord> {
    const record = await find(id, caller);
    if (record) return record;
    throw new ConnectError('There is no such worktree. "compa worktrees" lists them.', Code.NotFound);
  }

  async function published(record: WorktreeRecord, origins: Origins): Promise<Worktree> {
    const { branch, folder, repository, base, createdAt } = record;
    const worktree = create(WorktreeSchema, { id: branch, folder, repository, base, createdAt });
    worktree.busy = await worktrees.isBusy(record);
    try {
      const standing = await worktrees.standing(record, origins);
      worktree.missing = !standing.hasFolder;
      worktree.uncommitted = (await standing.worktree?.uncommitted())?.length ?? 0;
      worktree.unmerged = await countUnmerged(standing);
    } catch {
      // One damaged repository must not hide the rest. Merging or discarding it says what is wrong.
    }
    return worktree;
  }

  api.add(WorktreeService, {
    async listWorktrees({ workspace }, { caller }) {
      const only =
        workspace && (await worktrees.home(await reach.workspace(caller, workspace)).catch(rethrowGitFailure));
      const listed: Worktree[] = [];
      const origins: Origins = new Map();
      const records = worktrees.records.all.filter(({ repository }) => !workspace || repository === only);
      for (const batch of batches(records, READ_AT_ONCE)) {
        const found = await Promise.all(
          batch.map(async (each) => ((await mayUse(caller, each)) ? published(each, origins) : [])),
        );
        listed.push(...found.flat());
      }
      return { worktrees: listed };
    },
    async mergeWorktree({ id }, { caller }) {
      const record = await get(id, caller);
      return { base: record.base, commits: await worktrees.merge(record) };
    },
    async previewDiscard({ id }, { caller }) {
      return worktrees
        .standing(await get(id, caller))
        .then(previewDiscard)
        .catch(rethrowGitFailure);
    },
    async discardWorktree({ id, digest }, { caller }) {
      const record = await find(id, caller);
      if (record) await worktrees.discard(record, digest);
      return {};
    },
    async setSetup({ workspace, command }, { caller }) {
      const repository = await worktrees.home(await reach.workspace(caller, workspace)).catch(rethrowGitFailure);
      if (!repository) throw refusal("This folder is in no git repository. Run it in one.");
      if (command && (command.length > MAX_COMMAND_LENGTH || command.includes("\0"))) {
        throw new ConnectError(
          "That is too long for a command, or is not text. Put it in a script.",
          Code.InvalidArgument,
        );
      }
      if (command !== undefined) worktrees.setSetup(repository, command.trim());
      return { repository, command: worktrees.setup(repository) };
    },
  });
}
