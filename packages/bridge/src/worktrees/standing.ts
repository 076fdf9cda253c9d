import { lstat } from "node:fs/promises";
import { Repository } from "@compa/local/git/repository";
import type { WorktreeRecord } from "./records.ts";

interface Checkout {
  folder: string;
  head: string;
  /** Empty on a detached head. */
  branch: string;
}

/** A worktree as it is now. A person or an agent may have deleted, moved or switched any part of it. */
export interface Standing {
  record: WorktreeRecord;
  repository: Repository | undefined;
  /** Undefined if the folder is gone, or git no longer takes it for this worktree. */
  worktree: Repository | undefined;
  hasFolder: boolean;
  /** As the repository lists them. */
  checkouts: Checkout[];
  own: Checkout | undefined;
  /** Commits. Each is empty if it is not there. `head` is what the worktree has checked out, or else its branch. */
  head: string;
  branchTip: string;
  baseTip: string;
}

async function checkoutsOf(repository: Repository): Promise<Checkout[]> {
  const blocks = (await repository.text(["worktree", "list", "--porcelain"])).split("\n\n");
  return blocks.map((block) => ({
    folder: /^worktree (.*)/.exec(block)?.[1] ?? "",
    head: /^HEAD (?!0+$)(\w+)$/m.exec(block)?.[1] ?? "",
    branch: /^branch refs\/heads\/(.*)$/m.exec(block)?.[1] ?? "",
  }));
}

export async function standingOf(record: WorktreeRecord, signal: AbortSignal): Promise<Standing> {
  const stats = await lstat(record.top).catch(() => undefined);
  const [repository, worktree] = await Promise.all(
    [record.repository, record.top].map(async (top) => {
      const found = await Repository.open(top, signal);
      return found?.top === top ? found : undefined;
    }),
  );
  const [checkouts = [], branchTip = "", baseTip = ""] = await Promise.all([
    repository && checkoutsOf(repository),
    repository?.commit(`refs/heads/${record.branch}`),
    record.base && repository?.commit(`refs/heads/${record.base}`),
  ]);
  // Git writes "/" on Windows too.
  const own = checkouts.find(({ folder }) => folder.replaceAll("\\", "/") === record.top.replaceAll("\\", "/"));
  const commits = { head: own?.head || branchTip, branchTip, baseTip };
  return { record, repository, worktree: own && worktree, hasFolder: !!stats, checkouts, own, ...commits };
}

export async function countUnmerged({ record, repository, head, baseTip }: Standing): Promise<number> {
  return repository && head ? repository.count(head, `^${baseTip || record.start}`) : 0;
}
