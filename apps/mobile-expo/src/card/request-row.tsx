import type { Request } from "@compa/proto/request";

import type { ReactNode } from "react";
import { isPending } from "../state/cards.ts";
import { useComputerName } from "../state/context.ts";
import { Control } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Body, Mono } from "../ui/text.tsx";
import { useAge } from "../ui/time.ts";
import { Visible } from "../ui/visible.tsx";
import { DemoMark, KindTile } from "./card-head.tsx";
import { LevelMark, lookOf } from "./level.tsx";
import { outcomeIcon, useOutcome } from "./outcome.tsx";
import { gist, oneLine, projectName } from "./summary.ts";

interface RequestRowProps {
  request: Request;
  selected?: boolean;
  /** Leaves out the action itself. */
  brief?: boolean;
  onOpen(): void;
}

/** A request in a list. It is as tall settled as pending, so settling moves no row. */
export function RequestRow({ request, selected, brief, onOpen }: RequestRowProps): ReactNode {
  const age = useAge(request.status?.settledAt || request.createdAt);
  const { risk } = request;
  const pending = isPending(request);
  const kind = request.action?.kind.case;
  const Gist = kind === "question" || kind === "plan" ? Body : Mono;
  const title = oneLine(request.title);
  const summary = brief ? "" : oneLine(gist(request));
  const outcome = useOutcome(request);
  const computer = useComputerName();
  const answerable = pending && request.options.length > 0;
  const footer = oneLine(
    [projectName(request), computer, answerable ? request.agentLabel : outcome].filter(Boolean).join(" · "),
  );
  return (
    <Control
      label={[title, request.demo && "Demo", age, summary, risk && lookOf(risk.level).words, footer]
        .filter(Boolean)
        .join(", ")}
      aria-current={selected}
      tone={selected ? "neutral" : "quiet"}
      alignItems="flex-start"
      gap="$md"
      padding="$md"
      marginBottom="$hair"
      onPress={onOpen}
    >
      <KindTile request={request} />
      <Fill gap="$hair">
        <Row>
          <Body kind="small" strong numberOfLines={1} flexGrow={1}>
            {`${title} `}
          </Body>
          {request.demo && <DemoMark />}
          {/* The spaces keep the words apart for tools that match a name against the text on screen. */}
          <Body kind="caption" muted flexShrink={0}>{` ${age} `}</Body>
        </Row>
        {!brief && (
          <Gist fontSize="$small" lineHeight="$small" numberOfLines={1} $platform-web={{ whiteSpace: "nowrap" }}>
            <Visible code={Gist === Mono} text={`${summary} `} />
          </Gist>
        )}
        {risk && <LevelMark plain level={risk.level} />}
        <Row gap="$xs">
          {!pending && <Icon name={outcomeIcon(request)} size="iconSmall" />}
          <Body kind="caption" muted numberOfLines={1}>
            {footer}
          </Body>
        </Row>
      </Fill>
    </Control>
  );
}
