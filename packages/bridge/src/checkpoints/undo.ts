import { shown } from "@compa/local/git/name";
import { CheckpointKind, Resolution, type UndoFile, type UndoRequest } from "@compa/proto/checkpoint";
import { Code, ConnectError } from "@connectrpc/connect";
import { fileId, type Plan, planUndo, type Step } from "./plan.ts";
import { describeSteps } from "./preview.ts";
import type { CheckpointRecord, Records, UndoResult } from "./records.ts";
import { restore } from "./restore.ts";
import type { Store } from "./store.ts";

const MAX_FILES_LISTED = 2000;
const MAX_FAILURES_LISTED = 100;

export function notFound(): ConnectError {
  return new ConnectError('There is no such checkpoint. "compa checkpoints" lists them.', Code.NotFound);
}

/** Read again in the store's queue, since its snapshots may have been under way. */
async function planFor(store: Store, records: Records, id: string): Promise<{ record: CheckpointRecord; plan: Plan }> {
  const record = records.get(id);
  if (!record) throw notFound();
  if (!record.before) {
    const reason = record.failure ?? "Its checkpoint was never finished.";
    throw new ConnectError(`This cannot be undone. ${reason}`, Code.FailedPrecondition);
  }
  return { record, plan: await planUndo(store, record, records.inFolder(record.root)) };
}

export function previewUndo(
  store: Store,
  records: Records,
  id: string,
): Promise<{ files: UndoFile[]; moreFiles: number; notes: string[]; digest: string }> {
  return store.exclusively(async () => {
    const { record, plan } = await planFor(store, records, id);
    const files = await describeSteps(store, plan.steps.slice(0, MAX_FILES_LISTED));
    const notes = [
      "Commits and pushes stay, and so does all that happened outside the workspace.",
      !record.after && "No end is recorded, so this lists every change since then, whoever made it.",
      record.endGuessed && "The agent did not report this turn's end, so this lists every change up to its next turn.",
      record.late && "The checkpoint came late, so the first changes may stay.",
      ...plan.notes,
      ...(record.skipped ?? []),
    ].filter((note) => typeof note === "string");
    return { files, moreFiles: plan.steps.length - files.length, notes, digest: plan.digest };
  });
}

function choose(steps: Step[], request: UndoRequest): { chosen: Step[]; filesKept: number } {
  const ids = new Set(request.fileIds);
  const named = ids.size === 0 ? steps : steps.filter(({ name }) => ids.has(fileId(name)));
  if (named.length < ids.size) {
    throw new ConnectError("One of those files is not in the preview. Choose again.", Code.InvalidArgument);
  }
  const chosen = named.filter(({ name, overlap }) => {
    const resolution = overlap ? request.resolutions[fileId(name)] || request.otherOverlaps : Resolution.RESTORE;
    if (resolution === Resolution.RESTORE || resolution === Resolution.KEEP) return resolution === Resolution.RESTORE;
    throw new ConnectError(`Edits overlap in ${shown(name)}. Choose to keep or to restore it.`, Code.InvalidArgument);
  });
  return { chosen, filesKept: named.length - chosen.length };
}

export function undo(store: Store, records: Records, request: UndoRequest, now: () => number): Promise<UndoResult> {
  const { id, digest } = request;
  const key = request.key.slice(0, 200);
  return store.exclusively(async () => {
    const earlier = key && records.inFolder(store.root).find((each) => each.key === key && each.parent === id)?.result;
    if (earlier) return earlier;
    const { record, plan } = await planFor(store, records, id);
    if (plan.digest !== digest) {
      throw new ConnectError(
        "The files have changed since the preview, so nothing was undone. Look again.",
        Code.Aborted,
      );
    }
    const { chosen, filesKept } = choose(plan.steps, request);
    if (chosen.length === 0) return { undoId: "", filesChanged: 0, filesKept, failures: [] };
    const { workspace, root, session, agentLabel } = record;
    const title = `Undo of ${record.title ? `"${record.title}"` : "a turn"}`;
    const kept = { workspace, root, session, agentLabel, title, key, parent: id, before: plan.now };
    const undoId = records.add({ ...kept, kind: CheckpointKind.UNDO, at: now() }).id;
    const failures = await restore(store, chosen, plan.emptyFolders);
    const filesChanged = chosen.length - failures.length;
    const result = { undoId, filesChanged, filesKept, failures: failures.slice(0, MAX_FAILURES_LISTED) };
    // Without an end, the undo can still be undone.
    const after = await store.take({ wanted: chosen.map(({ name }) => name) }).catch(() => undefined);
    records.update(undoId, { after, endedAt: now(), filesChanged, result });
    return result;
  });
}
