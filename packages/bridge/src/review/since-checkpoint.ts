import { gitRecords } from "@compa/local/git/git";
import type { Name } from "@compa/local/git/name";
import { CheckpointKind } from "@compa/proto/checkpoint";
import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import { isUnder, listed } from "../checkpoints/names.ts";
import type { CheckpointRecord } from "../checkpoints/records.ts";
import type { Snapshot } from "../checkpoints/snapshot.ts";
import type { Store } from "../checkpoints/store.ts";
import { type Comparison, LIST_FLAGS, namesOf, parseChanges, SIZE_LIMIT } from "./changes.ts";

/** The names that changed during these turns. One that has not ended lasts until `now`. */
async function touchedBy(store: Store, turns: CheckpointRecord[], now: Snapshot): Promise<Set<Name>> {
  const pairs = new Set<string>();
  for (const { before, after } of turns) {
    if (before) pairs.add(`${(await store.read(before)).tree} ${(after ? await store.read(after) : now).tree}\n`);
  }
  const input = Buffer.from([...pairs].join(""));
  const args = ["diff-tree", "--stdin", "-r", "-z", "--name-only"];
  const records = await store.withObjects((call) => gitRecords(args, { ...call, input }));
  // Git repeats each pair, on a line that runs into the next name.
  return new Set(records.map((record) => record.replace(/^([0-9a-f]{40} [0-9a-f]{40}\n)+/, "")));
}

/** The files that a session's turns changed, from before the first of them to now. Or why that cannot be shown. */
export async function sinceCheckpoint(
  { records, stores, turns: reports }: Checkpoints,
  terms: { root: string; session: string; lastTurnOnly: boolean },
): Promise<Comparison | string> {
  const { root, session, lastTurnOnly } = terms;
  const { unavailable } = await reports.locate(root);
  if (unavailable) return unavailable;
  await reports.recorded();
  const store = await stores.of(root);
  return store.exclusively(async () => {
    const all = records
      .ofSession(session, -1)
      .filter((each) => each.kind === CheckpointKind.TURN && each.root === root);
    const turns = lastTurnOnly ? all.slice(0, 1) : all;
    const snapshot = turns.findLast(({ before }) => before)?.before;
    if (!snapshot) return turns[0]?.failure ?? "No turn of this session has a checkpoint yet.";
    const base = await store.read(snapshot);
    const now = await store.read(await store.take());
    const args = [...SIZE_LIMIT, "diff-tree", "-r", ...LIST_FLAGS, base.tree, now.tree];
    const [found, touched] = await Promise.all([
      store.withObjects((call) => gitRecords(args, call)),
      touchedBy(store, turns, now),
    ]);
    const theirs = parseChanges(found).filter((change) => namesOf(change).some((name) => touched.has(name)));
    // A file that one snapshot left out has not come or gone.
    const [unsavedThen, unsavedNow] = [new Set(base.unsaved), new Set(now.unsaved)];
    const isKnown = ({ name, old, now }: (typeof theirs)[number]): boolean =>
      (old?.name === name || !isUnder(unsavedThen, name)) && (now !== undefined || !isUnder(unsavedNow, name));
    const unknown = theirs.filter((change) => !isKnown(change)).map(({ name }) => name);
    const notes = [
      turns.some(({ late, before }) => late || !before) &&
        "A checkpoint came late or failed, so changes may be missing.",
      unknown.length > 0 && `Not shown, being ignored or left out of a checkpoint: ${listed(unknown)}.`,
      ...now.skipped,
    ].filter((note) => note !== false);
    const withObjects: Comparison["withObjects"] = (work) => store.withObjects(work);
    return { root, changes: theirs.filter(isKnown), notes, origin: { snapshot }, withObjects };
  });
}
