import type { Name } from "@compa/local/git/name";
import { CheckpointKind } from "@compa/proto/checkpoint";
import type { CheckpointRecord } from "./records.ts";
import type { Store } from "./store.ts";
import { changedNames } from "./versions.ts";

/** What other sessions did in the folder between a checkpoint and its end. Snapshots alone cannot tell who did what. */
interface Others {
  labels: string[];
  /** Files that their edit actions named, and ours did not. */
  theirs: Set<Name>;
  /** Files that they may have changed too, with the agent's name. */
  shared: Map<Name, string>;
}

export async function othersDuring(store: Store, record: CheckpointRecord, all: CheckpointRecord[]): Promise<Others> {
  const [from, to] = [record.at, record.endedAt ?? Number.POSITIVE_INFINITY];
  const turn = record.kind === CheckpointKind.ACTION ? all.find(({ id }) => id === record.parent) : record;
  const ours = new Set(turn?.edits?.map(([name]) => name));
  const others: Others = { labels: [], theirs: new Set(), shared: new Map() };
  if (record.kind === CheckpointKind.UNDO) return others;
  for (const { kind, session, agentLabel, at, endedAt, edits = [], before, after } of all) {
    if (kind !== CheckpointKind.TURN || session === record.session || at >= to || (endedAt ?? to) <= from) continue;
    const edited = edits.filter(([, editedAt]) => editedAt >= from && editedAt <= to);
    if (at < from && endedAt === undefined && edited.length === 0) continue;
    if (!others.labels.includes(agentLabel)) others.labels.push(agentLabel);
    for (const [name] of edited) {
      others.shared.set(name, agentLabel);
      if (!ours.has(name)) others.theirs.add(name);
    }
    if (!before || !after || at < from || (endedAt ?? to) > to) continue;
    for (const name of await changedNames(store, await store.read(before), await store.read(after))) {
      if (!ours.has(name)) others.shared.set(name, agentLabel);
    }
  }
  return others;
}
