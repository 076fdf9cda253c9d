import type { Spot } from "./diff-line.tsx";
import type { DiffLine, DiffRow } from "./diff-rows.ts";

const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 20,
  PageUp: -20,
  End: Number.POSITIVE_INFINITY,
  Home: Number.NEGATIVE_INFINITY,
};
const SIDES: Record<string, number> = { ArrowLeft: 0, ArrowRight: 1 };

export function lineAt(rows: readonly DiffRow[], { index, side }: Spot): DiffLine | undefined {
  const row = rows[index];
  if (row?.kind !== "lines") return undefined;
  const line = row.lines[side];
  const twin = side === 0 && line === row.lines[1];
  return twin || line?.change === "remark" ? undefined : line;
}

/** The line of that row that can be commented on, on that side if it has one there. */
export function spotIn(rows: readonly DiffRow[], { index, side }: Spot): Spot | undefined {
  return [side, 1 - side].map((tried) => ({ index, side: tried })).find((spot) => lineAt(rows, spot));
}

/** Where a key leads. Nothing, if it is not a key that moves. */
export function moved(rows: readonly DiffRow[], from: Spot, key: string): Spot | undefined {
  const side = SIDES[key];
  if (side !== undefined) return spotIn(rows, { ...from, side });
  const step = STEPS[key];
  if (step === undefined) return undefined;
  let [reached, left] = [from, Math.abs(step)];
  for (let index = from.index + Math.sign(step); left > 0 && rows[index]; index += Math.sign(step)) {
    const spot = spotIn(rows, { index, side: from.side });
    if (spot) [reached, left] = [spot, left - 1];
  }
  return reached;
}
