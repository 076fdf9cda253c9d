import { newKey } from "@compa/client";
import { CheckpointService, type PreviewUndoResponse, type UndoResponse } from "@compa/proto/checkpoint";
import { Cover } from "@compa/proto/request";
import { View } from "@tamagui/core";
import { type ReactNode, useCallback, useMemo, useState } from "react";
import { codeRows } from "../card/code-block.tsx";
import { diffLines, toBlocks } from "../card/code-lines.ts";
import { count } from "../card/summary.ts";
import { useSteady } from "../card/use-steady.ts";
import { useApp } from "../state/context.ts";
import { Button, TextButton } from "../ui/button.tsx";
import { NotFetched, useFetched, useTask } from "../ui/fetched.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { CentredMessage, Note, Problem, Warning } from "../ui/message.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { checkpointName } from "./checkpoint-list.tsx";
import { FileRow } from "./file-row.tsx";
import { EVERYTHING, isChosen, planOf, type Selection } from "./selection.ts";

/** With more files than this, their diffs start folded. */
const UNFOLDED_FILES = 3;

function Head({ preview: { checkpoint, notes } }: { preview: PreviewUndoResponse }): ReactNode {
  const gaps = checkpoint?.cover === Cover.FULL ? [] : [`Not covered. ${checkpoint?.coverReason}`];
  const said = (text: string): boolean => [...gaps, ...notes].some((other) => other !== text && other.includes(text));
  return (
    <View gap="$sm" paddingTop="$xs">
      <View>
        <Body kind="caption" muted fontWeight="$medium">
          You are taking back
        </Body>
        {checkpoint && <Heading level={2}>{checkpointName(checkpoint)}</Heading>}
      </View>
      {[...new Set([...notes, ...(checkpoint?.skipped ?? [])])]
        .filter((text) => !said(text))
        .map((text) => (
          <Note key={text} icon="info" text={text} />
        ))}
      {gaps.map((text) => (
        <Warning key={text}>
          <Visible text={text} />
        </Warning>
      ))}
    </View>
  );
}

interface FilesProps {
  preview: PreviewUndoResponse;
  selection: Selection;
  onSelect(selection: Selection): void;
}

function Files({ preview, selection, onSelect }: FilesProps): ReactNode {
  const { List } = useApp().host;
  const { files, moreFiles } = preview;
  const [folds, setFolds] = useState<Record<string, boolean>>({});
  const diffs = useMemo(() => {
    const unfolded = files.filter(({ id }) => folds[id] ?? files.length <= UNFOLDED_FILES);
    return new Map(unfolded.map(({ id, hunks }) => [id, codeRows(toBlocks(diffLines(hunks)), true)]));
  }, [files, folds]);
  const bar = (
    <Row justifyContent="space-between" paddingTop="$md">
      <Body kind="caption" muted fontWeight="$medium">{`${count(files.length + moreFiles, "file")} would change`}</Body>
      <TextButton
        label={selection.rest ? "Choose none" : "Choose all"}
        marginRight="$-md"
        onPress={() => onSelect({ rest: !selection.rest, picks: {} })}
      />
    </Row>
  );
  const rest = (
    <Body kind="small" muted paddingVertical="$md">
      {moreFiles > 0 && `And ${count(moreFiles, "more file")}, undone only if every file is chosen.`}
    </Body>
  );
  const rows = [
    { key: "head", row: <Head preview={preview} /> },
    { key: "bar", row: bar },
    ...files.flatMap((file) => [
      {
        key: `file ${file.id}`,
        row: (
          <FileRow
            file={file}
            chosen={isChosen(selection, file)}
            unfolded={diffs.has(file.id)}
            onChoose={(chosen) => onSelect({ ...selection, picks: { ...selection.picks, [file.id]: chosen } })}
            onFold={() => setFolds({ ...folds, [file.id]: !diffs.has(file.id) })}
          />
        ),
      },
      ...(diffs.get(file.id) ?? []).map((row, position) => ({ key: `diff ${file.id} ${position}`, row })),
    ]),
    { key: "rest", row: rest },
  ];
  return (
    <List label="What undo would change" items={rows} keyOf={({ key }) => key} draw={({ row }) => <Page>{row}</Page>} />
  );
}

/** What undoing a checkpoint would change, and the button that does it. */
export function Preview({ id, onDone }: { id: string; onDone(result: UndoResponse): void }): ReactNode {
  const { host, link } = useApp();
  const load = useCallback(
    () => link.connection.call(CheckpointService.method.previewUndo, { id }, "bulk"),
    [link, id],
  );
  const fetched = useFetched(load);
  const task = useTask();
  const [made, setMade] = useState<{ digest: string; selection: Selection }>();
  const preview = fetched.value;
  const steady = useSteady(preview?.digest ?? "");
  if (!preview) return <NotFetched what="the changes" fetched={fetched} />;
  if (preview.files.length === 0) {
    return (
      <CentredMessage
        icon="check"
        title="Nothing to undo"
        advice="The files hold none of these changes. Go back and choose another turn."
      />
    );
  }
  const { digest } = preview;
  // Choices were made about the files as they were shown, so a different preview starts afresh.
  const selection = made?.digest === digest ? made.selection : EVERYTHING;
  const { files, undecided, request } = planOf(preview, selection);
  const undo = (): void =>
    task.run(async () => {
      try {
        onDone(
          await link.connection.call(CheckpointService.method.undo, {
            ...request,
            id,
            digest,
            key: newKey(host.runtime),
          }),
        );
      } catch (error) {
        fetched.reload();
        throw error;
      }
    });
  return (
    <>
      <Fill>
        <Files preview={preview} selection={selection} onSelect={(next) => setMade({ digest, selection: next })} />
      </Fill>
      <View borderTopWidth="$line" borderColor="$border">
        <Page gap="$sm" paddingTop="$md" paddingBottom="$thumb">
          <Problem text={task.problem ?? fetched.problem} />
          <Body kind="caption" muted textAlign="center" aria-live="polite">
            {undecided > 0
              ? `First choose for ${count(undecided, "file")} where edits overlap.`
              : "You can undo this too."}
          </Body>
          <Button
            label={task.busy ? "Undoing…" : `Undo ${count(files, "file")}`}
            icon="undo"
            tone="primary"
            height="$answer"
            disabled={task.blocked || !steady || files === 0 || undecided > 0}
            onPress={undo}
          />
        </Page>
      </View>
    </>
  );
}
