// biome-ignore-all lint/suspicious/noArrayIndexKey: the lines of a text never change places.
import { View } from "@tamagui/core";
import { memo, type ReactNode, useEffect, useMemo, useState } from "react";
import { highlight, plain, type Token } from "../code/highlight.ts";
import { Tokens } from "../code/tokens.tsx";
import { useHost } from "../state/context.ts";
import { Fill } from "../ui/layout.tsx";
import { Note } from "../ui/message.tsx";
import { Mono } from "../ui/text.tsx";

const BLOCK_ROWS = 5;
const ROW_HEIGHT = 20;
const DIGIT_WIDTH = 8;
/** A longer line goes on in further rows, so that a minified file is drawn bit by bit like any other. */
const ROW = /.{1,1000}/gsu;
/** Coloured together, once one of them is near. */
const PART_ROWS = 1500;

interface Rows {
  texts: string[];
  /** Each row's line, from 1. */
  lines: number[];
  colours(part: number): Promise<Token[][]>;
}

function rowsOf(path: string, text: string): Rows {
  const [texts, lines]: [string[], number[]] = [[], []];
  const all = text.replace(/\r?\n$/, "").split(/\r?\n/);
  for (const [index, line] of all.entries()) {
    for (const row of line.match(ROW) ?? [""]) {
      texts.push(row);
      lines.push(index + 1);
    }
  }
  const parts: Promise<Token[][]>[] = [];
  const whole = (row: string, at: number): string => (row === all[(lines[at] ?? 0) - 1] ? row : "");
  const colours = (part: number): Promise<Token[][]> => {
    const start = part * PART_ROWS;
    parts[part] ??= highlight(
      path,
      texts.slice(start, start + PART_ROWS).map((row, at) => whole(row, start + at)),
    );
    return parts[part];
  };
  return { texts, lines, colours };
}

const Block = memo(({ rows, start, marked }: { rows: Rows; start: number; marked?: number }): ReactNode => {
  const [coloured, setColoured] = useState<{ of: Rows; part: Token[][] }>();
  useEffect(() => {
    let wanted = true;
    void rows.colours(Math.floor(start / PART_ROWS)).then((part) => wanted && setColoured({ of: rows, part }));
    return () => {
      wanted = false;
    };
  }, [rows, start]);
  const gutter = (Math.max(2, String(rows.lines.at(-1)).length) + 1) * DIGIT_WIDTH;
  return (
    <View paddingTop={start === 0 ? "$sm" : "$none"}>
      {rows.texts.slice(start, start + BLOCK_ROWS).map((text, offset) => {
        const at = start + offset;
        const line = rows.lines[at];
        const tokens = coloured?.of === rows ? coloured.part[at % PART_ROWS] : undefined;
        return (
          <View
            key={offset}
            flexDirection="row"
            gap="$md"
            paddingRight="$md"
            {...(line === marked && { backgroundColor: "$accentSoft", "aria-current": "location" })}
          >
            <Mono
              aria-hidden
              width={gutter}
              flexShrink={0}
              fontSize="$caption"
              color="$muted"
              textAlign="right"
              userSelect="none"
            >
              {line === rows.lines[at - 1] ? "" : line}
            </Mono>
            <Mono flex={1} flexBasis={0} userSelect="text">
              <Tokens tokens={tokens?.length ? tokens : plain(text)} />
            </Mono>
          </View>
        );
      })}
    </View>
  );
});

/** Drawn only when the end of the list is near. */
function Tail({ loadMore }: { loadMore?(): void }): ReactNode {
  useEffect(() => loadMore?.(), [loadMore]);
  return (
    <View padding="$lg">
      <Note icon="info" text={loadMore ? "Loading more" : "The rest is too much to show here. Open it at the desk."} />
    </View>
  );
}

interface TextViewProps {
  path: string;
  text: string;
  /** The text is not all of the file. */
  partial: boolean;
  loadMore?(line?: number): void;
  /** Each new object goes to that line, and marks it. */
  target?: { line: number };
}

/** Numbered, coloured and wrapped lines, of which only those near the viewport are drawn. */
export function TextView({ path, text, partial, loadMore, target }: TextViewProps): ReactNode {
  const { List } = useHost();
  const rows = useMemo(() => rowsOf(path, text), [path, text]);
  const starts = useMemo(() => {
    const blocks = Array.from({ length: Math.ceil(rows.texts.length / BLOCK_ROWS) }, (_, at) => at * BLOCK_ROWS);
    return partial ? [...blocks, -1] : blocks;
  }, [rows, partial]);
  const last = rows.lines.at(-1) ?? 1;
  const awaited = !!loadMore && !!target && target.line >= last;
  useEffect(() => {
    if (awaited) loadMore(target.line + 1);
  }, [awaited, loadMore, target]);
  const marked = target && !awaited ? Math.min(target.line, last) : undefined;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new target scrolls, and new text must not.
  const reveal = useMemo(
    () => (marked ? { index: Math.floor(rows.lines.indexOf(marked) / BLOCK_ROWS), centred: true } : undefined),
    [target, awaited],
  );
  return (
    <Fill>
      {awaited && (
        <View role="status" paddingHorizontal="$lg" paddingVertical="$sm">
          <Note icon="clock" text={`Loading as far as line ${target.line}`} />
        </View>
      )}
      <List
        label="The file's text"
        items={starts}
        keyOf={String}
        itemHeight={BLOCK_ROWS * ROW_HEIGHT}
        reveal={reveal}
        draw={(start) =>
          start < 0 ? <Tail loadMore={loadMore} /> : <Block rows={rows} start={start} marked={marked} />
        }
      />
    </Fill>
  );
}
