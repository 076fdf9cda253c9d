import { lstatSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename } from "node:path";
import { create } from "@bufbuild/protobuf";
import { isInside } from "@compa/local/files/paths";
import { type Name, shown } from "@compa/local/git/name";
import { Cover, type UndoCover, UndoCoverSchema } from "@compa/proto/request";
import { native } from "@compa/risk/disk";
import type { Subject } from "../policy/subject.ts";
import { nameOf, onDisk } from "./names.ts";

/** How many folders are searched for a repository that a delete would take with it. */
const MAX_SEARCHED = 300;

export function covered(cover: Cover, text: string): UndoCover {
  return create(UndoCoverSchema, { cover, text });
}

export function changesFiles({ action, rating }: Subject): boolean {
  return rating.level !== "low" && action.kind !== "read" && action.kind !== "fetch";
}

export function isDestructive({ rating }: Subject): boolean {
  return rating.level === "high" || rating.level === "critical" || rating.reasons.some(({ harms }) => harms);
}

function savableName(root: string, path: string): Name | undefined {
  const name = nameOf(root, path);
  return name === undefined || /(^|\/)\.git(\/|$)/i.test(name) ? undefined : name;
}

/** The names in the workspace that an action changes, each with what is lost there. */
function losses({ rating }: Subject, root: string) {
  return (rating.trace?.touches ?? []).flatMap(({ kind, names: [path], loses }) => {
    const name = kind === "edit" && path ? savableName(root, native(path)) : undefined;
    return name === undefined ? [] : [{ name, loses }];
  });
}

/** An allowed action waits for this, and through the thread pool it takes ten times as long. */
function isFile(root: string, name: Name): boolean {
  try {
    return lstatSync(onDisk(root, name), { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}

/** The files in the workspace that an action would delete or write. */
export function namedBy(subject: Subject, root: string): Name[] {
  const named = new Set<Name>();
  for (const { name, loses } of losses(subject, root)) {
    // `mkdir -p data` writes to a folder, and loses nothing in it.
    const isLost = loses === "content" ? isFile(root, name) : loses;
    if (isLost || subject.action.kind === "edit") named.add(name);
  }
  return [...named];
}

/** The first repository among these folders, or not far below them. */
async function repositoryIn(root: string, tops: Name[]): Promise<Name | undefined> {
  const folders = [...tops];
  for (const [position, folder] of folders.entries()) {
    if (position >= MAX_SEARCHED) break;
    const entries = await readdir(onDisk(root, folder), { withFileTypes: true, encoding: "latin1" }).catch(() => []);
    if (entries.some(({ name }) => name === ".git")) return folder;
    for (const entry of entries) {
      if (entry.isDirectory() && entry.name !== "node_modules") folders.push(`${folder && `${folder}/`}${entry.name}`);
    }
  }
  return undefined;
}

/** What undo could do about an action, if the files that it names are saved. */
export async function coverOf(subject: Subject, root: string, named: Name[]): Promise<UndoCover> {
  const { action, rating } = subject;
  if (action.kind === "edit") {
    return named.length > 0
      ? covered(Cover.FULL, "Undo can take this edit back.")
      : covered(Cover.NONE, "Undo cannot take this back: the file is not one of the workspace's.");
  }
  const changing = rating.reasons.filter(({ level }) => level !== "low");
  const beyond = changing.filter(({ level, harms }) =>
    harms ? savableName(root, native(harms)) === undefined : level !== "medium",
  );
  // As `git reset --hard` does where the workspace is a part of a repository.
  const takesIn = beyond.some(({ harms }) => harms && isInside(native(harms), root));
  if (beyond.length === changing.length && !takesIn) {
    return covered(Cover.NONE, "Undo cannot take this back: it restores only the workspace's files.");
  }
  const partly = (rest: string): UndoCover =>
    covered(Cover.PARTIAL, `Undo can restore the workspace's files, but not ${rest}.`);
  if (beyond.length > 0) return partly("the rest of what this does");
  if (changing.some(({ vague }) => vague)) return partly("ignored ones that this deletes");
  const gone = losses(subject, root).flatMap(({ name, loses }) => (loses === "all" ? [name] : []));
  const repository = await repositoryIn(root, gone);
  if (repository !== undefined) return partly(`the git history in ${shown(repository) || basename(root)}`);
  if (action.kind === "tool" && action.server) return partly(`what else ${action.server} does`);
  if (changing.every(({ deletes }) => deletes)) return covered(Cover.FULL, "Undo can restore what this deletes.");
  return covered(Cover.FULL, "Undo can restore the workspace's files. Commits, and changes elsewhere, would stay.");
}
