// biome-ignore-all lint/suspicious/noArrayIndexKey: reasons never change places.
import { reasonTexts, visibleText } from "@compa/client";
import { Cover, Level, type Request, type Risk } from "@compa/proto/request";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { Control, TextButton } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Row } from "../ui/layout.tsx";
import { Note } from "../ui/message.tsx";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { LevelMark, lookOf } from "./level.tsx";
import type { Span } from "./marks.ts";
import { clip } from "./summary.ts";

const BRIEF_REASONS = 2;
const FIRST_REASONS = 3;
const REASON_LENGTH = 400;
// A 390-point screen holds about this many characters of small text in a card.
const COLUMNS = 44;
/** Room for ": 1,234 files, 56 not in git". */
const COUNTS_LENGTH = 28;
const MOST_REASON_LINES = 3;
const UNDO_LINES = 2;

interface RiskProps {
  request: Request;
  risk: Risk;
}

function linesFor(length: number): number {
  return Math.min(MOST_REASON_LINES, Math.ceil(length / COLUMNS));
}

function UndoNote({ request, lines }: { request: Request; lines?: number }): ReactNode {
  const undo = request.details?.undo;
  if (!undo) return null;
  const full = undo.cover === Cover.FULL;
  return <Note icon={full ? "undo" : "warning"} text={clip(undo.text, REASON_LENGTH)} lines={lines} strong={!full} />;
}

export function HeldNote({ request }: { request: Request }): ReactNode {
  return request.heldBecause ? <Note icon="pause" text={clip(request.heldBecause, REASON_LENGTH)} /> : null;
}

/** The risk on an inbox card. Its height is fixed from the start, so the details move nothing when they arrive. */
export function BriefRisk({ request, risk }: RiskProps): ReactNode {
  if (risk.level === Level.LOW) {
    return (
      <Row>
        <LevelMark level={risk.level} />
        <Body kind="caption" muted numberOfLines={2}>
          <Visible text={clip(risk.reasons[0]?.text ?? "")} />
        </Body>
      </Row>
    );
  }
  const texts = reasonTexts(request);
  const shares = risk.reasons
    .slice(0, BRIEF_REASONS)
    .filter(({ level }) => level !== Level.LOW)
    .map(({ text }, position) => linesFor(text.length + (position === 0 ? COUNTS_LENGTH : 0)));
  const room = shares.reduce((sum, lines) => sum + lines, UNDO_LINES);
  const left = shares.reduce(
    (rest, lines, position) => rest - Math.min(lines, linesFor(texts[position]?.length ?? 0)),
    room,
  );
  const more = risk.reasons.length - shares.length;
  return (
    <View gap="$sm">
      <Row>
        <LevelMark level={risk.level} />
        {more > 0 && <Body kind="caption" muted>{`${more} more ${more === 1 ? "reason" : "reasons"} inside`}</Body>}
      </Row>
      <View position="relative" paddingBottom="$xs">
        {/* Empty lines rather than a height, so that the room grows with the system's text size. */}
        <Body kind="small" aria-hidden>
          {Array.from({ length: room }, () => "\u00a0").join("\n")}
        </Body>
        <View position="absolute" inset={0} overflow="hidden" gap="$hair">
          {shares.map((lines, position) => (
            <Body key={position} kind="small" strong={position === 0} numberOfLines={lines} flexShrink={0}>
              <Visible text={clip(texts[position] ?? "")} />
            </Body>
          ))}
          <UndoNote request={request} lines={left} />
        </View>
      </View>
    </View>
  );
}

interface FullRiskProps extends RiskProps {
  spans: readonly Span[];
  chosen?: Span;
  onChoose(span: Span): void;
}

/** The risk on an open card. A reason about a part of the command leads to that part. */
export function FullRisk({ request, risk, spans, chosen, onChoose }: FullRiskProps): ReactNode {
  const [all, setAll] = useState(false);
  const texts = reasonTexts(request);
  const more = all ? 0 : risk.reasons.length - FIRST_REASONS;
  return (
    <View role="group" aria-label="Risk" gap="$sm" alignItems="flex-start">
      <LevelMark level={risk.level} />
      <View alignSelf="stretch" marginHorizontal="$-sm">
        {risk.reasons.slice(0, all ? undefined : FIRST_REASONS).map(({ level }, position) => {
          const span = spans.find(({ reason }) => reason === position);
          const text = clip(texts[position] ?? "", REASON_LENGTH);
          const look = lookOf(level);
          const frame = { minHeight: "$step", paddingHorizontal: "$sm", paddingVertical: "$xs" } as const;
          const content = (
            <>
              <View role="img" aria-label={look.words}>
                <Icon name={look.icon} size="iconSmall" colour={look.colour} />
              </View>
              <Body kind="small" strong={position === 0} flexGrow={1}>
                <Visible text={text} />
              </Body>
            </>
          );
          return span ? (
            <Control
              key={position}
              label={visibleText(text)}
              aria-description={`${look.words}. Shows this part of the command.`}
              aria-current={span.reason === chosen?.reason}
              tone={span.reason === chosen?.reason ? "neutral" : "quiet"}
              borderRadius="$md"
              {...frame}
              onPress={() => onChoose(span)}
            >
              {content}
              <Icon name="newest" size="iconSmall" />
            </Control>
          ) : (
            <Row key={position} {...frame}>
              {content}
            </Row>
          );
        })}
      </View>
      {more > 0 && <TextButton label={`Show ${more} more`} marginLeft="$md" onPress={() => setAll(true)} />}
      <HeldNote request={request} />
      {/* A line is kept for it, so that the command seldom moves when it arrives. */}
      {risk.level !== Level.LOW && (
        <View minHeight="$icon" alignSelf="stretch">
          <UndoNote request={request} />
        </View>
      )}
    </View>
  );
}
