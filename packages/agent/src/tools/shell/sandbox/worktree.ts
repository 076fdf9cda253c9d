// A git worktree keeps its index and history in the main checkout's .git, where "git add" and "git commit" must write.
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "@compa/risk/disk";
import { worktreeFolderOf } from "@compa/risk/node";
import { isWithin } from "@compa/risk/places";

/** Not the settings and hooks, nor any other checkout's index and HEAD. */
const SHARED = ["objects", "refs", "reftable", "logs", "lfs"];

/** Real paths. None unless the workspace is the top of a worktree. */
export function worktreeFolders(workspace: string): string[] {
  const own = worktreeFolderOf(workspace);
  if (!own || isWithin(own, workspace)) return [];
  const shared = SHARED.map((name) => join(dirname(dirname(own)), name));
  // A link could lead anywhere.
  return [own, ...shared.filter((path) => attempt(() => realpathSync(path)) === path)];
}
