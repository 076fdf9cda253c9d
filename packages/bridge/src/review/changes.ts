import { create } from "@bufbuild/protobuf";
import type { GitCall } from "@compa/local/git/git";
import { type Name, shown } from "@compa/local/git/name";
import type { Repository } from "@compa/local/git/repository";
import { shortHash } from "@compa/local/text/short-hash";
import { type ChangedFile, ChangedFileSchema, ChangeKind } from "@compa/proto/review";
import { fileId } from "../checkpoints/plan.ts";

export const LINK = "120000";
const SUBMODULE = "160000";
export const EXECUTABLE = "100755";
const MAX_TEXT_BYTES = 16 * 1024 * 1024;

/** Makes git take a larger file for a binary one, and not read it. */
export const SIZE_LIMIT = ["-c", `core.bigFileThreshold=${MAX_TEXT_BYTES}`];
export const LIST_FLAGS = ["-z", "--raw", "--numstat", "--no-abbrev", "-M", "--no-ext-diff", "--no-textconv"];

export interface Side {
  name: Name;
  /** Git's, such as "100644". */
  mode: string;
  blob: string;
}

/** One file's change. A side is undefined where the file is not there. */
export interface Change {
  name: Name;
  old: Side | undefined;
  now: Side | undefined;
  added: number;
  removed: number;
  binary: boolean;
}

/** Changes whose two sides are git objects, so that they stay as they were shown while the files move on. */
export interface Comparison {
  /** The workspace's real path. */
  root: string;
  changes: Change[];
  notes: string[];
  base?: string;
  /** Where the old sides are from. */
  origin: { snapshot: string } | { repository: Repository };
  withObjects<T>(work: (call: GitCall) => Promise<T>): Promise<T>;
}

/** Reads what LIST_FLAGS print: a record for each file, then its counts in the same order. */
export function parseChanges(records: readonly string[]): Change[] {
  const changes: Change[] = [];
  let at = 0;
  const next = (): string => records[at++] ?? "";
  const side = (name: Name, mode = "", blob = "") => (mode === "000000" ? undefined : { name, mode, blob });
  while (records[at]?.startsWith(":")) {
    const [oldMode, mode, oldBlob, blob, status] = next().slice(1).split(" ");
    const oldName = next();
    const name = status?.startsWith("R") ? next() : oldName;
    const sides = { old: side(oldName, oldMode, oldBlob), now: side(name, mode, blob) };
    changes.push({ name, ...sides, added: 0, removed: 0, binary: false });
  }
  for (const change of changes) {
    const [added, removed] = next().split("\t");
    if (isRename(change)) at += 2;
    change.binary = added === "-";
    if (change.binary || isSubmodule(change)) continue;
    change.added = Number(added);
    change.removed = Number(removed);
  }
  return changes;
}

export function namesOf({ old, now }: Change): Name[] {
  return [...new Set([old?.name, now?.name])].filter((name) => name !== undefined);
}

function isRename(change: Change): boolean {
  return namesOf(change).length > 1;
}

export function isSubmodule({ old, now }: Change): boolean {
  return old?.mode === SUBMODULE || now?.mode === SUBMODULE;
}

export function versionOf({ old, now }: Change): string {
  return shortHash(JSON.stringify([old, now]), 16);
}

function kindOf(change: Change): ChangeKind {
  if (!change.old) return ChangeKind.ADDED;
  if (!change.now) return ChangeKind.DELETED;
  return isRename(change) ? ChangeKind.RENAMED : ChangeKind.MODIFIED;
}

function remarks(change: Change): string[] {
  const [from, to] = [change.old?.mode, change.now?.mode];
  if (isSubmodule(change)) return ["A submodule"];
  if (from === LINK && to && to !== LINK) return ["Was a symbolic link"];
  if (to === LINK && from && from !== LINK) return ["Becomes a symbolic link"];
  if ((to ?? from) === LINK) return ["A symbolic link"];
  if (to === EXECUTABLE && from !== to) return [from ? "Becomes executable" : "Executable"];
  return from === EXECUTABLE && to && to !== from ? ["No longer executable"] : [];
}

export function describeChange(change: Change): ChangedFile {
  const { name, old, now, added, removed, binary } = change;
  return create(ChangedFileSchema, {
    ...{ id: fileId(name), path: shown(name), kind: kindOf(change), added, removed, binary },
    oldPath: old && isRename(change) ? shown(old.name) : "",
    picture: /\.(png|jpe?g|gif|webp)$/i.test(name) && (now ?? old)?.mode !== LINK,
    notes: remarks(change),
    version: versionOf(change),
  });
}
