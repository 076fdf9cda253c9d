import type { Name } from "@compa/local/git/name";
import { shortHash } from "@compa/local/text/short-hash";
import { CheckpointKind } from "@compa/proto/checkpoint";
import { mergeOut } from "./merge.ts";
import { isUnder, listed, parentsOf } from "./names.ts";
import { othersDuring } from "./others.ts";
import type { CheckpointRecord } from "./records.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Store } from "./store.ts";
import { changedNames, isSame, type Version, type View, viewOf } from "./versions.ts";

/** What an undo does to one file. Undefined means that it is not there. */
export interface Step {
  name: Name;
  now: Version | undefined;
  target: Version | undefined;
  merged?: boolean;
  /** Why the person has to choose. */
  overlap?: string;
}

export interface Plan {
  steps: Step[];
  notes: string[];
  digest: string;
  /** The id of the snapshot that it was made against. */
  now: string;
  /** Folders that were there, though empty, at the checkpoint. */
  emptyFolders: Name[];
}

export function fileId(name: Name): string {
  return shortHash(name, 16);
}

/** The checkpoint's snapshot, then those of its turn's later actions, which may have saved ignored files that it lacks. */
export function basesOf(store: Store, record: CheckpointRecord, all: CheckpointRecord[]): Promise<Snapshot[]> {
  const turn = record.kind === CheckpointKind.ACTION ? record.parent : record.id;
  const later = all.filter(
    ({ kind, parent, at }) => kind === CheckpointKind.ACTION && turn && parent === turn && at >= record.at,
  );
  const ids = new Set([record, ...later.reverse()].flatMap(({ before }) => before ?? []));
  return Promise.all([...ids].map((id) => store.read(id)));
}

export async function changedSince(store: Store, bases: Snapshot[], end: Snapshot): Promise<Set<Name>> {
  const names = new Set<Name>();
  for (const [position, base] of bases.entries()) {
    if (position > 0 && base.unsaved.join("\0") === bases[position - 1]?.unsaved.join("\0")) continue;
    for (const name of await changedNames(store, base, end)) names.add(name);
  }
  return names;
}

/** The files that differ at the end, each as the first base that knows it has it. */
async function originals(store: Store, bases: Snapshot[], end: Snapshot) {
  const names = await changedSince(store, bases, end);
  const before = new Map<Name, Version | undefined>();
  const unknown = new Set(names);
  for (const base of bases) {
    if (unknown.size === 0) break;
    const view = await viewOf(store, base, unknown);
    for (const name of unknown) {
      // A later base that merely lacks a file does not show that the turn made it.
      if (view.isUnknown(name) || (base !== bases[0] && !view.get(name))) continue;
      before.set(name, view.get(name));
      unknown.delete(name);
    }
  }
  return { names, before, unknown: [...unknown] };
}

/** What the first base left out, and the end no longer has. */
function lost([first]: Snapshot[], end: Snapshot, changed: Set<Name>): Name[] {
  const unsaved = new Set(end.unsaved);
  const accounted = new Set([...changed, ...end.unsaved].flatMap((name) => [...parentsOf(name), name]));
  return (first?.unsaved ?? []).filter((name) => !accounted.has(name) && !isUnder(unsaved, name));
}

async function present(store: Store, names: Set<Name>, taken: string): Promise<{ id: string; view: View }> {
  const view = await viewOf(store, await store.read(taken), names);
  const wanted = [...names].filter((name) => view.isUnknown(name));
  if (wanted.length === 0) return { id: taken, view };
  const id = await store.take({ wanted });
  return { id, view: await viewOf(store, await store.read(id), names) };
}

/** Takes a snapshot, and works out how to reverse a checkpoint's changes from there. */
export async function planUndo(store: Store, record: CheckpointRecord, all: CheckpointRecord[]): Promise<Plan> {
  const taken = await store.take({ wanted: record.after ? [] : record.edits?.map(([name]) => name) });
  const bases = await basesOf(store, record, all);
  const end = await store.read(record.after ?? taken);
  const { names, before, unknown } = await originals(store, bases, end);
  const [atEnd, current, others] = await Promise.all([
    viewOf(store, end, names),
    present(store, names, taken),
    othersDuring(store, record, all),
  ]);
  const steps: Step[] = [];
  const [unsavable, theirs]: [Name[], Name[]] = [[], []];
  for (const [name, target] of before) {
    const [after, now] = [atEnd.get(name), current.view.get(name)];
    const sharer = others.shared.get(name);
    if (isSame(target, after)) continue;
    if (current.view.isUnknown(name)) unsavable.push(name);
    else if (isSame(target, now)) continue;
    else if (after && others.theirs.has(name)) theirs.push(name);
    else if (sharer) steps.push({ name, now, target, overlap: `${sharer} may have changed it at the same time` });
    else if (isSame(now, after)) steps.push({ name, now, target });
    else {
      const merged = await mergeOut(store, target, after, now);
      if (!merged)
        steps.push({ name, now, target, overlap: now ? "It has been changed since" : "It has been deleted since" });
      else if (!isSame(merged, now)) steps.push({ name, now, target: merged, merged: true });
    }
  }
  steps.sort((a, b) => Number(!a.overlap) - Number(!b.overlap) || (a.name < b.name ? -1 : 1));
  const gone = lost(bases, end, names);
  const notes = [
    gone.length > 0 && `Deleted, and not in the checkpoint: ${listed(gone)}.`,
    others.labels.length > 0 &&
      `Another session (${others.labels.join(", ")}) worked here at the same time. What its commands changed may be listed too.`,
    theirs.length > 0 && `Left alone, as the other session's edits: ${listed(theirs)}.`,
    unknown.length > 0 && `Left alone, since the checkpoint does not hold them: ${listed(unknown)}.`,
    unsavable.length > 0 && `Left alone, since they cannot be saved first: ${listed(unsavable)}.`,
  ].filter((note) => note !== false);
  const digest = shortHash(JSON.stringify([record.id, steps]), 32);
  return { steps, notes, digest, now: current.id, emptyFolders: bases[0]?.emptyFolders ?? [] };
}
