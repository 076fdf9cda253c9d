import { FileKind } from "@compa/proto/workspace";
import { type TamaguiTextElement, View } from "@tamagui/core";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useApp, useHost } from "../state/context.ts";
import { TextButton } from "../ui/button.tsx";
import { NotFetched } from "../ui/fetched.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { CentredMessage, Note, Problem } from "../ui/message.tsx";
import { Picture } from "../ui/picture.tsx";
import { Body } from "../ui/text.tsx";
import { useDrafts } from "./drafts.ts";
import { QuickEdit } from "./quick-edit.tsx";
import { TextView } from "./text-view.tsx";
import { type OpenFile, useFile } from "./use-file.ts";
import { IfFilesAllowed, splitPath, type WorkspaceProps } from "./workspace.tsx";

function sizeWords(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

function GoToLine({ onGo, onClose }: { onGo(line: number): void; onClose(): void }): ReactNode {
  const { TextBox } = useHost();
  const [typed, setTyped] = useState("");
  const go = (): void => (Number(typed) > 0 ? onGo(Number(typed)) : onClose());
  return (
    <Row paddingHorizontal="$md" paddingVertical="$sm" maxWidth="$list">
      <Fill>
        <TextBox
          verbatim
          autoFocus
          label="Line number"
          placeholder="Line number"
          value={typed}
          onChange={(text) => (text.includes("\n") ? go() : setTyped(text.normalize("NFKC").replace(/\D/g, "")))}
        />
      </Fill>
      <TextButton label="Go" onPress={go} />
    </Row>
  );
}

function Content({ path, file, target }: { path: string; file: OpenFile; target?: { line: number } }): ReactNode {
  const { value, loadMore } = file;
  if (!value) return <NotFetched what="the file" fetched={file} />;
  if (value.kind === FileKind.PICTURE) {
    return (
      <Fill padding="$lg" backgroundColor="$sunken">
        <Picture bytes={value.picture} mediaType={value.mediaType} label={splitPath(path).name} />
      </Fill>
    );
  }
  if (value.kind !== FileKind.TEXT) {
    const title = value.mediaType ? "This picture is too large to show" : "This is not a text file";
    return <CentredMessage icon="read" title={title} advice="Open it at the desk." />;
  }
  if (!value.text)
    return <CentredMessage icon="read" title="This file is empty" advice="Choose Edit to write in it." />;
  return <TextView path={path} text={value.text} partial={value.nextOffset > 0} loadMore={loadMore} target={target} />;
}

interface FileViewProps extends Pick<WorkspaceProps, "workspace"> {
  path: string;
  /** From 1. */
  line?: number;
}

function OneFile({ workspace, path, line }: FileViewProps): ReactNode {
  const file = useFile(workspace, path);
  const { value } = file;
  const draftKey = JSON.stringify([useApp().id, workspace, path]);
  const draft = useDrafts((all) => all[draftKey]);
  const [target, setTarget] = useState<{ line: number }>();
  const [step, setStep] = useState<"asking" | "saved">();
  useEffect(() => setTarget(line && line > 0 ? { line: Math.floor(line) } : undefined), [line]);
  const heading = useRef<TamaguiTextElement>(null);
  /** The control that had the focus is about to go. */
  function settle(next?: "saved"): void {
    heading.current?.focus();
    setStep(next);
  }
  const { name, folder } = splitPath(path);
  const isText = value?.kind === FileKind.TEXT && !draft;
  const facts = [folder, value && sizeWords(value.size), draft ? "Editing" : step === "saved" && "Saved"];
  return (
    <Fill backgroundColor="$surface">
      <Row
        minHeight="$answer"
        $wide={{ minHeight: "$bar" }}
        paddingLeft="$lg"
        paddingRight="$xs"
        gap="$none"
        borderBottomWidth="$line"
        borderColor="$border"
      >
        <Fill paddingVertical="$xs">
          <Body ref={heading} role="heading" aria-level={2} tabIndex={-1} kind="small" strong numberOfLines={1}>
            {name}
          </Body>
          <Body role="status" kind="caption" muted numberOfLines={2}>
            {facts.filter(Boolean).join(" · ")}
          </Body>
        </Fill>
        {isText && value.text ? (
          <TextButton
            label="Go to line"
            aria-expanded={step === "asking"}
            onPress={() => setStep(step === "asking" ? undefined : "asking")}
          />
        ) : null}
        {isText && !value.cannotEdit && (
          <TextButton
            label="Edit"
            icon="edit"
            onPress={() => {
              const text = value.text.replace(/\r\n?/g, "\n");
              const caret = text.split("\n", (target?.line ?? 1) - 1).reduce((sum, each) => sum + each.length + 1, 0);
              useDrafts.setState({ [draftKey]: { text, original: text, version: value.version, caret } });
            }}
          />
        )}
      </Row>
      {isText && step === "asking" && (
        <GoToLine
          onClose={settle}
          onGo={(line) => {
            setTarget({ line });
            settle();
          }}
        />
      )}
      {value && !draft && (file.problem || (isText && value.cannotEdit)) ? (
        <View paddingHorizontal="$lg" paddingVertical="$sm" borderBottomWidth="$line" borderColor="$border">
          {file.problem ? (
            <>
              <Problem text={file.problem} />
              <TextButton label="Try again" alignSelf="flex-start" onPress={file.reload} />
            </>
          ) : (
            <Note icon="info" text={value.cannotEdit} />
          )}
        </View>
      ) : null}
      {draft ? (
        <QuickEdit
          {...{ workspace, path, file, draftKey, draft }}
          onEnd={(saved) => settle(saved ? "saved" : undefined)}
        />
      ) : (
        <Content path={path} file={file} target={target} />
      )}
    </Fill>
  );
}

/** One file: its text, which can be edited, or its picture. */
export function FileView(props: FileViewProps): ReactNode {
  return (
    <IfFilesAllowed>
      <OneFile key={JSON.stringify([useApp().id, props.workspace, props.path])} {...props} />
    </IfFilesAllowed>
  );
}
