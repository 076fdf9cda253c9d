import { useEvent, View } from "@tamagui/core";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Control, type ControlProps, TextButton } from "../ui/button.tsx";
import { Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import { useSteady } from "./use-steady.ts";

const HOLD_MS = 900;
const FRAME_MS = 30;
/** A page that was frozen saw no finger meanwhile, so one frame never counts for more than this. */
const LONGEST_FRAME_MS = 300;
/** A finger that travels further than this is scrolling, or has changed its mind. */
const DRIFT = 24;

interface Place {
  pageX: number;
  pageY: number;
}

interface HoldControlProps extends Omit<ControlProps, "onPress"> {
  onHeld(): void;
  /** It was pressed, by any means, but not held. */
  onTap(): void;
}

/** A control that acts only once a finger or the mouse has stayed on it, and fills up meanwhile. */
export function HoldControl({ onHeld, onTap, children, ...props }: HoldControlProps): ReactNode {
  const [down, setDown] = useState(false);
  const [heldFor, setHeldFor] = useState(0);
  const held = useEvent(onHeld);
  const holding = down && !props.disabled;
  useEffect(() => {
    if (!holding) return;
    let [last, total] = [performance.now(), 0];
    const timer = setInterval(() => {
      total += Math.min(performance.now() - last, LONGEST_FRAME_MS);
      last = performance.now();
      setHeldFor(total);
      if (total < HOLD_MS) return;
      clearInterval(timer);
      held();
    }, FRAME_MS);
    return () => {
      clearInterval(timer);
      setHeldFor(0);
      // A disabled control hears of no release.
      setDown(false);
    };
  }, [holding, held]);
  const release = (): void => setDown(false);
  const origin = useRef<Place>(undefined);
  const follow = ({ nativeEvent: { pageX, pageY } }: { nativeEvent: Place }): void => {
    origin.current ??= { pageX, pageY };
    if (Math.hypot(pageX - origin.current.pageX, pageY - origin.current.pageY) > DRIFT) release();
  };
  return (
    <Control
      position="relative"
      overflow="hidden"
      userSelect="none"
      aria-description="Press and hold. Or press once, then choose Confirm without holding."
      {...props}
      onPressIn={(event) => {
        origin.current = undefined;
        setDown(!("button" in event && event.button));
      }}
      onPointerMove={follow}
      onTouchMove={follow}
      onPressOut={release}
      // A browser reports no release when a scroll takes the finger over, or the mouse slides off.
      onPointerCancel={release}
      onMouseLeave={release}
      onBlur={release}
      onContextMenu={(event) => event.preventDefault()}
      onPress={onTap}
    >
      {holding && (
        <View
          position="absolute"
          top={0}
          bottom={0}
          left={0}
          width={`${Math.min(100, (100 * heldFor) / HOLD_MS)}%`}
          backgroundColor={props.tone === "danger" ? "$dangerActive" : "$criticalSoft"}
        />
      )}
      <Row position="relative" flex={1} justifyContent="center" pointerEvents="none">
        {children}
      </Row>
    </Control>
  );
}

interface HoldHintProps {
  tapped: boolean;
  disabled: boolean;
  onConfirm(): void;
}

/** Says to hold. After a tap it also offers a second step, for keyboards, screen readers and unsteady hands. */
export function HoldHint({ tapped, disabled, onConfirm }: HoldHintProps): ReactNode {
  const steady = useSteady(Number(tapped));
  return (
    // The second step is on Allow's side, where a finger that just misses Deny cannot land.
    <Row height="$step" justifyContent={tapped ? "space-between" : "flex-end"}>
      <Body kind="caption" aria-live="polite" strong={tapped} color={tapped ? "$critical" : "$muted"}>
        {tapped ? "Keep holding Allow" : "Press and hold to allow"}
      </Body>
      {tapped && (
        <TextButton
          label="Confirm without holding"
          paddingHorizontal="$xs"
          disabled={disabled || !steady}
          onPress={onConfirm}
        />
      )}
    </Row>
  );
}
