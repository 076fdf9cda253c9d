import { visibleText } from "@compa/client";
import { View } from "@tamagui/core";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { useHost } from "../state/context.ts";
import { TextButton } from "../ui/button.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Note, Problem } from "../ui/message.tsx";
import { Mono } from "../ui/text.tsx";
import { CommentCard } from "./comment-card.tsx";
import { type Anchor, anchorAt, type Comment, isAt, lineName, pathText } from "./comments.ts";
import { lineAt, moved, spotIn } from "./cursor.ts";
import { Line, type LineEvents, Sides, type Spot } from "./diff-line.tsx";
import { type DiffRow, diffRows, type Piece } from "./diff-rows.ts";
import type { Diff, Reading } from "./use-diff.ts";

const ROW_HEIGHT = 24;

function HunkHead({ piece: { hunk, heading, lines }, onRevert }: { piece: Piece; onRevert?(): void }): ReactNode {
  const start = lines.find(({ change }) => change !== "removed")?.number ?? lines[0]?.number;
  return (
    <Row minHeight="$step" paddingLeft="$md" paddingRight="$xs" backgroundColor="$sunken">
      <Fill>
        <Mono fontSize="$caption" color="$muted" numberOfLines={1} $platform-web={{ whiteSpace: "nowrap" }}>
          {[start && `Line ${start}`, visibleText(heading)].filter(Boolean).join(" · ")}
        </Mono>
      </Fill>
      {onRevert && <TextButton label={`Revert hunk ${hunk}`} text="Revert" onPress={onRevert} />}
    </Row>
  );
}

/** A list draws this only when it comes near, which is the time to read on. */
function NextPage({ reading: { problem, more }, onRetry }: { reading: Reading; onRetry(): void }): ReactNode {
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each page, which is its key.
  useEffect(more, []);
  return (
    <View padding="$lg" gap="$sm" alignItems="flex-start">
      {problem ? <Problem text={problem} /> : <Note icon="clock" text="Loading more lines" />}
      {problem ? <TextButton label="Try again" onPress={onRetry} /> : null}
    </View>
  );
}

/** The row under which each comment goes. One whose line has moved follows it, if only one line has that text. */
function placed(rows: readonly DiffRow[], comments: readonly Comment[]): Map<Comment, Spot | undefined> {
  const spots = comments.length > 0 ? rows.flatMap((_, index) => [0, 1].map((side) => ({ index, side }))) : [];
  return new Map(
    comments.map((comment) => {
      const alike = spots.filter((spot) => {
        const line = lineAt(rows, spot);
        return line && isAt({ ...anchorAt(comment.path, line), line: comment.line }, comment);
      });
      const exact = alike.find((spot) => lineAt(rows, spot)?.number === comment.line);
      return [comment, exact ?? (alike.length === 1 ? alike[0] : undefined)];
    }),
  );
}

interface DiffListProps {
  diff: Diff;
  reading: Reading;
  split: boolean;
  comments: readonly Comment[];
  /** The line whose comment is being written. */
  editing?: Anchor;
  /** Each new object gives the keyboard back to the lines. */
  refocus?: object;
  onEdit(anchor: Anchor): void;
  onRemove(anchor: Anchor): void;
  onRevert?(hunk: number): void;
  onRetry(): void;
  onScroll(offset: number): void;
}

export function DiffList(props: DiffListProps): ReactNode {
  const { diff, reading, split, comments, editing, refocus, onEdit, onRemove, onRevert } = props;
  const { List } = useHost();
  const { path } = diff.file;
  const rows = useMemo(() => diffRows(diff.pieces, split), [diff.pieces, split]);
  const spots = useMemo(() => placed(rows, comments), [rows, comments]);
  const [cursor, setCursor] = useState<Spot>();
  const [focusAt, setFocusAt] = useState<object>();
  useEffect(() => setFocusAt(refocus), [refocus]);
  const stop = (cursor && spotIn(rows, cursor)) ?? spotIn(rows, { index: 1, side: 1 });
  const commentsAt = (index?: number, side?: number): Comment[] =>
    [...spots].filter(([, at]) => at?.index === index && (side === undefined || at?.side === side)).map(([one]) => one);
  const handlers: LineEvents = {
    open(spot) {
      const line = lineAt(rows, spot);
      setFocusAt(undefined);
      setCursor(spot);
      if (line) onEdit(commentsAt(spot.index, spot.side)[0] ?? anchorAt(path, line));
    },
    key(spot, key) {
      const next = moved(rows, spot, key);
      if (!next) return false;
      setCursor({ ...next });
      setFocusAt({});
      return true;
    },
  };
  // The same object throughout, so that a line is drawn again only when it changes.
  const latest = useRef(handlers);
  latest.current = handlers;
  const [events] = useState<LineEvents>({
    open: (spot) => latest.current.open(spot),
    key: (spot, key) => latest.current.key(spot, key),
  });
  const wideGutter = (diff.pieces.at(-1)?.lines.at(-1)?.number ?? 0) > 9999;

  const card = (comment: Comment, where?: string): ReactNode =>
    editing && isAt(editing, comment) ? null : (
      <View key={JSON.stringify({ ...comment, text: "" })} padding="$sm" backgroundColor="$sunken">
        <CommentCard
          comment={comment}
          where={where}
          onEdit={() => {
            setFocusAt(undefined);
            setCursor(spots.get(comment) ?? cursor);
            onEdit(comment);
          }}
          onRemove={() => onRemove(comment)}
        />
      </View>
    );
  const draw = (row: DiffRow | undefined): ReactNode => {
    if (!row && diff.cursor) return <NextPage key={diff.pages} reading={reading} onRetry={props.onRetry} />;
    if (!row) {
      const lost = commentsAt(undefined);
      return <View paddingBottom="$xl">{lost.map((one) => card(one, `On ${lineName(one)}, which has changed`))}</View>;
    }
    if (row.kind === "hunk")
      return <HunkHead piece={row.piece} onRevert={onRevert && (() => onRevert(row.piece.hunk))} />;
    const index = Number(row.key);
    const [left, right] = row.lines.map((line, side) => {
      const here = stop?.index === index && stop.side === side;
      return (
        line && (
          <Line
            key={line.change}
            {...{ line, index, side, split, wideGutter, events }}
            colours={row.piece.colours?.get(line)}
            stop={here}
            focusAt={here ? focusAt : undefined}
            chosen={here && editing !== undefined}
          />
        )
      );
    });
    return (
      <View>
        {split ? <Sides left={left} right={right} /> : left}
        {commentsAt(index).map((comment) => card(comment))}
      </View>
    );
  };
  return (
    <List
      label={`Diff of ${pathText(path)}`}
      items={[...rows, undefined]}
      keyOf={(row) => row?.key ?? "end"}
      draw={draw}
      itemHeight={ROW_HEIGHT}
      reveal={cursor}
      onScroll={props.onScroll}
    />
  );
}
