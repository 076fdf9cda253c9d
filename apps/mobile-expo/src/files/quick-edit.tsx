import { FileKind, WorkspaceService } from "@compa/proto/workspace";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { useApp, useHost } from "../state/context.ts";
import { Button, TextButton } from "../ui/button.tsx";
import { useTask } from "../ui/fetched.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Problem, Warning } from "../ui/message.tsx";
import { type Draft, useDrafts } from "./drafts.ts";
import { TextView } from "./text-view.tsx";
import type { OpenFile } from "./use-file.ts";

interface QuickEditProps {
  workspace: string;
  path: string;
  file: OpenFile;
  draftKey: string;
  draft: Draft;
  onEnd(saved: boolean): void;
}

export function QuickEdit({ workspace, path, file, draftKey, draft, onEnd }: QuickEditProps): ReactNode {
  const { CodeBox } = useHost();
  const app = useApp();
  const task = useTask();
  /** The computer's version that the person has looked at, which alone may be saved over. */
  const [seen, setSeen] = useState<string>();
  const [comparing, setComparing] = useState(false);
  const theirs = file.value?.version === draft.version || task.busy ? undefined : file.value;
  const overwrites = theirs !== undefined && theirs.version === seen;
  const changed = draft.text !== draft.original;

  function end(saved: boolean): void {
    useDrafts.setState({ [draftKey]: undefined });
    onEnd(saved);
  }

  function save(version: string): void {
    if (task.blocked || !changed) return;
    const { text } = draft;
    task.run(async () => {
      const saved = await app.link.connection
        .call(WorkspaceService.method.writeFile, { workspace, path, version, text }, "bulk")
        .finally(file.reload);
      // What was typed while it was on its way stays a draft.
      const typed = useDrafts.getState()[draftKey]?.text ?? text;
      if (typed === text) end(true);
      else useDrafts.setState({ [draftKey]: { ...draft, text: typed, original: text, version: saved.version } });
    });
  }

  return (
    <Fill>
      {comparing && theirs ? (
        <TextView path={path} text={theirs.text} partial={theirs.nextOffset > 0} />
      ) : (
        <CodeBox
          label="The file's text"
          value={draft.text}
          caret={draft.caret}
          onChange={(text) => useDrafts.setState({ [draftKey]: { ...draft, text } })}
          onSave={() => save(draft.version)}
        />
      )}
      <View padding="$md" gap="$sm" borderTopWidth="$line" borderColor="$border">
        {theirs ? (
          <Warning role="alert">
            {comparing
              ? "This is the file as it is on the computer now. Your text is kept."
              : "The file has changed on the computer since you began. Your text is kept here, and is not saved."}
          </Warning>
        ) : null}
        <Problem text={!theirs || theirs.cannotEdit ? task.problem : undefined} />
        {theirs?.kind === FileKind.TEXT && (
          <TextButton
            label={comparing ? "Back to my text" : "Show the computer's version"}
            icon={comparing ? "edit" : "eye"}
            alignSelf="flex-start"
            onPress={() => {
              setSeen(theirs.version);
              setComparing(!comparing);
            }}
          />
        )}
        <Row $wide={{ justifyContent: "flex-end" }}>
          <Button
            label={changed ? "Discard" : "Cancel"}
            flexGrow={1}
            $wide={{ flexGrow: 0 }}
            onPress={() => end(false)}
          />
          <Button
            label={overwrites ? "Save mine over it" : "Save"}
            tone="primary"
            flexGrow={1}
            $wide={{ flexGrow: 0, minWidth: "$draft" }}
            disabled={task.blocked || !changed || (!!theirs && !overwrites)}
            onPress={() => save(overwrites ? theirs.version : draft.version)}
          />
        </Row>
      </View>
    </Fill>
  );
}
