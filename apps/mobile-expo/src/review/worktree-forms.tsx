import { type Loss, WorktreeService } from "@compa/proto/worktree";
import { View } from "@tamagui/core";
import { type ReactNode, useCallback } from "react";
import { count, oneLine } from "../card/summary.ts";
import { useApp } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { useFetched, useTask } from "../ui/fetched.tsx";
import { Note } from "../ui/message.tsx";
import { Body, Mono } from "../ui/text.tsx";
import { pathText } from "./comments.ts";
import { Confirm, Sheet } from "./sheet.tsx";

interface WorktreeFormProps {
  id: string;
  /** With a sentence if something was done. */
  onClose(done?: string): void;
}

export function MergeForm({ id, onClose }: WorktreeFormProps): ReactNode {
  const { link } = useApp();
  const task = useTask();
  const fetched = useFetched(useCallback(() => link.connection.call(WorktreeService.method.listWorktrees, {}), [link]));
  const worktree = fetched.value?.worktrees.find((found) => found.id === id);
  const base = oneLine(worktree?.base ?? "") || "the branch that it came from";
  const merge = async (): Promise<void> => {
    const merged = await link.connection.call(WorktreeService.method.mergeWorktree, { id });
    const into = oneLine(merged.base);
    onClose(merged.commits ? `Merged ${count(merged.commits, "commit")} into ${into}.` : `${into} has it all already.`);
  };
  return (
    <Sheet
      title={`Merge ${oneLine(id)}?`}
      problem={task.problem ?? fetched.problem}
      action={
        <Button
          label={task.busy ? "Merging…" : "Merge now"}
          tone="primary"
          disabled={task.blocked}
          onPress={() => task.run(merge)}
        />
      }
      onClose={() => onClose()}
    >
      <Body kind="small">{`This brings ${worktree ? count(worktree.unmerged, "commit") : "its commits"} into ${base}.`}</Body>
      <Body kind="small" muted>
        On a conflict nothing changes. The worktree stays until you discard it.
      </Body>
    </Sheet>
  );
}

function Lost({ loss: { title, items, moreItems } }: { loss: Loss }): ReactNode {
  return (
    <View role="group" aria-label={title} gap="$xs" padding="$md" borderRadius="$md" backgroundColor="$criticalSoft">
      <Body kind="small" strong color="$critical">
        {pathText(title)}
      </Body>
      <Mono fontSize="$caption">{items.map(pathText).join("\n")}</Mono>
      {moreItems > 0 && <Body kind="caption">{`And ${moreItems.toLocaleString("en")} more.`}</Body>}
    </View>
  );
}

/** The bridge refuses if more would be lost than is shown here, and the form then shows the new loss. */
export function DiscardForm({ id, onClose }: WorktreeFormProps): ReactNode {
  const { link } = useApp();
  const task = useTask();
  const load = useCallback(
    () => link.connection.call(WorktreeService.method.previewDiscard, { id }, "bulk"),
    [link, id],
  );
  const { value: preview, problem, reload } = useFetched(load);
  const discard = async (): Promise<void> => {
    try {
      await link.connection.call(WorktreeService.method.discardWorktree, { id, digest: preview?.digest });
      onClose(`Discarded ${oneLine(id)}.`);
    } catch (error) {
      reload();
      throw error;
    }
  };
  const loses = preview !== undefined && preview.losses.length > 0;
  return (
    <Sheet
      title={`Discard ${oneLine(id)}?`}
      problem={task.problem ?? problem}
      action={
        <Confirm
          label={task.busy ? "Discarding…" : loses ? "Discard and lose this work" : "Discard the worktree"}
          shown={preview?.digest ?? ""}
          disabled={task.blocked || !preview}
          onPress={() => task.run(discard)}
        />
      }
      onClose={() => onClose()}
    >
      {preview ? (
        <Body kind="small">
          {`Its folder and its branch are deleted. ${loses ? "This is lost, and cannot be undone:" : "No work is lost."}`}
        </Body>
      ) : (
        <Note icon="clock" text="Finding what would be lost" />
      )}
      {preview?.losses.map((loss) => (
        <Lost key={loss.title} loss={loss} />
      ))}
      {preview?.notes.map((note) => (
        <Note key={note} icon="info" text={note} />
      ))}
    </Sheet>
  );
}
