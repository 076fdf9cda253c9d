import { dirname } from "node:path";
import { create } from "@bufbuild/protobuf";
import { type Checkpoint, CheckpointKind, CheckpointSchema, CheckpointService } from "@compa/proto/checkpoint";
import { Cover } from "@compa/proto/request";
import { Code, ConnectError } from "@connectrpc/connect";
import { type Caller, reaches } from "../server/access.ts";
import type { Api, Handlers } from "../server/api.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { Checkpoints } from "./checkpoints.ts";
import type { CheckpointRecord } from "./records.ts";
import { failureText } from "./turns.ts";
import { notFound, previewUndo, undo } from "./undo.ts";

const MAX_LISTED = 200;
const LIST_WAIT_MS = 3000;

function undoneBy(record: CheckpointRecord, all: CheckpointRecord[]): string {
  const undos = all.filter(({ kind, parent }) => kind === CheckpointKind.UNDO && parent === record.id);
  return undos.find((each) => !undoneBy(each, all))?.id ?? "";
}

function rethrowCheckpointFailure(error: unknown): never {
  throw error instanceof ConnectError ? error : new ConnectError(failureText(error), Code.FailedPrecondition);
}

function handlers(checkpoints: Checkpoints, sessions: Sessions, now: () => number): Handlers<typeof CheckpointService> {
  const { records, stores, turns } = checkpoints;

  function coverOf(record: CheckpointRecord): { cover: Cover; coverReason?: string } {
    if (!record.before) {
      const unfinished = turns.isTaking(record)
        ? "It is still being taken."
        : "The bridge stopped before it was taken.";
      return { cover: Cover.NONE, coverReason: record.failure ?? unfinished };
    }
    if (!record.late) return { cover: Cover.FULL };
    return { cover: Cover.PARTIAL, coverReason: "The agent went on after waiting 2 s, so undo may miss some changes." };
  }

  function published(record: CheckpointRecord, all: CheckpointRecord[]): Checkpoint {
    const { id, kind, workspace, session, agentLabel, filesChanged, skipped } = record;
    const facts = { id, kind, workspace, session, agentLabel, filesChanged, skipped, ...coverOf(record) };
    const links = { parentId: record.parent, undoneBy: undoneBy(record, all) };
    return create(CheckpointSchema, {
      ...facts,
      ...links,
      title: record.title,
      createdAt: record.at,
      open: !record.after,
    });
  }

  function find(id: string, caller: Caller): CheckpointRecord {
    const record = records.get(id);
    if (!record || !reaches(caller, record.workspace)) throw notFound();
    return record;
  }

  function nearest(folder: string): string | undefined {
    if (records.inFolder(folder, 1).length > 0) return folder;
    return dirname(folder) === folder ? undefined : nearest(dirname(folder));
  }

  return {
    async listCheckpoints({ session, workspace }, { caller }) {
      await turns.recorded();
      const asked = session
        ? (records.ofSession(session, 1)[0]?.workspace ?? sessions.get(session, caller).record.workspace)
        : workspace;
      if (!session && !workspace) throw new ConnectError("Name a session or a workspace.", Code.InvalidArgument);
      if (!asked || !reaches(caller, asked)) return {};
      const { root, unavailable } = await turns.locate(asked);
      const found = nearest(root);
      // A list that is asked for as a turn ends should show that end.
      if (found) await checkpoints.caughtUp(found, LIST_WAIT_MS);
      const all = session ? records.ofSession(session, MAX_LISTED) : records.inFolder(found ?? root, MAX_LISTED);
      const visible = all.filter((record) => reaches(caller, record.workspace));
      const listed = visible.map((record) => published(record, all));
      // A device must not learn from this which folders exist.
      const mayKnow = session !== "" || caller.kind === "owner";
      return {
        checkpoints: listed,
        workspace: visible[0]?.workspace ?? asked,
        unavailable: mayKnow ? unavailable : "",
      };
    },
    async previewUndo({ id }, { caller }) {
      await turns.recorded();
      const { root } = find(id, caller);
      const preview = await previewUndo(await stores.of(root), records, id).catch(rethrowCheckpointFailure);
      return { ...preview, checkpoint: published(find(id, caller), records.inFolder(root, MAX_LISTED)) };
    },
    async undo(request, { caller }) {
      const { root } = find(request.id, caller);
      return undo(await stores.of(root), records, request, now).catch(rethrowCheckpointFailure);
    },
  };
}

export function serveCheckpoints(api: Api, checkpoints: Checkpoints, sessions: Sessions, now: () => number): void {
  api.add(CheckpointService, handlers(checkpoints, sessions, now));
}
