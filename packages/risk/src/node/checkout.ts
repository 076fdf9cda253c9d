import { realpathSync } from "node:fs";
import { baseName, parentOf, posixPath } from "../files/places.ts";
import type { Situation } from "../rules/rule.ts";
import { attempt, foldersUp, native, readText, status } from "./disk.ts";
import { pointedAt } from "./repository.ts";

function real(path: string): string | undefined {
  return status(path) && attempt(() => posixPath(realpathSync.native(native(path))));
}

/** A worktree's own git folder. Anyone can write a `.git` file that names one, so it must name this folder too. */
export function worktreeFolderOf(root: string): string | undefined {
  const pointer = /^gitdir: (.+)/.exec(readText(`${root}/.git`) ?? "")?.[1];
  const own = pointer && real(pointedAt(root, pointer.trim()));
  if (!own || baseName(parentOf(own)) !== "worktrees") return undefined;
  const back = readText(`${own}/gitdir`)?.trim();
  if (!back || baseName(back) !== ".git" || real(parentOf(pointedAt(own, back))) !== root) return undefined;
  return own;
}

function repositoryOf(root: string): string | undefined {
  const own = worktreeFolderOf(root);
  if (!own) return undefined;
  const common = parentOf(parentOf(own));
  return baseName(common) === ".git" ? parentOf(common) : common;
}

/** The repository or worktree that holds a folder. */
export function checkoutOf(folder: string): Situation["checkout"] {
  const start = real(posixPath(folder));
  const root = start && [...foldersUp(start)].find((each) => status(`${each}/.git`));
  return root ? { root, main: repositoryOf(root) ?? root } : undefined;
}
