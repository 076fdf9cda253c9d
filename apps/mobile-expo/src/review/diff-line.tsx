import { Text, View } from "@tamagui/core";
import { memo, type ReactNode, useMemo } from "react";
import { CodeRow } from "../card/code-block.tsx";
import { count } from "../card/summary.ts";
import { plain, type Token } from "../code/highlight.ts";
import { Tokens } from "../code/tokens.tsx";
import { changedWords, marked } from "../code/words.ts";
import { Fill } from "../ui/layout.tsx";
import { Mono } from "../ui/text.tsx";
import { anchorAt, lineName } from "./comments.ts";
import type { DiffLine } from "./diff-rows.ts";
import { useFocus } from "./use-focus.ts";

/** A row of the list, and which of its lines. */
export interface Spot {
  index: number;
  side: number;
}

export interface LineEvents {
  open(spot: Spot): void;
  /** Returns whether it took the key. */
  key(spot: Spot, key: string): boolean;
}

interface LineProps extends Spot {
  line: DiffLine;
  colours?: Token[];
  split: boolean;
  wideGutter: boolean;
  /** The one line at which Tab stops. */
  stop: boolean;
  focusAt?: object;
  chosen: boolean;
  events: LineEvents;
}

function tokensOf({ text, change, partner }: DiffLine, colours = plain(text)): Token[] {
  if (partner === undefined) return colours;
  return marked(colours, change === "added" ? changedWords(partner, text).added : changedWords(text, partner).removed);
}

export const Line = memo(function Line(props: LineProps): ReactNode {
  const { line, colours, index, side, split, wideGutter, stop, focusAt, chosen, events } = props;
  const tokens = useMemo(() => tokensOf(line, colours), [line, colours]);
  const button = useFocus(focusAt);
  const oldSide = split && side === 0;
  // Side by side, an unchanged line is there twice, and its right half speaks for both.
  const pressable = line.change !== "remark" && !(oldSide && !line.change);
  const open = pressable ? () => events.open({ index, side }) : undefined;
  const gutter = (
    <Text
      ref={button}
      {...(pressable && {
        render: "button",
        role: "button",
        "aria-label": `Comment on ${lineName(anchorAt("", line))}`,
        tabIndex: stop ? 0 : -1,
        cursor: "pointer",
        hoverStyle: { color: "$onAccent", backgroundColor: "$accent" },
        focusVisibleStyle: { outlineOffset: -2 },
        onPress: open,
        onKeyDown(event) {
          const plainKey = !event.altKey && !event.ctrlKey && !event.metaKey;
          if (plainKey && events.key({ index, side }, event.key)) event.preventDefault();
        },
      })}
      width={wideGutter ? "$label" : "$step"}
      alignSelf="flex-start"
      paddingRight="$sm"
      marginRight="$xs"
      flexShrink={0}
      fontFamily="$mono"
      fontSize="$caption"
      lineHeight="$caption"
      color={chosen ? "$onAccent" : "$muted"}
      backgroundColor={chosen ? "$accent" : undefined}
      textAlign="right"
      userSelect="none"
    >
      {oldSide ? line.oldNumber : line.number}
    </Text>
  );
  return (
    // With a mouse, a press on the code is the start of a selection.
    <CodeRow line={line} gutter={gutter} diff flexGrow={1} onPress={split ? undefined : open} accessible={false}>
      <Tokens tokens={tokens} mark={line.change === "added" ? "addedWord" : "removedWord"} />
      {line.cut ? <Mono color="$muted">{` … ${count(line.cut, "more byte")}`}</Mono> : null}
    </CodeRow>
  );
});

/** The old and the new line of a row. A side that has none is shaded. */
export function Sides({ left, right }: { left: ReactNode; right: ReactNode }): ReactNode {
  return (
    <View flexDirection="row">
      <Fill backgroundColor={left ? undefined : "$sunken"}>{left}</Fill>
      <View width="$line" backgroundColor="$border" />
      <Fill backgroundColor={right ? undefined : "$sunken"}>{right}</Fill>
    </View>
  );
}
