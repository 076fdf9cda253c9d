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

/** Whether git would report any change. Not so in a submodule or another repository, or for a file assumed unchanged. */
export async function watchesAll({ repository, dirty }: GitView, paths: ReadonlySet<string>): Promise<boolean> {
  const records = await repository.records(["ls-files", "-v", "-z"]).catch(() => []);
  const watched = new Set(records.flatMap((record) => (record.startsWith("H") ? shown(record.slice(2)) : [])));
  return watched.size > 0 && [...paths].every((path) => watched.has(path) || dirty.has(path));
}

/** The known files that may have changed between two views. Undefined if files may have come or gone. */
export function suspects(before: GitView, now: GitView, known: ReadonlyMap<string, unknown>): string[] | undefined {
  if (before.head !== now.head) return undefined;
  const paths = [...new Set([...before.dirty.keys(), ...now.dirty.keys()])];
  const stayed = (path: string): boolean => {
    const states = [before.dirty.get(path), now.dirty.get(path)];
    return states[0] === states[1] || (known.has(path) && states.every((state) => !state || state === "modified"));
  };
  return paths.every(stayed) ? paths.filter((path) => known.has(path)) : undefined;
}
