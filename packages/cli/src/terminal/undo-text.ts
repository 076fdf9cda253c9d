import {
  type Checkpoint,
  CheckpointKind,
  FileChange,
  type ListCheckpointsResponse,
  type UndoFile,
} from "@compa/proto/checkpoint";
import { Cover } from "@compa/proto/request";
import { ago, count, oneLine, quoted } from "./text.ts";

const MAX_TITLE_LENGTH = 70;

export function noCheckpoints({ unavailable }: ListCheckpointsResponse): string {
  return unavailable || "This folder has no checkpoints yet. One is taken when a connected agent starts a turn here.";
}

export function checkpointTitle({ title, kind }: Checkpoint): string {
  const cut = title.length > MAX_TITLE_LENGTH ? `${title.slice(0, MAX_TITLE_LENGTH)}…` : title;
  return oneLine(`${kind === CheckpointKind.ACTION ? "Before: " : ""}${cut.replaceAll("\n", " ") || "A turn"}`);
}

export function checkpointText(checkpoint: Checkpoint): string {
  const { id, kind, agentLabel, createdAt, open, filesChanged, cover, coverReason, skipped, undoneBy } = checkpoint;
  const facts = [
    kind !== CheckpointKind.UNDO && oneLine(agentLabel),
    ago(createdAt),
    open ? "not ended" : count(filesChanged, "file"),
    cover !== Cover.FULL && "not covered",
    undoneBy && "undone",
  ].filter(Boolean);
  const heading = `${id}  ${CheckpointKind[kind].toLowerCase().padEnd(6)}  ${checkpointTitle(checkpoint)} (${facts.join(", ")})`;
  return [heading, ...[coverReason, ...skipped].filter(Boolean).map((line) => `    ${oneLine(line)}`)].join("\n");
}

export function changeName({ change }: UndoFile): string {
  return FileChange[change].toLowerCase();
}

export function fileText(file: UndoFile, withDiff: boolean): string {
  const notes = file.notes.length > 0 ? ` (${oneLine(file.notes.join("; "))})` : "";
  const line = `  ${(file.overlaps ? "overlaps" : changeName(file)).padEnd(8)}  ${oneLine(file.path)}${notes}`;
  const diff = withDiff ? file.hunks.flatMap(({ oldStart, lines }) => [`@@ line ${oldStart}`, ...lines]) : [];
  return diff.length > 0 ? `${line}\n${quoted(diff.join("\n"), "  |")}` : line;
}
