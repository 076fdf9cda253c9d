// biome-ignore-all lint/suspicious/noArrayIndexKey: the parts of a text never change places.
import { type GetProps, Text, View } from "@tamagui/core";
import type { ReactNode } from "react";
import { Mono } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import type { CodeLine } from "./code-lines.ts";
import { lookOf } from "./level.tsx";
import { type Span, segments } from "./marks.ts";

const CHANGES = {
  added: { sign: "+", background: "$added" },
  removed: { sign: "−", background: "$removed" },
  remark: { sign: "", background: undefined },
} as const;

interface Marking {
  /** The parts of a command to mark. */
  spans?: readonly Span[];
  /** One of them, which stands out from the rest. */
  chosen?: Span;
}

interface CodeBlockProps extends Marking {
  lines: readonly CodeLine[];
  /** Line numbers tell a new line from a wrapped one. `wide` fits five digits. */
  gutter?: "narrow" | "wide";
  diff?: boolean;
  /** Blocks in a row join into one box: only the first opens it, and only the last closes it. */
  opens?: boolean;
  closes?: boolean;
}

export function CodeBlock({ lines, opens = true, closes = true, ...shared }: CodeBlockProps): ReactNode {
  return (
    <View
      backgroundColor="$sunken"
      borderColor="$border"
      borderLeftWidth="$line"
      borderRightWidth="$line"
      {...(opens && {
        paddingTop: "$md",
        borderTopWidth: "$line",
        borderTopLeftRadius: "$md",
        borderTopRightRadius: "$md",
      })}
      {...(closes && {
        paddingBottom: "$md",
        borderBottomWidth: "$line",
        borderBottomLeftRadius: "$md",
        borderBottomRightRadius: "$md",
      })}
    >
      {lines.map((line, position) => (
        <Line key={position} line={line} {...shared} />
      ))}
    </View>
  );
}

function MarkedText({ line, spans = [], chosen }: { line: CodeLine } & Marking): ReactNode {
  return segments(line.text, line.offset ?? 0, chosen ? [chosen, ...spans] : spans).map(({ text, span }, position) => {
    if (!span) return <Visible key={position} code text={text} />;
    const { colour, soft } = lookOf(span.level);
    return (
      <Text
        key={position}
        render="mark"
        fontFamily="$mono"
        color={span === chosen ? "$surface" : `$${colour}`}
        backgroundColor={`$${span === chosen ? colour : soft}`}
        textDecorationLine="underline"
        $platform-web={{ whiteSpace: "break-spaces" }}
      >
        <Visible code text={text} />
      </Text>
    );
  });
}

type CodeRowProps = { line: CodeLine; gutter?: ReactNode; diff?: boolean } & GetProps<typeof View>;

/** The frame of one line: its gutter, its sign and its tint, around its text. */
export function CodeRow({ line, gutter, diff, children, ...frame }: CodeRowProps): ReactNode {
  const change = line.change && CHANGES[line.change];
  return (
    <View
      flexDirection="row"
      paddingRight="$md"
      paddingLeft={gutter ? "$none" : "$md"}
      backgroundColor={change?.background}
      {...frame}
    >
      {gutter}
      {diff && (
        <Mono width="$sign" flexShrink={0} userSelect="none">
          {change?.sign}
        </Mono>
      )}
      <Mono flex={1} flexBasis={0} color={line.change === "remark" ? "$muted" : "$color"} userSelect="text">
        {children}
        {line.crlf && (
          <Mono fontSize="$caption" color="$muted" userSelect="none">
            {" ↵"}
          </Mono>
        )}
      </Mono>
    </View>
  );
}

function Line({ line, gutter, diff, ...marking }: { line: CodeLine } & Omit<CodeBlockProps, "lines">): ReactNode {
  const number = gutter && (
    <Mono
      aria-hidden
      minWidth={gutter === "wide" ? "$gutterWide" : "$gutter"}
      marginRight={diff ? "$sm" : "$md"}
      flexShrink={0}
      fontSize="$caption"
      color="$muted"
      textAlign="right"
      userSelect="none"
    >
      {line.number}
    </Mono>
  );
  return (
    <CodeRow line={line} gutter={number} diff={diff}>
      {line.text && line.offset !== undefined ? (
        <MarkedText line={line} {...marking} />
      ) : (
        <Visible code text={line.text || " "} />
      )}
    </CodeRow>
  );
}

export function gutterFor(lines: readonly CodeLine[], diff: boolean): CodeBlockProps["gutter"] {
  const highest = lines.reduce((most, line) => Math.max(most, line.number ?? 0), 0);
  if (highest <= (diff ? 0 : 1)) return undefined;
  return highest > 999 ? "wide" : "narrow";
}

/** The blocks of one long text, as rows for a list. */
export function codeRows(blocks: readonly CodeLine[][], diff = false, marking?: Marking): ReactNode[] {
  const gutter = gutterFor(blocks.flat(), diff);
  return blocks.map((lines, position) => (
    <CodeBlock
      key={position}
      lines={lines}
      gutter={gutter}
      diff={diff}
      {...marking}
      opens={position === 0}
      closes={position === blocks.length - 1}
    />
  ));
}
