// biome-ignore-all lint/suspicious/noArrayIndexKey: the parts of a text never change places.
import { visibleText } from "@compa/client";
import { Level, type Request } from "@compa/proto/request";
import { View } from "@tamagui/core";
import { type ReactNode, useMemo, useState } from "react";
import { isPending } from "../state/cards.ts";
import { useApp, useAppState, useSession } from "../state/context.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Fill, Page, Panel } from "../ui/layout.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { clockTime } from "../ui/time.ts";
import { Visible } from "../ui/visible.tsx";
import { AnswerBar } from "./answer-bar.tsx";
import { Facts, Origin } from "./card-head.tsx";
import { codeRows } from "./code-block.tsx";
import { actionLines, type CodeLine, holds, textLines, toBlocks } from "./code-lines.ts";
import { MarkdownBlock } from "./markdown.tsx";
import { markdownBlocks } from "./markdown-blocks.ts";
import { type Span, spansOf } from "./marks.ts";
import { QuestionForm } from "./questions.tsx";
import { FullRisk, HeldNote } from "./risk.tsx";
import { clip, count, factsOf, notesOf } from "./summary.ts";

// Past this, a text would push the action out of sight, so its whole goes after the action.
const HEAD_TEXT = 400;
/** The head, and the label that gives the size. */
const ROWS_BEFORE_CODE = 2;

function Label({ children }: { children: string }): ReactNode {
  return (
    <Body kind="caption" muted fontWeight="$medium" paddingBottom="$sm">
      {children}
    </Body>
  );
}

/** Says how much there is, since the end may be far below the fold. */
function describeLines(kind: string | undefined, lines: readonly CodeLine[]): string {
  if (kind !== "edit") return `${kind === "shell" ? "Command" : "Input"} · ${count(lines.length, "line")}`;
  const changed = (change: CodeLine["change"]): number => lines.filter((line) => line.change === change).length;
  const endings = lines.some((line) => line.crlf) ? " · ↵ marks a CRLF line end" : "";
  return `${count(changed("added"), "line")} added, ${changed("removed").toLocaleString("en")} removed${endings}`;
}

/** The rows of an action that has no monospaced part. */
function proseRows(request: Request, source: boolean, setSource: (source: boolean) => void): ReactNode[] {
  const kind = request.action?.kind;
  if (kind?.case === "question") {
    return kind.value.items.map((question, position) => (
      <QuestionForm key={position} request={request} question={question} position={position} />
    ));
  }
  if (kind?.case === "plan") {
    const blocks = markdownBlocks(kind.value.markdown);
    const rows =
      blocks && !source
        ? blocks.map((block, position) => <MarkdownBlock key={position} block={block} />)
        : codeRows(toBlocks(textLines(kind.value.markdown.replaceAll("\r\n", "\n"))));
    const label = source ? "Show formatted" : "Show source";
    return [
      ...rows,
      blocks && (
        <Button key="source" label={label} alignSelf="flex-start" marginTop="$sm" onPress={() => setSource(!source)} />
      ),
    ];
  }
  if (!kind?.case)
    return [
      <Label key="unknown">This app cannot show this kind of request. Update it, or answer at the computer.</Label>,
    ];
  return [];
}

function codeOf(request: Request): { size: string; spans: Span[]; blocks: CodeLine[][] } {
  const lines = [...actionLines(request.action)];
  const spans = spansOf(request, Level.MEDIUM);
  const starts = spans.map(({ start }) => start);
  return { size: describeLines(request.action?.kind.case, lines), spans, blocks: toBlocks(lines, starts) };
}

function overflowRows(request: Request): ReactNode[] {
  const texts = [
    { label: "Title", value: request.title },
    { label: "Reason", value: request.reason },
    ...factsOf(request),
  ];
  return texts
    .filter(({ value }) => clip(value, HEAD_TEXT) !== value)
    .flatMap(({ label, value }) => [
      <View key={label} paddingTop="$lg">
        <Label>{`${label}, in full`}</Label>
      </View>,
      ...codeRows(toBlocks(textLines(value))),
    ]);
}

interface CardProps {
  request: Request;
  /** That of its heading. */
  level: number;
  onOpenSession(): void;
}

function Head({ request, level, onOpenSession, children }: CardProps & { children: ReactNode }): ReactNode {
  const session = useSession(request.session);
  return (
    <View gap="$lg" paddingVertical="$lg" $wide={{ paddingTop: "$xxl" }}>
      <Origin request={request}>
        {session && (
          <IconButton
            label="Open session"
            icon="sessions"
            tone="neutral"
            marginVertical="$-md"
            onPress={onOpenSession}
          />
        )}
      </Origin>
      <View gap="$xs">
        <Heading level={level} kind="title">
          <Visible text={clip(request.title, HEAD_TEXT)} />
        </Heading>
        {request.reason ? (
          <Body muted userSelect="text">
            <Visible text={clip(request.reason, HEAD_TEXT)} />
          </Body>
        ) : null}
      </View>
      {children}
      <Facts
        facts={factsOf(request).map((fact) => ({ ...fact, value: clip(fact.value, HEAD_TEXT) }))}
        notes={notesOf(request)}
      />
      {!isPending(request) && <Record request={request} />}
    </View>
  );
}

/** What was given with the answer, or typed here and never sent. */
function Record({ request }: { request: Request }): ReactNode {
  const unsent = useAppState((state) => state.drafts[request.id]?.note);
  const answer = request.status?.answer;
  const option = request.options.find(({ id }) => id === answer?.optionId);
  const lines = [
    answer?.by?.ruleId && `Decided by ${answer.by.name}`,
    option?.lasting && `${option.label}: ${option.detail}`,
    answer && request.status?.reason && `Not delivered: ${request.status.reason}`,
    answer?.text && `Note: ${answer.text}`,
    unsent && unsent.trim() !== answer?.text && `Your note, not sent: ${unsent}`,
  ].filter(Boolean);
  if (lines.length === 0) return null;
  return (
    <Panel borderRadius="$md" padding="$md">
      <Body kind="small" userSelect="text">
        <Visible text={lines.join("\n")} />
      </Body>
    </Panel>
  );
}

function Foot({ request }: { request: Request }): ReactNode {
  const settledAt = request.status?.settledAt;
  const facts = [
    { label: "Project", value: clip(request.workspace, HEAD_TEXT) },
    { label: "Asked", value: clockTime(request.createdAt), plain: true },
    { label: settledAt ? "Settled" : "Expires", value: clockTime(settledAt || request.expiresAt), plain: true },
  ];
  return (
    <View paddingVertical="$xl">
      <Facts facts={facts} notes={[]} />
    </View>
  );
}

/** All of a request, with its answers fixed below. */
export function FullCard({ request, level, onOpenSession }: CardProps): ReactNode {
  const { List } = useApp().host;
  const [source, setSource] = useState(false);
  const [reveal, setReveal] = useState<{ index: number; chosen: Span }>();
  const { size, spans, blocks } = useMemo(() => codeOf(request), [request]);
  const chosen = reveal?.chosen;
  const rows = useMemo(() => {
    const choose = (span: Span): void => {
      const block = blocks.findIndex((lines) => lines.some((line) => holds(line, span.start)));
      setReveal({ index: ROWS_BEFORE_CODE + block, chosen: span });
    };
    return [
      <Head key="head" request={request} level={level} onOpenSession={onOpenSession}>
        {request.risk ? (
          <FullRisk request={request} risk={request.risk} spans={spans} chosen={chosen} onChoose={choose} />
        ) : (
          <HeldNote request={request} />
        )}
      </Head>,
      blocks.length > 0 && <Label key="size">{size}</Label>,
      ...codeRows(blocks, request.action?.kind.case === "edit", { spans, chosen }),
      ...proseRows(request, source, setSource),
      ...overflowRows(request),
      <Foot key="foot" request={request} />,
    ];
  }, [request, level, source, onOpenSession, size, spans, blocks, chosen]);
  return (
    <Fill role="article" aria-label={visibleText(clip(request.title))} backgroundColor="$surface">
      <Fill>
        <List
          label="The request in full"
          items={rows}
          reveal={reveal}
          keyOf={(_, position) => `${position}`}
          draw={(row) => <Page>{row}</Page>}
        />
      </Fill>
      <AnswerBar request={request} />
    </Fill>
  );
}
