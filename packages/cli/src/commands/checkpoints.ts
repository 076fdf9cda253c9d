import { type Checkpoint, CheckpointKind } from "@compa/proto/checkpoint";
import { Cover } from "@compa/proto/request";
import type { Context } from "../context.ts";
import { currentFolder } from "../current-folder.ts";
import { ensureBridge } from "../owner.ts";
import { printJson } from "../terminal/text.ts";
import { checkpointText, noCheckpoints } from "../terminal/undo-text.ts";

function asJson(checkpoint: Checkpoint): object {
  const { id, kind, workspace, session, agentLabel, title, createdAt, open, filesChanged, skipped } = checkpoint;
  return {
    id,
    kind: CheckpointKind[kind].toLowerCase(),
    workspace,
    session,
    agent: agentLabel,
    title,
    createdAt,
    open,
    filesChanged: open ? null : filesChanged,
    covered: checkpoint.cover === Cover.FULL,
    reason: checkpoint.coverReason || null,
    skipped,
    parent: checkpoint.parentId || null,
    undoneBy: checkpoint.undoneBy || null,
  };
}

export async function listCheckpoints(context: Context): Promise<void> {
  const listing = await (await ensureBridge(context)).checkpoints.listCheckpoints({ workspace: currentFolder() });
  if (context.json) printJson(listing.checkpoints.map(asJson));
  else console.log(listing.checkpoints.map(checkpointText).join("\n") || noCheckpoints(listing));
}
