import { Scope } from "@compa/proto/device";
import { Effect, type Option, type Request } from "@compa/proto/request";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { isPending } from "../state/cards.ts";
import { useApp, useAppState } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import { HoldControl, HoldHint } from "./hold.tsx";
import { isCritical } from "./level.tsx";
import { Outcome, Strip } from "./outcome.tsx";
import { arrangeOptions } from "./summary.ts";
import { useSteady } from "./use-steady.ts";

/** Says which of a request's options can be sent right now. `place` changes when the buttons have moved. */
export function useCanSend(request: Request, place = 0): (option: Option) => boolean {
  const steady = useSteady(place);
  const free = useAppState(({ view, answering }) => view.link.kind !== "offline" && !answering.has(request.id));
  const drives = useAppState(({ view }) => view.device?.scope === Scope.DRIVE);
  return (option) => steady && free && (drives || !option.lasting);
}

export function useWatchOnly(): boolean {
  return useAppState(({ view }) => view.device?.scope === Scope.WATCH);
}

export function takesHold(request: Request, option: Option | undefined): boolean {
  return option?.effect === Effect.ALLOW && isCritical(request.risk);
}

interface MainButtonsProps {
  request: Request;
  place?: number;
  /** Holds back the right-hand button, until every question has a reply. */
  incomplete?: boolean;
}

/** No on the left and yes on the right; or, in the same room, why they are not there. */
export function MainButtons({ request, place, incomplete }: MainButtonsProps): ReactNode {
  const app = useApp();
  const canSend = useCanSend(request, place);
  const watchOnly = useWatchOnly();
  const { yes, no } = arrangeOptions(request);
  const pending = isPending(request);
  const atDesk = !yes && !no;
  const [tapped, setTapped] = useState(false);
  // The hint's room outlasts the answer, so that settling moves no other card.
  const [hinted] = useState(pending && !watchOnly && takesHold(request, yes));
  const button = (option: Option | undefined): ReactNode => {
    if (!option) return undefined;
    const send = (): void => void app.answer(request, option);
    const shared = {
      label: option.label,
      height: "$answer",
      disabled: !canSend(option) || (option === yes && incomplete),
    } as const;
    return takesHold(request, option) ? (
      <HoldControl {...shared} tone="danger" onHeld={send} onTap={() => setTapped(true)}>
        <Body strong color="$onAccent" userSelect="none">
          {option.label}
        </Body>
      </HoldControl>
    ) : (
      <Button {...shared} tone={option === yes ? "primary" : "neutral"} onPress={send} />
    );
  };
  return (
    // Reversed, so that the hint is above the buttons, and a keyboard reaches it after them.
    <View aria-live="polite" flexDirection="column-reverse">
      {!pending && <Outcome request={request} />}
      {pending && atDesk && <Strip icon="computer">Waiting at the desk</Strip>}
      {pending && !atDesk && watchOnly && (
        <Strip icon="eye">This device was paired to watch only, so it cannot answer.</Strip>
      )}
      {pending && !atDesk && !watchOnly && (
        <Row gap="$md">
          <Fill>{button(no)}</Fill>
          {/* The gap stays, so that Deny is never where Allow is on other cards. */}
          <Fill>
            {button(yes) ?? (
              <Strip icon="computer" paddingHorizontal="$none" borderWidth="$none">
                Allow at the desk
              </Strip>
            )}
          </Fill>
        </Row>
      )}
      {hinted && yes && (
        <View height="$step" marginTop="$-md">
          {pending && (
            <HoldHint tapped={tapped} disabled={!canSend(yes)} onConfirm={() => void app.answer(request, yes)} />
          )}
        </View>
      )}
    </View>
  );
}
