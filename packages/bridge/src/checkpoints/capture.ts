import { lstat, rm, utimes } from "node:fs/promises";
import { join } from "node:path";
import { git, gitRecords, gitText } from "@compa/local/git/git";
import type { Name } from "@compa/local/git/name";
import { batches, inBatches } from "./batches.ts";
import { findIgnoring, trackedThoughIgnored } from "./ignoring.ts";
import { onDisk } from "./names.ts";
import { type Snapshot, usualFor } from "./snapshot.ts";
import type { Ledger, ShadowCall, Store } from "./store.ts";
import { type FoundFile, type Skipped, survey } from "./survey.ts";
import { type Entry, Walk } from "./walk.ts";

/** Git compares whole seconds, and some file systems keep only every second one. */
const TICK_MS = 2000;

export interface Wishes {
  /** Files to save even if they are ignored. */
  wanted?: readonly Name[];
  /** What an action is about to delete or overwrite. */
  named?: readonly Name[];
}

async function untracked(call: ShadowCall): Promise<Entry[]> {
  const names = await gitRecords(["ls-files", "-z", "--others", "--directory"], call);
  return names.map((name) => ({ name: name.replace(/\/$/, ""), isFolder: name.endsWith("/") }));
}

async function forget(call: ShadowCall, names: Name[]): Promise<void> {
  if (names.length > 0) await git(["update-index", "-z", "--force-remove", "--stdin"], { ...call, names });
}

/** The files in our index that were changed, and those that are gone or have to be read afresh. */
async function compare(call: ShadowCall, ledger: Ledger): Promise<{ changed: Name[]; gone: Name[] }> {
  const records = await gitRecords(["diff-files", "-z", "--name-status"], call);
  const [changed, gone]: [Name[], Name[]] = [[], []];
  for (const [status, name = ""] of batches(records, 2)) (status === "M" ? changed : gone).push(name);
  const seen = new Set(changed.concat(gone));
  await inBatches(ledger.recent, async ([name, changedAt]) => {
    if (seen.has(name)) return;
    const stats = await lstat(onDisk(call.folder, name)).catch(() => undefined);
    if (stats?.ctimeMs !== changedAt) gone.push(name);
  });
  return { changed, gone };
}

async function walkFrom(store: Store, call: ShadowCall, ledger: Ledger, wishes: Wishes, start: Promise<Entry[]>) {
  const [ignoring, entries] = await Promise.all([findIgnoring(call), start]);
  const { root, ours } = store;
  if (ignoring.indexStamp !== ledger.indexStamp) {
    ledger.tracked = await trackedThoughIgnored(root, call.signal);
    ledger.indexStamp = ignoring.indexStamp;
  }
  const wanted = ledger.tracked.concat(wishes.wanted ?? []);
  const walk = new Walk({ root, ours, ignoring, wanted, named: wishes.named ?? [], signal: call.signal });
  await walk.run(entries);
  return walk;
}

/** What a snapshot would leave out now. It changes nothing. */
export async function foresee(store: Store, named: Name[], signal: AbortSignal): Promise<Skipped> {
  const call = store.call(signal);
  const ledger = await store.ledger();
  const [{ changed }, walk] = await Promise.all([
    compare(call, ledger),
    walkFrom(store, call, ledger, { named }, untracked(call)),
  ]);
  return (await survey(store.root, changed, walk, store.room(ledger))).skipped;
}

function commonest(files: FoundFile[]): number | undefined {
  const counts = new Map<number, number>();
  for (const { mode } of files) if (mode && !(mode & 0o111)) counts.set(mode, (counts.get(mode) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

function note(ledger: Ledger, files: FoundFile[], dropped: Name[], startedAt: number): number {
  ledger.usualMode ??= commonest(files);
  const usualMode = ledger.usualMode ?? 0o644;
  const modes = new Map(ledger.modes);
  const gone = new Set(dropped);
  for (const name of gone) modes.delete(name);
  for (const { name, mode, bytes } of files) {
    if (mode === undefined || mode === usualFor(usualMode, (mode & 0o100) !== 0)) modes.delete(name);
    else modes.set(name, mode);
    ledger.bytes += bytes;
  }
  ledger.modes = [...modes];
  const changes = new Map([
    ...ledger.recent.filter(([name]) => !gone.has(name)),
    ...files.map(({ name, changedAt }): [Name, number] => [name, changedAt]),
  ]);
  ledger.recent = [...changes].filter(([, changedAt]) => changedAt > startedAt - TICK_MS);
  return usualMode;
}

/** Brings our index up to date. Files not reached by `deadline` are skipped, and the next snapshot goes on from there. */
export async function capture(store: Store, wishes: Wishes, deadline: number, signal: AbortSignal): Promise<Snapshot> {
  const startedAt = Date.now();
  const call = store.call(signal);
  const index = join(store.directory, "index");
  // One bridge runs, and it does one thing at a time here, so a lock is one that a kill left behind.
  const [ledger] = await Promise.all([store.ledger(), rm(`${index}.lock`, { force: true })]);
  const comparing = compare(call, ledger);
  const start = Promise.all([comparing, untracked(call)]).then(async ([{ gone }, entries]) => {
    await forget(call, gone);
    // An entry hides a folder that has taken its place.
    return gone.length > 0 ? untracked(call) : entries;
  });
  const walk = await walkFrom(store, call, ledger, wishes, start);
  const { changed, gone } = await comparing;
  const { files, skipped } = await survey(store.root, changed, walk, store.room(ledger));
  const usualMode = note(ledger, files, gone, startedAt);
  // First, since a file that is in the index is not looked at again.
  await store.keepLedger(ledger);
  for (const [position, batch] of [...batches(files, store.timeLimit.filesAtOnce)].entries()) {
    const names = batch.map(({ name }) => name);
    if (position > 0 && Date.now() > deadline) skipped.add("for lack of time", names);
    else await git(["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], { ...call, names });
  }
  const left = new Set(skipped.names());
  await forget(
    call,
    changed.filter((name) => left.has(name)),
  );
  const tree = await gitText(["write-tree"], call);
  // Git distrusts the times of files that are no older than the index, and one may have changed while it was read.
  await utimes(index, new Date(startedAt), new Date(startedAt)).catch(() => {});
  return {
    tree,
    usualMode,
    modes: ledger.modes,
    emptyFolders: walk.emptyFolders.sort(),
    unsaved: walk.ignored.concat([...left]).sort(),
    skipped: skipped.sentences(),
  };
}
