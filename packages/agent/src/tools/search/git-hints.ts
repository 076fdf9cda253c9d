// Git finds what changed in a third of the time that listing and examining every file takes here.
import { shown } from "@compa/local/git/name";
import { Repository } from "@compa/local/git/repository";
import type { Site } from "../tool.ts";

export interface GitView {
  repository: Repository;
  head: string;
  /** Each uncommitted file, and whether it is only modified. */
  dirty: Map<string, "modified" | "untracked" | "deleted">;
}

/** Undefined without git, or if it fails: it only saves time. */
export async function gitView({ workspace, env }: Site, signal: AbortSignal): Promise<GitView | undefined> {
  try {
    const repository = await Repository.open(workspace, signal, env);
    if (!repository) return undefined;
    const [files, head] = await Promise.all([repository.uncommitted(), repository.commit("HEAD")]);
    const dirty: GitView["dirty"] = new Map();
    for (const { name, state, deleted } of files) {
      dirty.set(shown(name), state === "untracked" ? state : deleted ? "deleted" : "modified");
    }
    return { repository, head, dirty };
  } catch {
    return undefined;
  }
}

/** The files of which git would report any change: none in a submodule or another repository, or assumed unchanged. */
export async function watchedFiles({ repository, dirty }: GitView): Promise<Set<string>> {
  const watched = new Set<string>();
  for (const record of await repository.records(["ls-files", "-v", "-z"]).catch(() => [])) {
    if (record.startsWith("H")) watched.add(shown(record.slice(2)));
  }
  if (watched.size > 0) for (const path of dirty.keys()) watched.add(path);
  return watched;
}

/** The files that may have changed, come or gone between two views. Undefined if git cannot tell. */
export async function suspects(before: GitView, now: GitView): Promise<string[] | undefined> {
  const uncommitted = [...before.dirty.keys(), ...now.dirty.keys()];
  if (before.head === now.head) return uncommitted;
  if (!before.head || !now.head) return undefined;
  const between = ["diff-tree", "-r", "-z", "--name-only", "--relative", before.head, now.head];
  const committed = await now.repository.records(between).catch(() => undefined);
  return committed && [...uncommitted, ...committed.map(shown)];
}

/** False if files may have come or gone between two views. */
export function hasSameFiles(before: GitView, now: GitView, known: ReadonlyMap<string, unknown>): boolean {
  const stayed = (path: string): boolean => {
    const states = [before.dirty.get(path), now.dirty.get(path)];
    return states[0] === states[1] || (known.has(path) && states.every((state) => !state || state === "modified"));
  };
  return before.head === now.head && [...before.dirty.keys(), ...now.dirty.keys()].every(stayed);
}
