import { access, constants, copyFile, lstat, mkdir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import type { Name } from "@compa/local/git/name";
import type { Repository, Uncommitted } from "@compa/local/git/repository";
import { asManyAsFit, inBatches } from "../checkpoints/batches.ts";
import { listed, onDisk } from "../checkpoints/names.ts";
import { MEGABYTE } from "../checkpoints/survey.ts";
import type { WorktreeRecord } from "../worktrees/records.ts";
import { type Comparison, LIST_FLAGS, parseChanges, SIZE_LIMIT } from "./changes.ts";

const MAX_READ_BYTES = 200 * MEGABYTE;
const MAX_READ_FILES = 20_000;

interface Base {
  /** Empty before the first commit. */
  commit: string;
  label: string;
}

export async function lastCommit(repository: Repository): Promise<Base> {
  return { commit: await repository.commit("HEAD"), label: "the last commit" };
}

/** Where the current branch left the one that it came from. The main branch itself is compared with what was pushed. */
export async function branchPoint(repository: Repository, worktree: WorktreeRecord | undefined): Promise<Base> {
  const { remotes } = repository;
  const remote = remotes.includes("origin") ? "origin" : (remotes[0] ?? "origin");
  const [branch, remoteHead, last] = await Promise.all([
    repository.branch(),
    repository.text(["symbolic-ref", "--quiet", `refs/remotes/${remote}/HEAD`], { tolerate: 1 }),
    lastCommit(repository),
  ]);
  if (!last.commit) return last;
  const trunks = remoteHead ? [remoteHead.slice(`refs/remotes/${remote}/`.length)] : ["main", "master"];
  const choices = worktree
    ? [[`refs/heads/${worktree.base}`], [worktree.start]]
    : trunks.map((name) => [...(name === branch ? [] : [`refs/heads/${name}`]), `refs/remotes/${remote}/${name}`]);
  for (const refs of choices) {
    const commits = await Promise.all(refs.map((ref) => repository.commit(ref)));
    const found = refs.find((_ref, at) => commits[at]);
    // With several, git finds the nearest point on any, so a local branch that lags its remote adds nothing.
    const commit =
      found && (await repository.text(["merge-base", "HEAD", ...commits.filter(Boolean)], { tolerate: 1 }));
    if (found && commit) return { commit, label: /^refs\/\w+\/(.*)/.exec(found)?.[1] ?? found.slice(0, 7) };
  }
  return last;
}

/** With its time, by which git tells which entries it may trust. */
async function copyIndex(from: string, to: string): Promise<void> {
  await Promise.all([rm(to, { force: true }), rm(`${to}.lock`, { force: true })]);
  const stats = await stat(from).catch(() => undefined);
  if (!stats) return;
  await copyFile(from, to);
  await utimes(to, stats.atime, stats.mtime);
}

/** The smallest first, while there is room. */
async function readable(root: string, present: Uncommitted[]): Promise<Name[]> {
  const sized: { name: Name; size: number }[] = [];
  await inBatches(present, async ({ name }) => {
    const path = onDisk(root, name);
    const stats = name.endsWith("/") ? undefined : await lstat(path).catch(() => undefined);
    const denied = stats?.isFile() && (await access(path, constants.R_OK).catch(() => true));
    if (stats && !denied) sized.push({ name, size: stats.size });
  });
  sized.sort((a, b) => a.size - b.size);
  return asManyAsFit(sized.slice(0, MAX_READ_FILES), MAX_READ_BYTES, ({ size }) => size).map(({ name }) => name);
}

/** From a commit to the files as they are. They are staged in an index and objects of our own, kept in `scratch`. */
export async function sinceCommit(
  repository: Repository,
  terms: { base: Promise<Base>; scratch: string; isHidden(name: Name): boolean },
): Promise<Comparison> {
  const root = repository.folder;
  const variables = {
    GIT_INDEX_FILE: join(terms.scratch, "index"),
    GIT_OBJECT_DIRECTORY: join(terms.scratch, "objects"),
    // Quoted, since a ":" would end it.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(repository.objects),
  };
  const [base, all] = await Promise.all([
    terms.base,
    repository.uncommitted(),
    mkdir(variables.GIT_OBJECT_DIRECTORY, { recursive: true, mode: 0o700 }).then(() =>
      copyIndex(join(repository.gitFolder, "index"), variables.GIT_INDEX_FILE),
    ),
  ]);
  const files = all.filter(({ name }) => !terms.isHidden(name));
  const present = files.filter(({ deleted }) => !deleted);
  const staged = await readable(root, present);
  const stage = async (names: Name[], ...flags: string[]): Promise<void> => {
    const args = ["-c", "core.looseCompression=0", "update-index", "-z", ...flags, "--stdin"];
    if (names.length > 0) await repository.text(args, { variables, names });
  };
  await stage(
    files.flatMap(({ name, deleted }) => (deleted ? name : [])),
    "--force-remove",
  );
  await stage(staged, "--add", "--remove", "--replace");
  const old = base.commit || (await repository.text(["hash-object", "-t", "tree", "--stdin"]));
  const args = [...SIZE_LIMIT, "diff-index", "--cached", "--relative", ...LIST_FLAGS, old, "--"];
  const changes = parseChanges(await repository.records(args, { variables }));
  const read = new Set(staged);
  const left = present.flatMap(({ name }) => (read.has(name) ? [] : name));
  const notes =
    left.length > 0 ? [`Not shown, being too large, unreadable or another repository: ${listed(left)}.`] : [];
  const withObjects: Comparison["withObjects"] = (work) => repository.run(work, { variables });
  return { root, changes, notes, base: base.label, origin: { repository }, withObjects };
}
