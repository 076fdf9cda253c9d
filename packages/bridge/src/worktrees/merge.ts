import { Repository } from "@compa/local/git/repository";
import { requireSuccess } from "@compa/local/processes/errand";
import { refusal } from "@compa/local/refusal";
import { listed } from "../checkpoints/names.ts";
import { runErrand } from "../repository/errand.ts";
import { countUnmerged, type Standing } from "./standing.ts";

const UNCHANGED = "Nothing was merged.";

/** Makes the merged commit among the objects alone, so that a conflict touches no file. */
async function mergedCommit(repository: Repository, standing: Standing, signal: AbortSignal): Promise<string> {
  const { record, head, baseTip } = standing;
  if ((await repository.count(baseTip, `^${head}`)) === 0) return head;
  const errand = { folder: repository.top, signal };
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", baseTip, head];
  const merging = await runErrand("git", ["-c", "core.quotePath=false", ...args], errand);
  if (merging.end === 1) {
    const files = merging.output.replace(/^[0-9a-f]{40,64}\n?/, "");
    const next = `Ask the agent to merge ${record.base} into its branch, then merge again.`;
    throw refusal(`It conflicts with ${record.base}. ${UNCHANGED} ${next}`, files);
  }
  requireSuccess(merging, "The merge", `${UNCHANGED} It needs git 2.38 or later.`);
  const signs = (await repository.text(["config", "--type=bool", "commit.gpgSign"], { tolerate: 1 })) === "true";
  const input = `Merge branch '${record.branch}' into ${record.base}\n`;
  const parents = ["-p", baseTip, "-p", head, ...(signs ? ["-S"] : [])];
  const committing = await runErrand("git", ["commit-tree", ...parents, idIn(merging.output)], { ...errand, input });
  requireSuccess(committing, "The merge", UNCHANGED);
  return idIn(committing.output);
}

function idIn(output: string): string {
  const id = /^[0-9a-f]{40,64}$/m.exec(output)?.[0];
  if (!id) throw refusal(`Git gave no result. ${UNCHANGED}`, output);
  return id;
}

async function requireClean(target: Repository, base: string): Promise<void> {
  const changed = (await target.uncommitted()).filter(({ state }) => state === "changed").map(({ name }) => name);
  const underWay = await target.underWay();
  if (underWay) throw refusal(`A ${underWay} is under way in ${target.top}. ${UNCHANGED} Finish it first.`);
  if (changed.length === 0) return;
  throw refusal(`${base} has uncommitted changes: ${listed(changed)}. ${UNCHANGED} Commit or stash them first.`);
}

/** Returns how many commits the base gained. */
export async function merge(
  standing: Standing,
  isBusy: (folder: string) => boolean,
  signal: AbortSignal,
): Promise<number> {
  const { record, repository, worktree, head, baseTip } = standing;
  const { base, branch } = record;
  if (!repository || !head) throw refusal(`The branch ${branch} is gone, so there is nothing to merge. Discard it.`);
  if (!baseTip) {
    const why = base ? `The branch it came from, ${base}, is gone.` : "It came from a detached head, not a branch.";
    throw refusal(`${why} Push it, or run "git merge ${branch}" where you want it.`);
  }
  const loose = ((await worktree?.uncommitted()) ?? []).map(({ name }) => name);
  if (loose.length > 0) {
    throw refusal(`The worktree has uncommitted files: ${listed(loose)}. ${UNCHANGED} Commit or revert them first.`);
  }
  const commits = await countUnmerged(standing);
  if (commits === 0) return 0;
  const checkout = standing.checkouts.find((each) => each.branch === base);
  const target = checkout && (await Repository.open(checkout.folder, signal));
  if (target && isBusy(target.top)) throw refusal(`An agent is working in ${base}. ${UNCHANGED} Wait, or stop it.`);
  if (target) await requireClean(target, base);
  const commit = await mergedCommit(repository, standing, signal);
  // Both only ever move the branch forward, and refuse if it has moved or a file is in the way.
  const args = target
    ? ["merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit]
    : ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ".", `${commit}:refs/heads/${base}`];
  requireSuccess(await runErrand("git", args, { folder: (target ?? repository).top, signal }), "The merge", UNCHANGED);
  return commits;
}
