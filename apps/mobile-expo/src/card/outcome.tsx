import { answeredEffect, describeOutcome } from "@compa/client";
import { Effect, type Request } from "@compa/proto/request";
import type { ReactNode } from "react";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";

export function outcomeIcon(request: Request): IconName {
  const effect = answeredEffect(request);
  if (effect === undefined || effect === Effect.DESK) return "computer";
  return effect === Effect.DENY ? "cross" : "check";
}

/** Takes exactly the room of the two main buttons. */
export function Strip({ icon, children }: { icon: IconName; children: ReactNode }): ReactNode {
  return (
    <Row
      height="$answer"
      paddingHorizontal="$lg"
      justifyContent="center"
      borderRadius="$lg"
      borderWidth="$line"
      borderColor="$border"
    >
      <Icon name={icon} colour="accentText" />
      <Body kind="small" fontWeight="$medium" numberOfLines={2}>
        {children}
      </Body>
    </Row>
  );
}

function outcomeText(request: Request): string {
  const { status } = request;
  return `${describeOutcome(request)}${status?.answer && status.delivered ? " Delivered." : ""}`;
}

export function Outcome({ request }: { request: Request }): ReactNode {
  return (
    <Strip icon={outcomeIcon(request)}>
      <Visible text={outcomeText(request)} />
    </Strip>
  );
}
