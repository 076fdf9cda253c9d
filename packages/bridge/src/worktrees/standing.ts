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

async function openAt(top: string, signal: AbortSignal): Promise<Repository | undefined> {
  const found = await Repository.open(top, signal);
  return found?.top === top ? found : undefined;
}

/** What the worktrees that came from one branch of one repository have in common. */
type Origin = Pick<Standing, "repository" | "checkouts" | "baseTip">;

/** Lets one listing read each origin once. */
export type Origins = Map<string, Promise<Origin>>;

async function originOf(record: WorktreeRecord, signal: AbortSignal): Promise<Origin> {
  const repository = await openAt(record.repository, signal);
  const [checkouts = [], baseTip = ""] = await Promise.all([
    repository && checkoutsOf(repository),
    record.base && repository?.commit(`refs/heads/${record.base}`),
  ]);
  return { repository, checkouts, baseTip };
}

export async function standingOf(
  record: WorktreeRecord,
  signal: AbortSignal,
  origins: Origins = new Map(),
): Promise<Standing> {
  const stats = await lstat(record.top).catch(() => undefined);
  const key = `${record.base} ${record.repository}`;
  const origin = origins.get(key) ?? originOf(record, signal);
  origins.set(key, origin);
  const [{ repository, checkouts, baseTip }, worktree] = await Promise.all([origin, openAt(record.top, signal)]);
  const listedTip = checkouts.find(({ branch }) => branch === record.branch)?.head;
  const branchTip = listedTip ?? (await repository?.commit(`refs/heads/${record.branch}`)) ?? "";
  // Git writes "/" on Windows too.
  const own = checkouts.find(({ folder }) => folder.replaceAll("\\", "/") === record.top.replaceAll("\\", "/"));
  const commits = { head: own?.head || branchTip, branchTip, baseTip };
  return { record, repository, worktree: own && worktree, hasFolder: !!stats, checkouts, own, ...commits };
}

export async function countUnmerged({ record, repository, head, baseTip }: Standing): Promise<number> {
  return repository && head ? repository.count(head, `^${baseTip || record.start}`) : 0;
}
