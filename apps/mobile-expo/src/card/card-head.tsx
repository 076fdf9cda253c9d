import type { Request } from "@compa/proto/request";
import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { useComputerName } from "../state/context.ts";
import { Icon } from "../ui/icon.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Warning } from "../ui/message.tsx";
import { Body, Mono } from "../ui/text.tsx";
import { useAge } from "../ui/time.ts";
import { Visible } from "../ui/visible.tsx";
import { clip, type Fact, projectName } from "./summary.ts";

const NAME_LENGTH = 60;

export function KindTile({ request }: { request: Request }): ReactNode {
  return (
    <View
      width="$tile"
      height="$tile"
      alignItems="center"
      justifyContent="center"
      borderRadius="$md"
      backgroundColor="$accentSoft"
    >
      <Icon name={request.action?.kind.case ?? "tool"} colour="accentText" />
    </View>
  );
}

export function DemoMark(): ReactNode {
  return (
    <View paddingHorizontal="$sm" borderRadius="$round" backgroundColor="$control">
      <Body kind="caption" fontWeight="$medium" muted>
        Demo
      </Body>
    </View>
  );
}

/** Which project and agent ask, and since when. */
export function Origin({ request, children }: { request: Request; children?: ReactNode }): ReactNode {
  const age = useAge(request.createdAt);
  const computer = useComputerName();
  const where = computer && ` · ${clip(computer, NAME_LENGTH)}`;
  const subagent = request.subagent && ` › ${clip(request.subagent, NAME_LENGTH)} subagent`;
  return (
    <Row gap="$md">
      <KindTile request={request} />
      <Fill>
        <Row>
          <Body kind="small" strong>
            <Visible text={clip(projectName(request), NAME_LENGTH)} />
          </Body>
          {request.demo && <DemoMark />}
        </Row>
        <Body kind="caption" muted>
          <Visible
            text={`${request.demo ? "Scripted: it runs nothing" : `${clip(request.agentLabel, NAME_LENGTH)}${subagent}`}${where}`}
          />
        </Body>
      </Fill>
      <Body kind="caption" muted>
        {age}
      </Body>
      {children}
    </Row>
  );
}

/** The facts and warnings that go with an action. */
export function Facts({ facts, notes }: { facts: readonly Fact[]; notes: readonly string[] }): ReactNode {
  return (
    <>
      {facts.length > 0 && (
        <View gap="$xs">
          {facts.map(({ label, value, key, plain }) => (
            <Row key={label} alignItems="baseline">
              <Body kind="small" muted width="$label" flexShrink={0}>
                {label}
              </Body>
              <Mono flex={1} flexBasis={0} userSelect="text" {...(key && { fontSize: "$body", fontWeight: "$strong" })}>
                {plain ? <Body kind="small">{value}</Body> : <Visible code text={value} />}
              </Mono>
            </Row>
          ))}
        </View>
      )}
      {notes.map((note) => (
        <Warning key={note}>
          <Visible text={note} />
        </Warning>
      ))}
    </>
  );
}
