import { git, gitText } from "@compa/local/git/git";
import { shown } from "@compa/local/git/name";
import type { Repository } from "@compa/local/git/repository";
import { refusal } from "@compa/local/refusal";
import { CheckpointKind } from "@compa/proto/checkpoint";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import { listed } from "../checkpoints/names.ts";
import type { Step } from "../checkpoints/plan.ts";
import type { CheckpointRecord } from "../checkpoints/records.ts";
import { restore } from "../checkpoints/restore.ts";
import { usualFor } from "../checkpoints/snapshot.ts";
import type { Store } from "../checkpoints/store.ts";
import { type Version, type View, viewOf } from "../checkpoints/versions.ts";
import { type Change, type Comparison, EXECUTABLE, isSubmodule, LINK, namesOf, type Side } from "./changes.ts";
import { patchOf, readBlob, withoutHunk } from "./patch.ts";

interface Reverting {
  comparison: Comparison;
  change: Change;
  /** Zero for the whole file. */
  hunk: number;
  key: string;
  source: Pick<CheckpointRecord, "workspace" | "session" | "agentLabel">;
  at: number;
}

interface Present {
  version: Version;
  content: Buffer;
  /** How a line that git stores with "\n" ends in this file. */
  ending: string;
}

function stale(): ConnectError {
  return new ConnectError(
    "The file has changed since it was shown, so nothing was reverted. Look again.",
    Code.Aborted,
  );
}

/** What git stores for such a file is not what is on disk, and making the one from the other runs a program. */
async function requirePlain(repository: Repository, change: Change): Promise<void> {
  const args = ["check-attr", "-z", "--stdin", "filter", "ident", "working-tree-encoding"];
  const values = (await repository.records(args, { names: namesOf(change) })).filter((_value, at) => at % 3 === 2);
  if (values.every((value) => value === "unspecified" || value === "unset")) return;
  throw refusal("Git keeps this file through a filter, such as LFS. Revert it under Session, or at the desk.");
}

/** Throws unless the files are as they were shown. */
async function presentOf(store: Store, view: View, { comparison, change }: Reverting): Promise<Present | undefined> {
  const { now } = change;
  const names = namesOf(change);
  if (names.some((name) => view.isUnknown(name))) {
    throw refusal(`No checkpoint can hold ${listed(names)}, so a revert could not be undone. Revert it at the desk.`);
  }
  if (names.some((name) => name !== now?.name && view.get(name))) throw stale();
  if (!now) return undefined;
  const version = view.get(now.name);
  if (!version || (version.kind === "link") !== (now.mode === LINK)) throw stale();
  const content = await store.withObjects((call) => git(["cat-file", "blob", version.blob], call));
  const stored = version.blob === now.blob ? content : await readBlob(comparison, now);
  if (content.equals(stored)) return { version, content, ending: "\n" };
  const converts = "repository" in comparison.origin;
  if (!converts || content.toString("latin1").replaceAll("\r\n", "\n") !== stored.toString("latin1")) throw stale();
  return { version, content, ending: "\r\n" };
}

function save(store: Store, input: Buffer): Promise<string> {
  return store.withObjects((call) => gitText(["hash-object", "-w", "--no-filters", "--stdin"], { ...call, input }));
}

async function oldVersion(store: Store, reverting: Reverting, old: Side, usualMode: number): Promise<Version> {
  const { comparison } = reverting;
  const { origin } = comparison;
  if ("snapshot" in origin) {
    const version = (await viewOf(store, await store.read(origin.snapshot), new Set([old.name]))).get(old.name);
    if (!version) throw stale();
    return version;
  }
  if (old.mode === LINK) return { kind: "link", blob: await save(store, await readBlob(comparison, old)), mode: 0 };
  // With the line endings of a checkout.
  const args = ["cat-file", "--filters", `--path=${shown(origin.repository.prefix + old.name)}`, old.blob];
  const blob = await save(store, await origin.repository.bytes(args));
  return { kind: "file", blob, mode: usualFor(usualMode & ~0o111, old.mode === EXECUTABLE) };
}

async function stepsFor(store: Store, reverting: Reverting, before: string): Promise<Step[]> {
  const { comparison, change, hunk } = reverting;
  const { old, now } = change;
  const snapshot = await store.read(before);
  const present = await presentOf(store, await viewOf(store, snapshot, new Set(namesOf(change))), reverting);
  // Any other change is a single hunk, which stands for the whole file.
  if (hunk > 0 && old && now && present && old.mode !== LINK && now.mode !== LINK) {
    const content = withoutHunk(present.content, await patchOf(comparison, change), hunk, present.ending);
    if (!content) throw new ConnectError("This file has no such hunk. Look again.", Code.InvalidArgument);
    return [{ name: now.name, now: present.version, target: { ...present.version, blob: await save(store, content) } }];
  }
  const usualMode = present?.version.kind === "file" ? present.version.mode : snapshot.usualMode;
  const target = old && (await oldVersion(store, reverting, old, usualMode));
  return namesOf(change).map((name) => ({ name, now: undefined, target: name === old?.name ? target : undefined }));
}

/** Takes a checkpoint, then puts a file or a hunk back. Returns the checkpoint's id. */
export async function revert({ records, stores, turns }: Checkpoints, reverting: Reverting): Promise<string> {
  const { comparison, change, hunk, key, source, at } = reverting;
  const { root, origin } = comparison;
  if (isSubmodule(change)) throw refusal("A submodule cannot be reverted from here. Do it at the desk.");
  const { unavailable } = await turns.locate(root);
  if (unavailable) throw refusal(`A revert could not be undone here, so it is not offered. ${unavailable}`);
  if ("repository" in origin) await requirePlain(origin.repository, change);
  const store = await stores.of(root);
  const wanted = namesOf(change);
  return store.exclusively(async () => {
    const earlier = key && records.inFolder(root).find((each) => each.key === key && each.result);
    if (earlier) return earlier.id;
    const before = await store.take({ wanted });
    const steps = await stepsFor(store, reverting, before);
    const title = `Revert of ${hunk > 0 ? "a change in " : ""}${shown(change.name)}`;
    const { id } = records.add({ ...source, root, title, key, before, kind: CheckpointKind.UNDO, at });
    const failures = await restore(store, steps, []);
    const filesChanged = steps.length - failures.length;
    // Without an end, it can still be undone.
    const after = await store.take({ wanted }).catch(() => undefined);
    const result = failures.length > 0 ? undefined : { undoId: id, filesChanged, filesKept: 0, failures };
    if (filesChanged === 0) records.delete(id);
    else records.update(id, { after, endedAt: at, filesChanged, result });
    if (!result) throw refusal(failures.join(" "));
    return id;
  });
}
