import { isBusy } from "@compa/client";
import { Scope } from "@compa/proto/device";
import type { Session } from "@compa/proto/session";
import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import { oneLine } from "../card/summary.ts";
import type { Navigation } from "../navigation.ts";
import { useApp, useAppState, useSession } from "../state/context.ts";
import { IconButton, TextButton } from "../ui/button.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { Marked, useStateMark } from "./session-state.tsx";

const SCOPE_LIMITS: Partial<Record<Scope, string>> = {
  [Scope.WATCH]: "This device was paired to watch only, so it cannot send messages or interrupt.",
  [Scope.ANSWER]: "This device can answer and interrupt, but not send messages. Settings says how to change that.",
};

function Reason({ text }: { text: string }): ReactNode {
  return (
    <Body kind="small" muted paddingBottom="$sm">
      <Visible text={text} />
    </Body>
  );
}

function StateBar({ session, navigation }: { session: Session; navigation: Navigation }): ReactNode {
  const { steering } = useApp();
  const mark = useStateMark(session);
  const watches = useAppState(({ view }) => view.device?.scope === Scope.WATCH);
  const offline = useAppState(({ view }) => view.link.kind === "offline");
  // It may be hundreds of items back.
  const request = useAppState(({ view }) => view.inbox.pending.find((pending) => pending.session === session.id));
  const interruptible = isBusy(session) && !watches && !mark.stopping;
  return (
    <>
      <Row height="$touch" gap="$xs">
        <Marked role="status" aria-label="Session state" aria-live="polite" mark={mark} />
        <Fill marginLeft="$-xs">
          {session.mode && !request ? (
            <Body kind="caption" muted numberOfLines={1}>{`· ${oneLine(session.mode)} mode`}</Body>
          ) : null}
        </Fill>
        {request && (
          <TextButton
            label="Review the request"
            text="Review"
            onPress={() => navigation.open({ name: "inbox", id: request.id })}
          />
        )}
        {interruptible && !session.cannotInterrupt && (
          <TextButton
            label="Interrupt"
            icon="stop"
            tone="neutral"
            disabled={offline}
            onPress={() => void steering.interrupt(session.id)}
          />
        )}
      </Row>
      {interruptible && session.cannotInterrupt ? <Reason text={session.cannotInterrupt} /> : null}
    </>
  );
}

/** The foot of a session: its state, and the ways to steer it. */
export function Composer({ id, navigation }: { id: string; navigation: Navigation }): ReactNode {
  const { host, steering } = useApp();
  const session = useSession(id);
  const text = useAppState((state) => state.messages[id] ?? "");
  const scope = useAppState(({ view }) => view.device?.scope ?? Scope.UNSPECIFIED);
  const obstacle = SCOPE_LIMITS[scope] ?? session?.cannotSend;
  return (
    <View borderTopWidth="$line" borderColor="$border">
      <Page paddingBottom="$lg" paddingTop={session ? "$none" : "$md"}>
        {session && <StateBar session={session} navigation={navigation} />}
        {obstacle ? <Reason text={obstacle} /> : null}
        {/* Words already typed stay in reach. */}
        {(!obstacle || text !== "") && (
          <Row alignItems="flex-end">
            <Fill>
              <host.TextBox
                label="Message for the agent"
                placeholder={session && isBusy(session) ? "Queue a message" : "Reply"}
                value={text}
                onChange={(typed) => steering.type(id, typed)}
              />
            </Fill>
            <IconButton
              label="Send"
              icon="send"
              tone={text.trim() ? "primary" : "neutral"}
              disabled={Boolean(obstacle) || !text.trim()}
              onPress={() => steering.send(id)}
            />
          </Row>
        )}
      </Page>
    </View>
  );
}
