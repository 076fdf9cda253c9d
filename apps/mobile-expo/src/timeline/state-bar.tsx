import { isBusy } from "@compa/client";
import { Scope } from "@compa/proto/device";
import { DrivenService } from "@compa/proto/driven";
import { AgentProcess, type Session } from "@compa/proto/session";
import { type ReactNode, useEffect, useState } from "react";
import { oneLine } from "../card/summary.ts";
import { useApp, useAppState } from "../state/context.ts";
import { TextButton } from "../ui/button.tsx";
import { useTask } from "../ui/fetched.tsx";
import { Icon } from "../ui/icon.tsx";
import { Row } from "../ui/layout.tsx";
import { Problem } from "../ui/message.tsx";
import { useCannot } from "../ui/scope.ts";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { Marked, useStateMark } from "./session-state.tsx";
import { stopSession } from "./stop-session.ts";
import { costWords } from "./usage.ts";

/** The offer must be there within five seconds of the tap, on a slow phone too. */
const FORCE_AFTER_MS = 4000;

export function Reason({ text }: { text: string }): ReactNode {
  return (
    <Body kind="small" muted paddingBottom="$sm">
      <Visible text={text} />
    </Body>
  );
}

function useOverdue(stopping: boolean): boolean {
  const [overdue, setOverdue] = useState(false);
  useEffect(() => {
    if (!stopping) return;
    const timer = setTimeout(() => setOverdue(true), FORCE_AFTER_MS);
    return () => {
      clearTimeout(timer);
      setOverdue(false);
    };
  }, [stopping]);
  return overdue;
}

function ModeAndCost({ session: { mode, driven } }: { session: Session }): ReactNode {
  const words = [mode && `${mode.replace(/ mode$/i, "")} mode`, costWords(driven?.usage)].filter(Boolean);
  if (words.length === 0) return null;
  return (
    <>
      {driven?.approvesItself && <Icon name="warning" size="iconSmall" colour="warning" />}
      <Body kind="caption" color={driven?.approvesItself ? "$warning" : "$muted"} numberOfLines={1}>
        {oneLine(`${driven?.approvesItself ? "" : "· "}${words.join(" · ")}`)}
      </Body>
    </>
  );
}

/** A session's state, and the one or two things that can be done about it now. */
export function StateBar({ session, onCard }: { session: Session; onCard(id: string): void }): ReactNode {
  const app = useApp();
  const { link, steering } = app;
  const mark = useStateMark(session);
  const watches = useAppState(({ view }) => view.device?.scope === Scope.WATCH);
  const offline = useAppState(({ view }) => view.link.kind === "offline");
  // It may be hundreds of items back.
  const request = useAppState(({ view }) => view.inbox.pending.find((pending) => pending.session === session.id));
  const cannotForce = useCannot("force it to stop");
  const overdue = useOverdue(mark.stopping) && session.driven !== undefined;
  const resuming = useTask();
  const interruptible = isBusy(session) && !watches && !mark.stopping;
  const resumable = session.driven?.process === AgentProcess.ENDED && !session.cannotSend && !isBusy(session);
  const resume = (): void =>
    resuming.run(() => link.connection.call(DrivenService.method.resumeSession, { session: session.id }));
  return (
    <>
      <Row height="$touch" gap="$xs">
        <Marked role="status" aria-label="Session state" aria-live="polite" mark={mark} />
        <Row
          flex={1}
          flexBasis={0}
          minWidth="$none"
          gap="$xs"
          marginLeft={session.driven?.approvesItself ? "$none" : "$-xs"}
        >
          {!request && <ModeAndCost session={session} />}
        </Row>
        {request && <TextButton label="Review the request" text="Review" onPress={() => onCard(request.id)} />}
        {interruptible && !session.cannotInterrupt && (
          <TextButton
            label="Interrupt"
            icon="stop"
            tone="neutral"
            disabled={offline}
            onPress={() => void steering.interrupt(session.id)}
          />
        )}
        {overdue && !cannotForce && (
          <TextButton
            label="Force stop"
            icon="octagon"
            tone="neutral"
            disabled={offline}
            onPress={() => stopSession(app, session.id, true)}
          />
        )}
        {(resumable || session.canContinueHere) && !cannotForce && (
          <TextButton
            label={resumable ? "Resume session" : "Continue here"}
            text={resumable ? "Resume" : undefined}
            icon="play"
            tone="neutral"
            disabled={resuming.blocked}
            onPress={resume}
          />
        )}
      </Row>
      {interruptible && session.cannotInterrupt ? <Reason text={session.cannotInterrupt} /> : null}
      {overdue && (
        <Reason
          text={`It has not stopped yet. ${cannotForce || "Forcing ends the agent and all it started; you can resume it."}`}
        />
      )}
      {(resumable || session.canContinueHere) && <Problem text={resuming.problem} />}
    </>
  );
}
