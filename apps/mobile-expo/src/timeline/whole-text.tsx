import { describeError } from "@compa/client";
import type { Item } from "@compa/proto/session";
import { View } from "@tamagui/core";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { codeRows } from "../card/code-block.tsx";
import { textLines, toBlocks } from "../card/code-lines.ts";
import { useApp, useOnline } from "../state/context.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { CentredMessage } from "../ui/message.tsx";
import { Body, Heading } from "../ui/text.tsx";

interface TextPage {
  from: number;
  text: string;
  next: number;
  problem?: string;
}

function usePage(session: string, item: string, from: number): TextPage | undefined {
  const { link } = useApp();
  const online = useOnline();
  const [page, setPage] = useState<TextPage>();
  useEffect(() => {
    if (!online) return;
    link.connection.readItem(session, item, from).then(
      ({ text, next }) => setPage({ from, text, next }),
      (error: unknown) => setPage({ from, text: "", next: 0, problem: describeError(error) }),
    );
  }, [link, online, session, item, from]);
  return page?.from === from ? page : undefined;
}

/** A page starts in the middle of the text, so its lines have no numbers. */
function rowsOf(text: string): ReactNode[] {
  return codeRows(toBlocks([...textLines(text.replaceAll("\r\n", "\n"))].map((line) => ({ text: line.text }))));
}

/** All of an item that was cut, with one page in memory at a time. */
export function WholeText({ session, item, onClose }: { session: string; item: Item; onClose(): void }): ReactNode {
  const { List } = useApp().host;
  const [starts, setStarts] = useState<number[]>([]);
  const from = starts.at(-1) ?? 0;
  const page = usePage(session, item.id, from);
  const rows = useMemo(() => rowsOf(page?.text ?? ""), [page]);
  const [first, last, all] = [from + 1, page?.next || item.fullLength, item.fullLength].map((n) =>
    n.toLocaleString("en"),
  );
  return (
    <Fill>
      <Row height="$bar" paddingHorizontal="$xs" gap="$xs">
        <IconButton label="Back" icon="back" onPress={onClose} />
        <Fill>
          <Heading level={1}>Whole text</Heading>
          <Body kind="caption" muted aria-live="polite">
            {page ? `Characters ${first} to ${last} of ${all}` : "Loading"}
          </Body>
        </Fill>
      </Row>
      <Fill>
        {page?.problem && <CentredMessage icon="warning" title="This page cannot be shown" advice={page.problem} />}
        {page && !page.problem && (
          <List
            label="Whole text"
            items={rows}
            keyOf={(_, position) => `${position}`}
            draw={(row) => <Page>{row}</Page>}
          />
        )}
      </Fill>
      <View borderTopWidth="$line" borderColor="$border">
        <Page flexDirection="row" gap="$md" paddingTop="$md" paddingBottom="$thumb">
          <Button
            label="Previous page"
            flex={1}
            flexBasis={0}
            disabled={from === 0}
            onPress={() => setStarts(starts.slice(0, -1))}
          />
          <Button
            label="Next page"
            flex={1}
            flexBasis={0}
            disabled={!page?.next}
            onPress={() => page && setStarts([...starts, page.next])}
          />
        </Page>
      </View>
    </Fill>
  );
}
