import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef } from "react";
import type { DividerProps } from "../sized-pane.tsx";

const STEP = 16;

/** The edge of a pane, moved by a pointer or the arrow keys. A double click or Enter puts it back. */
export function Divider({ name, pane, size, onResize }: DividerProps): ReactNode {
  const vertical = pane.edge !== "top";
  const sign = pane.edge === "right" ? 1 : -1;
  const grip = useRef<{ at: number; size: number }>(undefined);
  const position = (event: PointerEvent): number => (vertical ? event.clientX : event.clientY);
  // A small window may give the pane less than its size, and a move starts from what is seen.
  const seen = ({ parentElement }: HTMLElement): number =>
    (vertical ? parentElement?.offsetWidth : parentElement?.offsetHeight) ?? size;
  const drag = (event: PointerEvent, settled: boolean): void => {
    if (grip.current) onResize(grip.current.size + sign * (position(event) - grip.current.at), settled);
    if (settled) grip.current = undefined;
  };
  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    const from = seen(event.currentTarget);
    const sizes: Record<string, number> = {
      [vertical ? "ArrowRight" : "ArrowDown"]: from + sign * STEP,
      [vertical ? "ArrowLeft" : "ArrowUp"]: from - sign * STEP,
      Home: pane.least,
      End: pane.most,
      Enter: pane.usual,
    };
    const wanted = sizes[event.key];
    if (wanted === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    onResize(wanted, true);
  };
  return (
    <hr
      tabIndex={0}
      className="divider"
      data-edge={pane.edge}
      aria-label={`Size of the ${name}`}
      aria-orientation={vertical ? "vertical" : "horizontal"}
      aria-valuenow={size}
      aria-valuemin={pane.least}
      aria-valuemax={pane.most}
      onKeyDown={onKeyDown}
      onDoubleClick={() => onResize(pane.usual, true)}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
        grip.current = { at: position(event), size: seen(event.currentTarget) };
      }}
      onPointerMove={(event) => drag(event, false)}
      onPointerUp={(event) => drag(event, true)}
      onPointerCancel={() => {
        grip.current = undefined;
        onResize(size, true);
      }}
    />
  );
}
