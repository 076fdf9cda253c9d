import type { Level, Request } from "@compa/proto/request";

/** The part of a command that a reason is about. */
export interface Span {
  start: number;
  end: number;
  level: Level;
  /** The reason's position in the risk. */
  reason: number;
}

interface Segment {
  text: string;
  span?: Span;
}

const MOST_SPANS = 40;

/** The parts to mark, worst first: those of the reasons at `least` or above. */
export function spansOf({ action, risk }: Request, least: Level): Span[] {
  if (action?.kind.case !== "shell" || !risk) return [];
  const { length } = action.kind.value.command;
  return risk.reasons
    .slice(0, MOST_SPANS)
    .map(({ start, end, level }, reason) => ({ start, end: Math.min(end, length), level, reason }))
    .filter(({ start, end, level }) => start < end && level >= least);
}

/** Parts text that starts at `offset` in the command. Where spans overlap, the earlier in the list wins. */
export function segments(text: string, offset: number, spans: readonly Span[]): Segment[] {
  const inside = spans.flatMap(({ start, end }) => [start - offset, end - offset]);
  const starts = [...new Set([0, ...inside.filter((at) => at > 0 && at < text.length)])].sort((a, b) => a - b);
  return starts.map((from, position) => ({
    text: text.slice(from, starts[position + 1]),
    span: spans.find(({ start, end }) => start <= offset + from && offset + from < end),
  }));
}
