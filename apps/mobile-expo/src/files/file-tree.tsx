import { describeError } from "@compa/client";
import { EntryKind, WorkspaceService } from "@compa/proto/workspace";
import { useMedia, View } from "@tamagui/core";
import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { tokens } from "../../tamagui.config.ts";
import { useApp, useHost, useOnline } from "../state/context.ts";
import { NotFetched, useReloadOnReturn } from "../ui/fetched.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill } from "../ui/layout.tsx";
import { CentredMessage } from "../ui/message.tsx";
import { Body } from "../ui/text.tsx";
import { CursorRow, useCursor } from "./cursor.tsx";
import { foldersAbove, type Listing, type TreeRow, treeRows, useTreeMemory } from "./tree.ts";
import { IfFilesAllowed, splitPath, useAgentsMark, type WorkspaceProps } from "./workspace.tsx";

const NONE: readonly string[] = [];
const MAX_INDENT = 10;

/** Fetches each open folder once, and all of them again whenever they may have changed. */
function useListings(workspace: string, open: readonly string[]): { listings: Map<string, Listing>; reload(): void } {
  const app = useApp();
  const online = useOnline();
  const [listings, setListings] = useState(new Map<string, Listing>());
  const [attempt, setAttempt] = useState(0);
  const round = `${attempt} ${online} ${useAgentsMark(workspace)}`;
  const asked = useRef({ round, paths: NONE });
  useEffect(() => {
    const had = asked.current.round === round ? asked.current.paths : NONE;
    const paths = online ? ["", ...open] : NONE;
    asked.current = { round, paths };
    for (const path of paths.filter((each) => !had.includes(each))) {
      void app.link.connection
        .call(WorkspaceService.method.listFolder, { workspace, path }, "bulk")
        .catch((error: unknown) => ({ problem: describeError(error) }))
        .then((listing) => asked.current.round === round && setListings((all) => new Map(all).set(path, listing)));
    }
  }, [app, workspace, open, online, round]);
  return { listings, reload: useCallback(() => setAttempt((count) => count + 1), []) };
}

function Entry({ row, current }: { row: TreeRow; current: boolean }): ReactNode {
  const { kind, text, open, link, depth } = row;
  const icon = kind === EntryKind.FOLDER ? (open ? "unfolded" : "forward") : kind === EntryKind.FILE ? "read" : "gone";
  const remark = kind === EntryKind.OTHER ? "cannot be opened" : link ? "link" : "";
  return (
    <>
      <View marginLeft={Math.min(depth, MAX_INDENT) * tokens.space.md.val}>
        <Icon name={kind === "note" ? "info" : icon} size="iconSmall" colour={current ? "accentText" : "muted"} />
      </View>
      <Body
        numberOfLines={kind === "note" ? undefined : 1}
        color={current ? "$accentText" : kind === "note" || kind === EntryKind.OTHER ? "$muted" : "$color"}
        fontWeight={kind === EntryKind.FOLDER ? "$medium" : "$regular"}
        $wide={{ fontSize: "$small", lineHeight: "$small" }}
      >
        {kind === "note" ? text : splitPath(text).name}
      </Body>
      {remark ? (
        <Body kind="caption" muted flexShrink={0}>
          {remark}
        </Body>
      ) : null}
    </>
  );
}

interface FileTreeProps extends WorkspaceProps {
  /** The file that is open beside it. */
  current?: string;
}

function Tree({ workspace, current, navigation }: FileTreeProps): ReactNode {
  const { List } = useHost();
  const { wide } = useMedia();
  const online = useOnline();
  const key = `${useApp().id} ${workspace}`;
  const { open = NONE, last } = useTreeMemory((all) => all[key]) ?? {};
  const { listings, reload } = useListings(workspace, open);
  useReloadOnReturn({ reload });
  const rows = useMemo(() => treeRows(listings, open), [listings, open]);
  const cursor = useCursor(rows.map(({ path }) => path));
  const shown = current ?? last;
  useEffect(() => {
    if (!current) return;
    const above = foldersAbove(current);
    useTreeMemory.setState((all) => ({ [key]: { open: [...new Set([...(all[key]?.open ?? []), ...above])] } }));
  }, [key, current]);
  const shownAt = rows.findIndex(({ path }) => path === shown);
  const revealed = useRef<string>(undefined);
  useEffect(() => {
    if (shownAt < 0 || revealed.current === shown) return;
    revealed.current = shown;
    cursor.moveTo(shownAt);
  });

  function choose(row: TreeRow): void {
    const { path, kind } = row;
    cursor.moveTo(rows.indexOf(row));
    if (kind === "note") reload();
    else if (kind === EntryKind.FOLDER) {
      const toggled = row.open ? open.filter((each) => !`${each}/`.startsWith(`${path}/`)) : [...open, path];
      useTreeMemory.setState({ [key]: { open: toggled, last } });
    } else if (kind === EntryKind.FILE) {
      useTreeMemory.setState({ [key]: { open, last: path } });
      navigation.open({ name: "file", workspace, path });
    }
  }

  function onKey(key: string): boolean {
    const { index } = cursor;
    const row = rows[index];
    if (!row || cursor.onKey(key)) return true;
    if (key === "Enter" || key === " " || key === (row.open ? "ArrowLeft" : row.open === false && "ArrowRight")) {
      choose(row);
    } else if (key === "ArrowRight") {
      if (row.open) cursor.moveTo(index + 1);
    } else if (key === "ArrowLeft") {
      const parent = foldersAbove(row.path).at(-1);
      if (parent) cursor.moveTo(rows.findIndex(({ path }) => path === parent));
    } else if (/^[\p{L}\p{N}._]$/u.test(key)) {
      const onward = [...rows.slice(index + 1), ...rows];
      const next = onward.find(({ text }) => text.toLowerCase().startsWith(key.toLowerCase()));
      if (next) cursor.moveTo(rows.indexOf(next));
    } else return false;
    return true;
  }

  const top = listings.get("");
  if (!top || "problem" in top) return <NotFetched what="the files" fetched={{ problem: top?.problem, reload }} />;
  if (top.entries.length === 0) {
    return <CentredMessage icon="folder" title="No files yet" advice="What an agent makes here will be listed." />;
  }
  return (
    <Fill>
      <List
        label="Files"
        items={[...rows.entries()]}
        keyOf={([, { path }]) => path}
        itemHeight={tokens.size[wide ? "gutter" : "touch"].val}
        reveal={cursor.reveal}
        keyboard={{ role: "tree", activeId: cursor.activeId, onKey }}
        draw={([index, row]) => (
          <CursorRow
            accessible
            role="treeitem"
            aria-level={row.depth + 1}
            aria-posinset={row.place[0]}
            aria-setsize={row.place[1]}
            aria-expanded={row.open}
            aria-selected={row.path === current}
            {...cursor.rowProps(index)}
            {...(row.path === current && { backgroundColor: "$accentSoft" })}
            onPress={() => choose(row)}
          >
            <Entry
              row={row.kind === "note" && !online ? { ...row, text: "Waiting for the link" } : row}
              current={row.path === current}
            />
          </CursorRow>
        )}
      />
    </Fill>
  );
}

/** A workspace's files. A folder is fetched when it is opened. */
export function FileTree(props: FileTreeProps): ReactNode {
  return (
    <IfFilesAllowed>
      <Tree key={`${useApp().id} ${props.workspace}`} {...props} />
    </IfFilesAllowed>
  );
}
