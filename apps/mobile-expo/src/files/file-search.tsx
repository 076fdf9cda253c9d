// biome-ignore-all lint/suspicious/noArrayIndexKey: the parts of a text never change places.
import { type FileHit, type SearchFilesResponse, WorkspaceService } from "@compa/proto/workspace";
import { View } from "@tamagui/core";
import { type ReactNode, useMemo } from "react";
import { create } from "zustand";
import { tokens } from "../../tamagui.config.ts";
import { count } from "../card/summary.ts";
import { useApp, useHost, useOnline } from "../state/context.ts";
import { Control, TextButton } from "../ui/button.tsx";
import { NotFetched } from "../ui/fetched.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { CentredMessage } from "../ui/message.tsx";
import { Body, Mono } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { CursorRow, useCursor } from "./cursor.tsx";
import { useAsTyped } from "./use-as-typed.ts";
import { useFoundFiles } from "./use-found-files.ts";
import { IfFilesAllowed, splitPath, type WorkspaceProps } from "./workspace.tsx";

const MAX_NAMED = 5;
const ALL_HITS = 2000;

interface Asked {
  query: string;
  regex: boolean;
  limit?: number;
}

const NOTHING_ASKED: Asked = { query: "", regex: false };

/** By computer and workspace, so that the matches are still there when a phone comes back from one. */
const useAsked = create<Record<string, Asked | undefined>>(() => ({}));

/** A file whose name fits, or a line. */
type Match = { path: string } & Partial<Pick<FileHit, "line" | "pieces">>;

function FileName({ path }: { path: string }): ReactNode {
  const { name, folder } = splitPath(path);
  return (
    <Row>
      <Icon name="read" size="iconSmall" />
      <Body kind="small" muted numberOfLines={1}>
        <Body kind="small" strong>
          {name}
        </Body>
        {`\u2002${folder}`}
      </Body>
    </Row>
  );
}

function Excerpt({ line, pieces }: Pick<FileHit, "line" | "pieces">): ReactNode {
  return (
    <Row alignItems="flex-start">
      <Mono fontSize="$caption" color="$muted" minWidth="$gutter" textAlign="right" flexShrink={0}>
        {line}
      </Mono>
      <Mono numberOfLines={2} flex={1} flexBasis={0}>
        {pieces.map((piece, index) =>
          index % 2 ? (
            <Mono key={index} color="$accentText" backgroundColor="$accentSoft" fontWeight="$strong">
              <Visible code text={piece} />
            </Mono>
          ) : (
            <Visible key={index} code text={piece} />
          ),
        )}
      </Mono>
    </Row>
  );
}

function Matches({ matches, onOpen }: { matches: Match[]; onOpen(match: Match): void }): ReactNode {
  const { List } = useHost();
  const cursor = useCursor(matches.map(({ path, line }) => `${line} ${path}`));
  function onKey(key: string): boolean {
    const match = matches[cursor.index];
    if (key !== "Enter" || !match) return cursor.onKey(key);
    onOpen(match);
    return true;
  }
  return (
    <Fill>
      <List
        label="Matches"
        items={[...matches.entries()]}
        keyOf={([, { path, line }]) => `${line} ${path}`}
        itemHeight={tokens.size.touch.val}
        reveal={cursor.reveal}
        keyboard={{ role: "listbox", activeId: cursor.activeId, onKey }}
        draw={([index, match]) => {
          const { path, line, pieces } = match;
          const before = matches[index - 1];
          return (
            <CursorRow
              accessible
              role="option"
              aria-selected={index === cursor.index}
              {...cursor.rowProps(index)}
              onPress={() => {
                cursor.moveTo(index);
                onOpen(match);
              }}
            >
              <Fill paddingVertical="$xs" gap="$xs">
                {(before?.path !== path || !before.line) && (
                  <View paddingTop={line ? "$sm" : "$none"}>
                    <FileName path={path} />
                  </View>
                )}
                {line && pieces ? <Excerpt line={line} pieces={pieces} /> : null}
              </Fill>
            </CursorRow>
          );
        }}
      />
    </Fill>
  );
}

function summary({ hits, more, timedOut }: SearchFilesResponse): string {
  const found = `${count(hits.length, "line")} in ${count(new Set(hits.map(({ path }) => path)).size, "file")}`;
  return timedOut ? `${found}, then time ran out` : more ? `The first ${found}` : found;
}

interface FileSearchProps extends WorkspaceProps {
  autoFocus?: boolean;
  /** Shown in place of the hint while nothing is typed. */
  children?: ReactNode;
}

function Search({ workspace, navigation, autoFocus, children }: FileSearchProps): ReactNode {
  const { TextBox } = useHost();
  const app = useApp();
  const online = useOnline();
  const key = `${app.id} ${workspace}`;
  const asked = useAsked((all) => all[key]) ?? NOTHING_ASKED;
  const { query, regex, limit } = asked;
  const ask = (changes: Partial<Asked>): void => useAsked.setState({ [key]: { query, regex, ...changes } });
  const load = useMemo(() => {
    if (!asked.query.trim()) return undefined;
    return (signal: AbortSignal) =>
      app.link.connection.call(WorkspaceService.method.searchFiles, { workspace, ...asked }, "bulk", signal);
  }, [app, workspace, asked]);
  const { value, problem, fresh } = useAsTyped(load);
  const named = useFoundFiles(workspace, load && !regex ? query : undefined)
    .filter((path) => path.toLowerCase().includes(query.trim().toLowerCase()))
    .slice(0, MAX_NAMED);
  const matches: Match[] = [...named.map((path) => ({ path })), ...(value?.hits ?? [])];

  function results(): ReactNode {
    if (matches.length > 0) {
      return (
        <Matches
          matches={matches}
          onOpen={({ path, line }) => navigation.open({ name: "file", workspace, path, line: line?.toString() })}
        />
      );
    }
    if (!online || !fresh || problem) {
      return <NotFetched what="the matches" fetched={{ problem, reload: () => ask({}) }} />;
    }
    const advice = "Files that git ignores are left out. A capital letter makes case matter.";
    return <CentredMessage icon="search" title="Nothing found" advice={advice} />;
  }

  return (
    <Fill>
      <Row paddingHorizontal="$md" paddingVertical="$sm" gap="$xs">
        <Fill>
          <TextBox
            verbatim
            autoFocus={autoFocus}
            label="Search in files"
            placeholder="Search in files"
            value={query}
            onChange={(text) => ask({ query: text.replaceAll(/[\r\n]/g, "") })}
          />
        </Fill>
        <Control
          role="switch"
          label="Regular expression"
          aria-checked={regex}
          width="$touch"
          justifyContent="center"
          tone={regex ? "primary" : "quiet"}
          onPress={() => ask({ regex: !regex })}
        >
          <Mono aria-hidden fontWeight="$strong" color={regex ? "$onAccent" : "$muted"}>
            .*
          </Mono>
        </Control>
      </Row>
      {load ? (
        <>
          <Row paddingLeft="$lg" paddingRight="$xs" minHeight="$tile" justifyContent="space-between">
            <Body role="status" kind="caption" muted>
              {!fresh ? online && "Searching" : value ? summary(value) : matches.length > 0 && problem}
            </Body>
            {fresh && value?.more && !limit && (
              <TextButton label="Show more" onPress={() => ask({ limit: ALL_HITS })} />
            )}
          </Row>
          {results()}
        </>
      ) : (
        (children ?? (
          <CentredMessage
            icon="search"
            title="Find a file or a line"
            advice="Type part of a name, or of what it says."
          />
        ))
      )}
    </Fill>
  );
}

/** Searches a workspace's files, by name and by content, as one types. */
export function FileSearch(props: FileSearchProps): ReactNode {
  return (
    <IfFilesAllowed>
      <Search key={`${useApp().id} ${props.workspace}`} {...props} />
    </IfFilesAllowed>
  );
}
