import type { ChangedFile, ListChangesResponse } from "@compa/proto/review";
import { View } from "@tamagui/core";
import { type ReactNode, useEffect } from "react";
import { count, oneLine } from "../card/summary.ts";
import { CursorRow, useCursor } from "../files/cursor.tsx";
import type { Navigation } from "../navigation.ts";
import { useHost } from "../state/context.ts";
import { Control } from "../ui/button.tsx";
import { NotFetched } from "../ui/fetched.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { CentredMessage, Note, Problem } from "../ui/message.tsx";
import { Body } from "../ui/text.tsx";
import { CommentsBar } from "./comments-bar.tsx";
import { Counts, factsOf, KindMark, nameOf } from "./file-name.tsx";
import { diffRoute, type Place, RANGES, rangesAt } from "./place.ts";
import { type Reviewing, useReview } from "./review.ts";
import { useComments } from "./use-comments.ts";

const ROW_HEIGHT = 52;

function Ranges({ place, reviewing: { range, review } }: { place: Place; reviewing: Reviewing }): ReactNode {
  return (
    <Row
      role="radiogroup"
      aria-label="Changes of"
      flexWrap="wrap"
      gap="$none"
      margin="$md"
      marginBottom="$xs"
      padding="$hair"
      borderRadius="$md"
      backgroundColor="$control"
      $wide={{ marginHorizontal: "$sm", marginVertical: "$none" }}
    >
      {rangesAt(place).map(({ value, label }) => (
        <Control
          key={value}
          role="radio"
          label={label}
          aria-checked={value === range}
          flexGrow={1}
          minHeight="$step"
          paddingHorizontal="$xs"
          justifyContent="center"
          borderRadius="$md"
          backgroundColor={value === range ? "$surface" : undefined}
          $wide={{ minHeight: "$gutter", paddingHorizontal: "$hair" }}
          onPress={() => review.choose(value)}
        >
          <Body kind="caption" fontWeight="$medium" muted={value !== range} userSelect="none">
            {label}
          </Body>
        </Control>
      ))}
    </Row>
  );
}

function Summary({ changes }: { changes: ListChangesResponse }): ReactNode {
  const { files, moreFiles, base, notes } = changes;
  const more = moreFiles > 0 ? [`Only the first ${count(files.length, "file")} are listed.`] : [];
  return (
    <View gap="$xs" paddingHorizontal="$lg" paddingVertical="$sm" $wide={{ paddingHorizontal: "$md" }}>
      <Row role="status" aria-label="Changes" justifyContent="space-between">
        <Body kind="caption" muted fontWeight="$medium">
          {`${count(files.length + moreFiles, "file")} changed${base ? ` from ${oneLine(base)}` : ""}`}
        </Body>
        <Counts {...changes} />
      </Row>
      {[...notes, ...more].map((note) => (
        <Note key={note} icon="info" text={note} />
      ))}
    </View>
  );
}

interface FilesProps {
  place: Place;
  files: readonly ChangedFile[];
  current?: string;
  /** The path to keep in sight. */
  at?: string;
  onOpen(path: string): void;
}

function Files({ place, files, current, at, onOpen }: FilesProps): ReactNode {
  const { List } = useHost();
  const { comments } = useComments(place);
  const cursor = useCursor(files.map(({ id }) => id));
  // biome-ignore lint/correctness/useExhaustiveDependencies: a list that is loaded again must not move.
  useEffect(() => {
    const index = files.findIndex(({ path }) => path === at);
    if (index >= 0) cursor.moveTo(index);
  }, [at]);
  const open = (index: number): void => {
    const file = files[index];
    cursor.moveTo(index);
    if (file) onOpen(file.path);
  };
  const onKey = (key: string): boolean => {
    if (key !== "Enter" && key !== " ") return cursor.onKey(key);
    open(cursor.index);
    return true;
  };
  const draw = ([index, file]: [number, ChangedFile]): ReactNode => {
    const { name, folder } = nameOf(file.path);
    const facts = factsOf(file);
    const noted = comments.filter(({ path }) => path === file.path).length;
    return (
      <CursorRow
        {...cursor.rowProps(index)}
        role="option"
        aria-selected={file.path === current}
        paddingVertical="$xs"
        backgroundColor={file.path === current ? "$accentSoft" : undefined}
        onPress={() => open(index)}
      >
        <KindMark kind={file.kind} />
        <Fill flexBasis="auto" width="$none" $wide={{ flexDirection: "row", alignItems: "baseline", gap: "$sm" }}>
          <Body kind="small" fontWeight="$medium" numberOfLines={1}>
            {name}
          </Body>
          {(folder !== "" || facts.length > 0) && (
            <Body kind="caption" muted numberOfLines={1} $wide={{ flex: 1, flexBasis: 0 }}>
              {[folder, ...facts].filter(Boolean).join(" · ")}
            </Body>
          )}
        </Fill>
        {noted > 0 && (
          <Row role="img" aria-label={count(noted, "comment")} gap="$hair">
            <Icon name="sessions" size="iconSmall" colour="accentText" />
            <Body kind="caption" color="$accentText">{`${noted}`}</Body>
          </Row>
        )}
        <Counts {...file} />
      </CursorRow>
    );
  };
  return (
    <List
      label="Changed files"
      items={[...files.entries()]}
      keyOf={([, { id }]) => id}
      draw={draw}
      itemHeight={ROW_HEIGHT}
      reveal={cursor.reveal}
      keyboard={{ role: "listbox", activeId: cursor.activeId, onKey }}
    />
  );
}

interface ChangeListProps extends Place {
  /** The path whose diff is open beside the list. */
  current?: string;
  navigation: Navigation;
}

/** The files that a turn, a session or a branch changed. It fills its box. */
export function ChangeList({ session, workspace, current, navigation }: ChangeListProps): ReactNode {
  const place = { session, workspace };
  const reviewing = useReview(place);
  const { changes, cannot, range } = reviewing;
  if (cannot) return <CentredMessage icon="eye" title="Not on this device" advice={cannot} />;
  const { value } = changes;
  const empty = RANGES.find((known) => known.value === range)?.empty ?? "";
  return (
    <Fill overflow="hidden">
      <Ranges place={place} reviewing={reviewing} />
      <Fill overflow="hidden">
        {!value ? (
          <NotFetched what="the changes" fetched={changes} />
        ) : value.unavailable ? (
          <CentredMessage icon="info" title="Nothing to compare" advice={value.unavailable} />
        ) : value.files.length === 0 ? (
          <CentredMessage icon="check" title="No changes" advice={[empty, ...value.notes].join(" ")} />
        ) : (
          <>
            <Summary changes={value} />
            <Files
              place={place}
              files={value.files}
              current={current}
              at={current ?? reviewing.review.opened}
              onOpen={(path) => navigation.open(diffRoute(place, path))}
            />
          </>
        )}
      </Fill>
      {value && changes.problem ? <Problem text={`This list may be out of date. ${changes.problem}`} /> : null}
      {/* An open diff has the comments under it. */}
      {current === undefined && <CommentsBar place={place} />}
    </Fill>
  );
}
