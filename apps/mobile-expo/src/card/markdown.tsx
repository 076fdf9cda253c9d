// biome-ignore-all lint/suspicious/noArrayIndexKey: the parts of a text never change places.
import { Text, View } from "@tamagui/core";
import type { MarkedToken, Token, Tokens } from "marked";
import type { ReactNode } from "react";
import { tokens } from "../../tamagui.config.ts";
import { Fill, Rule } from "../ui/layout.tsx";
import { Body, Heading, Mono } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { codeRows } from "./code-block.tsx";
import { textLines, toBlocks } from "./code-lines.ts";
import { type Block, isKnown } from "./markdown-blocks.ts";

const MAX_INDENT = 5;
const SPAN_STYLES = {
  strong: { fontWeight: "$strong" },
  em: { fontStyle: "italic" },
  del: { textDecorationLine: "line-through" },
} as const;

function Inline({ tokens }: { tokens: readonly Token[] }): ReactNode {
  return tokens.filter(isKnown).map((token, position) => <Span key={position} token={token} />);
}

function Span({ token }: { token: MarkedToken }): ReactNode {
  switch (token.type) {
    case "strong":
    case "em":
    case "del":
      return (
        <Text fontFamily="$body" color="$color" {...SPAN_STYLES[token.type]}>
          <Inline tokens={token.tokens} />
        </Text>
      );
    case "codespan":
      return (
        <Mono fontSize="$body" backgroundColor="$control" borderRadius="$sm" paddingHorizontal="$xs">
          <Visible code text={token.text} />
        </Mono>
      );
    case "link":
    case "image":
      return (
        <>
          {token.type === "image" && "Image, not loaded: "}
          {token.text !== token.href && <Inline tokens={token.tokens} />}
          <Mono color="$accentText">
            <Visible
              code
              text={token.text === token.href ? token.href : ` (${[token.href, token.title].join(" ").trim()})`}
            />
          </Mono>
        </>
      );
    case "br":
      return "\n";
    case "checkbox":
      return null;
    case "text":
    case "escape":
      return <Visible text={token.text} />;
    default:
      return <Visible text={token.raw} />;
  }
}

function Table({ table }: { table: Tokens.Table }): ReactNode {
  return (
    <View role="table" borderWidth="$line" borderColor="$border" borderRadius="$md" overflow="hidden">
      {[table.header, ...table.rows].map((cells, row) => (
        <View
          key={row}
          role="row"
          flexDirection="row"
          borderColor="$border"
          {...(row === 0 ? { backgroundColor: "$sunken" } : { borderTopWidth: "$line" })}
        >
          {cells.map((cell, column) => (
            <Body
              key={column}
              role={row ? "cell" : "columnheader"}
              kind="small"
              strong={!row}
              flex={1}
              flexBasis={0}
              padding="$sm"
            >
              <Inline tokens={cell.tokens} />
            </Body>
          ))}
        </View>
      ))}
    </View>
  );
}

function Content({ block }: { block: Block }): ReactNode {
  switch (block.kind) {
    case "heading":
      return (
        <Heading level={Math.max(2, block.level)} paddingTop="$sm" {...(block.level > 1 && { fontSize: "$body" })}>
          <Inline tokens={block.inline} />
        </Heading>
      );
    case "text":
      return (
        <Body userSelect="text">
          <Inline tokens={block.inline} />
        </Body>
      );
    case "code":
      return (
        <>
          {block.caption ? (
            <Body kind="caption" muted paddingBottom="$xs">
              <Visible text={block.caption} />
            </Body>
          ) : null}
          {codeRows(toBlocks(textLines(block.text)))}
        </>
      );
    case "table":
      return <Table table={block.table} />;
    case "rule":
      return <Rule marginVertical="$sm" />;
  }
}

export function MarkdownBlock({ block }: { block: Block }): ReactNode {
  const indent = Math.min(block.depth, MAX_INDENT) - 1;
  return (
    <View
      flexDirection="row"
      marginBottom={block.depth ? "$sm" : "$md"}
      {...(block.quoted && { borderLeftWidth: "$hair", borderColor: "$borderStrong", paddingLeft: "$md" })}
    >
      {block.depth > 0 && (
        <Body muted minWidth="$gutter" flexShrink={0} paddingRight="$xs" marginLeft={indent * tokens.space.xl.val}>
          {block.marker}
        </Body>
      )}
      <Fill>
        <Content block={block} />
      </Fill>
    </View>
  );
}
