import { type ChangedFile, ChangeKind } from "@compa/proto/review";
import { View } from "@tamagui/core";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { Navigation } from "../navigation.ts";
import { Button, IconButton, TextButton } from "../ui/button.tsx";
import { NotFetched } from "../ui/fetched.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { CentredMessage, Note, Problem } from "../ui/message.tsx";
import { Body, Heading } from "../ui/text.tsx";
import type { Anchor } from "./comments.ts";
import { CommentForm, CommentsBar } from "./comments-bar.tsx";
import { DiffList } from "./diff-list.tsx";
import { Counts, factsOf, nameOf } from "./file-name.tsx";
import { Pictures } from "./pictures.tsx";
import { diffRoute, type Place } from "./place.ts";
import { RevertForm, type Reverting } from "./revert.tsx";
import { type Reviewing, useReview } from "./review.ts";
import { useComments } from "./use-comments.ts";
import { useDiff } from "./use-diff.ts";
import { useFocus } from "./use-focus.ts";

/** From this width, each side has room for about forty characters. */
const SPLIT_WIDTH = 700;

interface Listed {
  listing: string;
  file: ChangedFile;
}

interface BodyProps {
  place: Place;
  reviewing: Reviewing;
  listed: Listed;
  wide: boolean;
  onReverted(undoId: string): void;
}

function FileDiff({ place, reviewing: { changes }, listed, wide, onReverted }: BodyProps): ReactNode {
  const [form, setForm] = useState<{ editing?: Anchor; reverting?: Reverting; refocus?: object }>({});
  const [scrolled, setScrolled] = useState(false);
  const [held, setHeld] = useState(listed);
  const [wantsNewest, setWantsNewest] = useState(false);
  // Someone who has scrolled, or is writing, keeps the version that they are reading until they ask for the new one.
  const differs = listed.file.version !== held.file.version;
  const stale = differs && !wantsNewest && (scrolled || form.editing !== undefined);
  if (!stale && (listed.listing !== held.listing || listed.file !== held.file)) {
    setHeld(listed);
    if (differs) setWantsNewest(false);
  }
  const reading = useDiff(held.listing, held.file);
  const { comments: all, write } = useComments(place);
  const { path, kind } = held.file;
  const comments = useMemo(() => all.filter((comment) => comment.path === path), [all, path]);
  const close = (): void => setForm({ refocus: {} });
  const retry = (): void => {
    changes.reload();
    reading.more();
  };
  const diff = reading.value;
  if (!diff) return <NotFetched what="the diff" fetched={{ problem: reading.problem, reload: retry }} />;
  const oneSided = kind === ChangeKind.ADDED || kind === ChangeKind.DELETED;
  return (
    <>
      <Row minHeight="$step" paddingLeft="$lg" paddingRight="$xs" borderBottomWidth="$line" borderColor="$border">
        <Counts {...diff.file} />
        <Body kind="caption" muted flex={1} flexBasis={0} paddingVertical="$xs">
          {factsOf(diff.file).join(" · ")}
        </Body>
        <TextButton label="Revert file" icon="undo" onPress={() => setForm({ reverting: { diff, hunk: 0 } })} />
      </Row>
      <Fill position="relative">
        {diff.file.picture ? (
          <Pictures listing={diff.listing} file={diff.file} split={wide} />
        ) : diff.pieces.length === 0 ? (
          <CentredMessage
            icon="read"
            title="No lines to show"
            advice={diff.file.binary ? "It is binary, or above 16 MB." : "No line of it has changed."}
          />
        ) : (
          <DiffList
            {...{ diff, reading, comments }}
            split={wide && !oneSided}
            editing={form.editing}
            refocus={form.refocus}
            onEdit={(editing) => setForm({ editing })}
            onRemove={(anchor) => write(anchor, "")}
            onRevert={oneSided ? undefined : (hunk) => setForm({ reverting: { diff, hunk } })}
            onRetry={retry}
            onScroll={(offset) => setScrolled(offset > 0)}
          />
        )}
        {stale && (
          <View role="status" position="absolute" top="$sm" alignSelf="center">
            <Button
              label="Show the newer changes"
              tone="primary"
              minHeight="$step"
              onPress={() => setWantsNewest(true)}
            />
          </View>
        )}
      </Fill>
      {reading.problem && diff.file.version !== held.file.version ? (
        <Problem text={`This diff is out of date. ${reading.problem}`} />
      ) : null}
      {form.editing ? (
        <CommentForm key={JSON.stringify(form.editing)} place={place} anchor={form.editing} onClose={close} />
      ) : form.reverting ? (
        <RevertForm
          key={form.reverting.hunk}
          reverting={form.reverting}
          onTried={(undoId) => {
            changes.reload();
            if (undoId === undefined) return;
            setWantsNewest(true);
            setForm({});
            onReverted(undoId);
          }}
          onClose={close}
        />
      ) : (
        <CommentsBar place={place} />
      )}
    </>
  );
}

function Reverted({ undoId, onUndo }: { undoId: string; onUndo(): void }): ReactNode {
  const row = useFocus(undoId);
  return (
    <Row
      ref={row}
      role="status"
      tabIndex={-1}
      outlineWidth={0}
      justifyContent="space-between"
      minHeight="$touch"
      paddingLeft="$lg"
      paddingRight="$xs"
      borderTopWidth="$line"
      borderColor="$border"
    >
      <Note icon="check" text="Reverted." strong />
      {undoId ? <TextButton label="Undo the revert" onPress={onUndo} /> : null}
    </Row>
  );
}

interface DiffViewProps extends Place {
  path: string;
  navigation: Navigation;
  /** It is the whole screen, so it has the Back button and the first heading. */
  alone?: boolean;
}

/** One changed file, with its comments. It fills its box, and goes side by side if that is wide. */
export function DiffView({ session, workspace, path, navigation, alone }: DiffViewProps): ReactNode {
  const place = { session, workspace };
  const reviewing = useReview(place);
  const { changes, cannot, range, review } = reviewing;
  useEffect(() => {
    review.opened = path;
  }, [review, path]);
  const [wide, setWide] = useState(false);
  const [reverted, setReverted] = useState<{ path: string; undoId: string }>();
  const { listing = "", files = [], unavailable } = changes.value ?? {};
  const index = files.findIndex((file) => file.path === path);
  const file = files[index];
  // A file that has left the list still has its place in it.
  const next = file ? files[index + 1] : files.find((other) => other.path > path);
  const previous = file ? files[index - 1] : files.findLast((other) => other.path < path);
  const go = (to: ChangedFile | undefined): void => to && navigation.replace(diffRoute(place, to.path));
  const { name, folder } = nameOf(path);
  return (
    <Fill backgroundColor="$surface" onLayout={({ nativeEvent }) => setWide(nativeEvent.layout.width >= SPLIT_WIDTH)}>
      <Row
        height="$bar"
        gap="$none"
        paddingLeft={alone ? "$xs" : "$lg"}
        paddingRight="$xs"
        borderBottomWidth="$line"
        borderColor="$border"
      >
        {alone && <IconButton label="Back" icon="back" marginRight="$xs" onPress={navigation.back} />}
        <Fill>
          <Heading level={alone ? 1 : 2} fontSize="$body" numberOfLines={1}>
            {name || "Diff"}
          </Heading>
          <Body kind="caption" muted numberOfLines={1}>
            {[file && `${index + 1} of ${files.length}`, folder].filter(Boolean).join(" · ")}
          </Body>
        </Fill>
        <IconButton label="Previous file" icon="send" disabled={!previous} onPress={() => go(previous)} />
        <IconButton label="Next file" icon="newest" disabled={!next} onPress={() => go(next)} />
      </Row>
      {cannot ? (
        <CentredMessage icon="eye" title="Not on this device" advice={cannot} />
      ) : !changes.value ? (
        <NotFetched what="the diff" fetched={changes} />
      ) : file ? (
        <FileDiff
          key={JSON.stringify([session ?? workspace, range, path])}
          {...{ place, reviewing, wide }}
          listed={{ listing, file }}
          onReverted={(undoId) => setReverted({ path, undoId })}
        />
      ) : (
        <>
          <CentredMessage
            icon="check"
            title="No changes in this file"
            advice={unavailable || "It is not among these changes any more. Choose another file."}
          />
          <CommentsBar place={place} />
        </>
      )}
      {reverted?.path === path && (
        <Reverted
          undoId={reverted.undoId}
          onUndo={() => navigation.open({ name: "undo", id: session, item: reverted.undoId })}
        />
      )}
    </Fill>
  );
}
