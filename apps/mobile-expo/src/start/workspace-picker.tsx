import { type ListWorkspacesResponse, type Workspace, WorkspaceService } from "@compa/proto/workspace";
import { type ReactNode, useCallback, useState } from "react";
import { oneLine, projectName } from "../card/summary.ts";
import { useApp } from "../state/context.ts";
import { Button, Control, TextButton } from "../ui/button.tsx";
import { type Fetched, useFetched, useReloadOnReturn } from "../ui/fetched.tsx";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Advice, Note } from "../ui/message.tsx";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { Awaited, Options, Picker } from "./picker.tsx";

const RECENT = 5;

export interface Workspaces {
  listed: Fetched<ListWorkspacesResponse>;
  /** The one that was chosen, or else the most recent. Empty if there is none. */
  folder: string;
  /** Absent until the computer has told of it. */
  facts?: Workspace;
}

export function useWorkspaces(chosen: string | undefined): Workspaces {
  const { link } = useApp();
  const listed = useFetched(
    useCallback(() => link.connection.call(WorkspaceService.method.listWorkspaces, {}), [link]),
  );
  useReloadOnReturn(listed);
  const folder = chosen ?? listed.value?.workspaces[0]?.folder ?? "";
  const known = listed.value?.workspaces.find((workspace) => workspace.folder === folder);
  const browsed = useFolder(known || !listed.value ? "" : folder).value?.here;
  return { listed, folder, facts: known ?? browsed };
}

interface Folder {
  here?: Workspace;
  parent: string;
  folders: Workspace[];
  more: boolean;
}

function useFolder(folder: string): Fetched<Folder> {
  const { link } = useApp();
  const fetched = useFetched(
    useCallback(
      async () => ({
        folder,
        found: folder
          ? await link.connection.call(WorkspaceService.method.browseFolders, { folder }, "bulk")
          : undefined,
      }),
      [link, folder],
    ),
  );
  return { ...fetched, value: fetched.value?.folder === folder ? fetched.value.found : undefined };
}

function FolderRow(props: { label: string; icon: IconName; detail?: string; onPress(): void }): ReactNode {
  const { label, icon, detail, onPress } = props;
  return (
    <Control label={oneLine([label, detail].filter(Boolean).join(", "))} minHeight="$step" gap="$md" onPress={onPress}>
      <Icon name={icon} />
      <Body numberOfLines={1}>{`${oneLine(label)} `}</Body>
      <Body kind="caption" muted numberOfLines={1} flex={1} flexBasis={0}>
        {oneLine(detail ?? "")}
      </Body>
    </Control>
  );
}

function Browser({
  root,
  onLeave,
  onChoose,
}: {
  root: string;
  onLeave(): void;
  onChoose(folder: string): void;
}): ReactNode {
  const [folder, setFolder] = useState(root);
  const fetched = useFolder(folder);
  const { here, parent, folders, more } = fetched.value ?? {};
  return (
    <>
      <FolderRow label="Up" icon="back" onPress={() => (parent ? setFolder(parent) : onLeave())} />
      <Body kind="small" muted>
        <Visible text={folder} />
      </Body>
      <Button label="Use this folder" tone="primary" disabled={!fetched.value} onPress={() => onChoose(folder)} />
      {!folders && <Awaited fetched={fetched} words="Reading the folder." />}
      {folders?.map((inner) => (
        <FolderRow
          key={inner.folder}
          label={inner.name}
          icon={inner.repository && !here?.repository ? "branch" : "folder"}
          detail={here?.repository ? "" : inner.branch}
          onPress={() => setFolder(inner.folder)}
        />
      ))}
      {more && <Note icon="info" text="There are more folders than can be listed. Add the one you want as a root." />}
    </>
  );
}

interface WorkspacePickerProps extends Workspaces {
  onChoose(folder: string): void;
}

function Places({ listed, folder, onChoose }: WorkspacePickerProps): ReactNode {
  const [root, setRoot] = useState<string>();
  const [all, setAll] = useState(false);
  if (!listed.value) return <Awaited fetched={listed} words="Loading the workspaces." />;
  if (root) return <Browser root={root} onLeave={() => setRoot(undefined)} onChoose={onChoose} />;
  const { workspaces, roots } = listed.value;
  const options = workspaces
    .slice(0, all ? undefined : RECENT)
    .map((each) => ({ id: each.folder, name: each.name, description: each.folder }));
  return (
    <>
      {options.length > 0 && (
        <Options label="Recent workspaces" options={options} chosen={folder} onChoose={onChoose} />
      )}
      {options.length < workspaces.length && (
        <TextButton label={`Show all ${workspaces.length}`} alignSelf="flex-start" onPress={() => setAll(true)} />
      )}
      {roots.map((each) => (
        <FolderRow
          key={each}
          label={`Browse ${projectName({ workspace: each })}`}
          icon="search"
          detail={each}
          onPress={() => setRoot(each)}
        />
      ))}
      {roots.length === 0 && (
        <>
          <Advice
            kind="small"
            text={`${options.length > 0 ? "For another folder" : "This device may use no folder yet. To open some to it"}, run \`compa roots add FOLDER\` on the computer.`}
          />
          <TextButton label="Check again" tone="neutral" alignSelf="flex-start" onPress={listed.reload} />
        </>
      )}
    </>
  );
}

export function WorkspacePicker(props: WorkspacePickerProps): ReactNode {
  const { listed, folder, facts } = props;
  const name = [folder && projectName({ workspace: folder }), facts?.branch].filter(Boolean).join(" · ");
  const answered = Boolean(listed.value ?? listed.problem);
  return (
    <Picker
      label="Workspace"
      icon="folder"
      value={name || (answered ? "Choose one" : "…")}
      needed={answered && !folder}
    >
      {(fold) => (
        <Places
          {...props}
          onChoose={(chosen) => {
            props.onChoose(chosen);
            fold();
          }}
        />
      )}
    </Picker>
  );
}
