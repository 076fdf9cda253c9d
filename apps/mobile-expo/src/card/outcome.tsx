import { answeredEffect, describeOutcome } from "@compa/client";
import { Effect, type Request } from "@compa/proto/request";
import type { GetProps } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { useSteady } from "./use-steady.ts";

export function outcomeIcon(request: Request): IconName {
  if (request.status?.answer && request.status.reason) return "warning";
  const effect = answeredEffect(request);
  if (effect === undefined || effect === Effect.DESK) return "computer";
  if (request.status?.answer?.by?.ruleId && effect !== Effect.DENY) return "shield";
  return effect === Effect.DENY ? "cross" : "check";
}

/** Takes exactly the room of the two main buttons. */
export function Strip({ icon, children, ...props }: { icon: IconName } & GetProps<typeof Row>): ReactNode {
  return (
    <Row
      height="$answer"
      paddingHorizontal="$lg"
      justifyContent="center"
      borderRadius="$lg"
      borderWidth="$line"
      borderColor="$border"
      {...props}
    >
      <Icon name={icon} colour={icon === "warning" ? "warning" : "accentText"} />
      <Body kind="small" fontWeight="$medium" numberOfLines={2}>
        {children}
      </Body>
    </Row>
  );
}

/** What became of a request. Delivery follows an answer within moments, so its absence is told only after those. */
export function useOutcome(request: Request): string {
  const { status } = request;
  const [answeredBefore] = useState(status?.answer !== undefined);
  const overdue = useSteady(status?.settledAt ?? 0) || answeredBefore;
  const waiting = status?.answer && !status.delivered && !status.reason && overdue;
  return `${describeOutcome(request).replaceAll("`", "")}${waiting ? " Not delivered yet." : ""}`;
}

export function Outcome({ request }: { request: Request }): ReactNode {
  const { status } = request;
  const delivered = status?.answer && status.delivered && !status.reason;
  return (
    <Strip icon={outcomeIcon(request)}>
      <Visible text={`${useOutcome(request)}${delivered ? " Delivered." : ""}`} />
    </Strip>
  );
}
