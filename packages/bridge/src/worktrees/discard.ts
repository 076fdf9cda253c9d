import { lstat, readdir, rm } from "node:fs/promises";
import { create } from "@bufbuild/protobuf";
import { gitRecords } from "@compa/local/git/git";
import { type Name, shown } from "@compa/local/git/name";
import type { Repository } from "@compa/local/git/repository";
import { requireSuccess } from "@compa/local/processes/errand";
import { counted } from "@compa/local/text/counted";
import { shortHash } from "@compa/local/text/short-hash";
import { type PreviewDiscardResponse, PreviewDiscardResponseSchema } from "@compa/proto/worktree";
import { inBatches } from "../checkpoints/batches.ts";
import { onDisk } from "../checkpoints/names.ts";
import { runErrand } from "../repository/errand.ts";
import type { Standing } from "./standing.ts";

const MAX_ITEMS = 200;

type Kind = [items: string[], one: string, several: string];

/** Their repositories are kept with the worktree's, and go with it. */
async function submodules(worktree: Repository): Promise<Name[]> {
  const isLink = (record: string): boolean => record.startsWith("160000");
  const links = await worktree.run((call) => gitRecords(["ls-files", "-z", "--stage"], call, isLink));
  const filled: Name[] = [];
  for (const name of links.map((record) => record.slice(record.indexOf("\t") + 1))) {
    if ((await readdir(onDisk(worktree.top, name)).catch(() => [])).length > 0) filled.push(name);
  }
  return filled;
}

async function filesLost({ record, worktree, hasFolder }: Standing): Promise<{ kinds: Kind[]; stamps: string[] }> {
  if (!worktree) {
    const unread = "folder that git can no longer read, with all that is in it";
    return { kinds: [[hasFolder ? [record.top] : [], unread, unread]], stamps: [] };
  }
  const [files, modules] = await Promise.all([worktree.uncommitted(true), submodules(worktree)]);
  const stamps: string[] = [];
  await inBatches(files, async ({ name, state }) => {
    // A log that grows would make every preview stale.
    const stats = state === "ignored" ? undefined : await lstat(onDisk(record.top, name)).catch(() => undefined);
    stamps.push(`${name} ${stats?.size} ${stats?.mtimeMs}`);
  });
  const named = (wanted: string): string[] => files.flatMap(({ name, state }) => (state === wanted ? shown(name) : []));
  const unpushed = "with whatever was not pushed from there";
  const kinds: Kind[] = [
    [named("changed"), "file with uncommitted changes", "files with uncommitted changes"],
    [named("untracked"), "untracked file", "untracked files"],
    [named("ignored"), "ignored file or folder", "ignored files or folders"],
    [modules.map(shown), `submodule, ${unpushed}`, `submodules, ${unpushed}`],
  ];
  return { kinds, stamps: stamps.sort() };
}

function isCheckedOutElsewhere({ checkouts, own, record }: Standing): boolean {
  return checkouts.some((checkout) => checkout !== own && checkout.branch === record.branch);
}

export async function previewDiscard(standing: Standing): Promise<PreviewDiscardResponse> {
  const { record, repository, head, branchTip } = standing;
  const branchStays = isCheckedOutElsewhere(standing);
  const only = [head, branchTip, "--not", branchStays ? "" : `--exclude=${record.branch}`, "--branches"].filter(
    Boolean,
  );
  const commits = repository && head ? await repository.subjects(...only) : [];
  const pushed = commits.length > 0 && (await repository?.count(...only, "--remotes")) === 0;
  const files = await filesLost(standing);
  const kinds: Kind[] = [
    [commits, "commit that no other branch has", "commits that no other branch has"],
    ...files.kinds,
  ];
  return create(PreviewDiscardResponseSchema, {
    losses: kinds
      .filter(([items]) => items.length > 0)
      .map(([items, one, several]) => ({
        title: counted(items.length, one, several),
        items: items.slice(0, MAX_ITEMS),
        moreItems: Math.max(0, items.length - MAX_ITEMS),
      })),
    digest: shortHash(JSON.stringify([record.branch, kinds, files.stamps]), 32),
    notes: [
      pushed && "Those commits were pushed, and the remote keeps its copy.",
      !standing.hasFolder && "Its folder has been deleted already.",
      branchStays && "Its branch stays, since it is checked out elsewhere.",
    ].filter((note) => note !== false),
  });
}

/** Deletes the folder and the branch, whatever they hold. */
export async function remove(standing: Standing, signal: AbortSignal): Promise<void> {
  const { record, worktree, own, branchTip } = standing;
  const git = async (...args: string[]): Promise<void> =>
    requireSuccess(await runErrand("git", args, { folder: record.repository, signal }), "Discarding", "Try again.");
  if (!worktree) await rm(record.top, { recursive: true, force: true });
  if (own) await git("worktree", "remove", "--force", "--", record.top);
  if (branchTip && !isCheckedOutElsewhere(standing)) await git("branch", "--quiet", "-D", "--", record.branch);
}
