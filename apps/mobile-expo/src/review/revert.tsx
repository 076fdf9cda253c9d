import { newKey } from "@compa/client";
import { ChangeKind, ReviewService } from "@compa/proto/review";
import type { ReactNode } from "react";
import { count } from "../card/summary.ts";
import { useApp } from "../state/context.ts";
import { useTask } from "../ui/fetched.tsx";
import { Body } from "../ui/text.tsx";
import { pathText } from "./comments.ts";
import { Confirm, Sheet } from "./sheet.tsx";
import type { Diff } from "./use-diff.ts";

/** `diff` is the one that was on screen when the person asked: the bridge refuses if the file has changed since. */
export interface Reverting {
  diff: Diff;
  /** Zero for the whole file. */
  hunk: number;
}

function effectOf({ diff: { file, pieces, cursor }, hunk }: Reverting): string {
  const path = pathText(file.path);
  const lines = pieces.flatMap((piece) => (piece.hunk === hunk ? piece.lines : []));
  const [added, removed] = (["added", "removed"] as const).map((kind) =>
    hunk ? lines.filter(({ change }) => change === kind).length : file[kind],
  );
  if (!hunk && file.kind === ChangeKind.ADDED) return `${path} is new, so it will be deleted.`;
  if (!hunk && file.kind === ChangeKind.DELETED) return `${path} will come back.`;
  if (cursor && hunk === pieces.at(-1)?.hunk)
    return "All of this hunk will be taken back, also what is not loaded yet.";
  const effects = [
    added && `lose ${count(added, "added line")}`,
    removed && `get back ${count(removed, "removed line")}`,
    !hunk && file.kind === ChangeKind.RENAMED && `be named ${pathText(file.oldPath)} again`,
  ];
  return `${path} will ${effects.filter(Boolean).join(" and ") || "go back to what it was"}.`;
}

interface RevertFormProps {
  reverting: Reverting;
  /** `undoId` is missing if the bridge refused. */
  onTried(undoId?: string): void;
  onClose(): void;
}

export function RevertForm({ reverting, onTried, onClose }: RevertFormProps): ReactNode {
  const { host, link } = useApp();
  const task = useTask();
  const { diff, hunk } = reverting;
  const revert = async (): Promise<void> => {
    const request = { listing: diff.listing, fileId: diff.file.id, hunk, key: newKey(host.runtime) };
    try {
      onTried((await link.connection.call(ReviewService.method.revert, request)).undoId);
    } catch (error) {
      onTried();
      throw error;
    }
  };
  return (
    <Sheet
      title={hunk ? `Revert hunk ${hunk}?` : "Revert this file?"}
      problem={task.problem}
      action={
        <Confirm
          label={task.busy ? "Reverting…" : "Revert"}
          shown={`${hunk}`}
          disabled={task.blocked}
          onPress={() => task.run(revert)}
        />
      }
      onClose={onClose}
    >
      <Body kind="small">{effectOf(reverting)}</Body>
      <Body kind="small" muted>
        You can undo this. The agent is not told.
      </Body>
    </Sheet>
  );
}
