import { describeSessionState, isBusy } from "@compa/client";
import { AgentProcess, type Session, SessionState } from "@compa/proto/session";
import { type GetProps, View } from "@tamagui/core";
import type { ReactNode } from "react";
import type { Colour } from "../../tamagui.config.ts";
import { useAppState } from "../state/context.ts";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";

export interface Mark {
  icon: IconName;
  colour: Colour;
  words: string;
}

const LOOKS: Partial<Record<SessionState, Omit<Mark, "words">>> = {
  [SessionState.WORKING]: { icon: "working", colour: "color" },
  [SessionState.WAITING]: { icon: "inbox", colour: "accentText" },
  [SessionState.DONE]: { icon: "done", colour: "muted" },
  [SessionState.FAILED]: { icon: "warning", colour: "warning" },
};

/** A session's state. It is "stopping" from the tap on, before the bridge has heard of it. */
export function useStateMark(session: Session): Mark & { stopping: boolean } {
  const asked = useAppState((state) => state.stopping.includes(session.id));
  const process = session.driven?.process;
  const alive = process === AgentProcess.STARTING || process === AgentProcess.RUNNING;
  const stopping = (isBusy(session) || alive) && (asked || session.stopping);
  if (stopping) return { icon: "stop", colour: "color", words: "Stopping", stopping };
  if (process === AgentProcess.STARTING) return { icon: "clock", colour: "color", words: "Starting", stopping };
  const words = process && session.state === SessionState.GONE ? "Stopped" : describeSessionState(session);
  return { icon: "gone", colour: "muted", ...LOOKS[session.state], words, stopping };
}

/** A word with its icon. */
export function Marked({ mark, ...props }: { mark: Mark } & GetProps<typeof Row>): ReactNode {
  return (
    <Row gap="$xs" alignItems="flex-start" {...props}>
      <View paddingTop="$line">
        <Icon name={mark.icon} size="iconSmall" colour={mark.colour} />
      </View>
      <Body kind="caption" fontWeight="$medium" color={`$${mark.colour}`}>
        {/* The space keeps words apart for tools that match a name against the text on screen. */}
        {`${mark.words} `}
      </Body>
    </Row>
  );
}
