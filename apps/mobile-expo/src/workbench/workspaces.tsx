import { sessionTitle } from "@compa/client";
import { type Session, SessionState } from "@compa/proto/session";
import { View } from "@tamagui/core";
import { memo, type ReactNode } from "react";
import { tokens } from "../../tamagui.config.ts";
import { oneLine, projectName } from "../card/summary.ts";
import type { Navigation } from "../navigation.ts";
import { AppContext, useApp, useComputerName } from "../state/context.ts";
import { useListedSessions } from "../state/use-listed-sessions.ts";
import { useStateMark } from "../timeline/session-state.tsx";
import { Body } from "../ui/text.tsx";
import { useAge } from "../ui/time.ts";
import type { Bench } from "./bench.ts";
import { PlaceRow } from "./rows.tsx";

function WorkspaceName({ session }: { session: Session }): ReactNode {
  return (
    <Body
      kind="caption"
      muted
      fontWeight="$medium"
      numberOfLines={1}
      paddingHorizontal="$sm"
      paddingTop="$sm"
      paddingBottom="$xs"
    >
      {oneLine([projectName(session), useComputerName()].filter(Boolean).join(" · "))}
    </Body>
  );
}

const SessionRow = memo(
  ({ session, current, navigation }: { session: Session; current: boolean; navigation: Navigation }) => {
    const computer = useApp().id;
    const mark = useStateMark(session);
    const age = useAge(session.updatedAt);
    const title = oneLine(sessionTitle(session));
    const calm = session.state === SessionState.DONE || session.state === SessionState.GONE;
    const aside = calm ? age : (mark.words.split(" ")[0] ?? "");
    return (
      <PlaceRow
        label={`${title} ${aside}`}
        aria-description={oneLine(`${mark.words}, ${session.agentLabel}, in ${projectName(session)}`)}
        text={title}
        icon={mark.icon}
        accent={session.state === SessionState.WAITING}
        current={current}
        onPress={() => navigation.open({ name: "sessions", computer, id: session.id })}
      >
        <Body kind="caption" color={`$${calm || mark.colour === "color" ? "muted" : mark.colour}`} flexShrink={0}>
          {aside}
        </Body>
      </PlaceRow>
    );
  },
);

/** Every computer's sessions, under their workspaces. */
export function Workspaces({ session: open, navigation }: Bench): ReactNode {
  const routed = useApp();
  const rows = useListedSessions();
  if (rows.length === 0) {
    return (
      <Body kind="caption" muted paddingHorizontal="$lg" paddingTop="$sm">
        Workspaces and their sessions appear here.
      </Body>
    );
  }
  return (
    <routed.host.List
      label="Workspaces"
      items={rows}
      itemHeight={tokens.size.row.val}
      keyOf={({ id }) => id}
      draw={({ app, session, first }) => (
        <View paddingHorizontal="$sm" paddingBottom="$line">
          <AppContext value={app}>
            {first && <WorkspaceName session={session} />}
            <SessionRow session={session} current={app === routed && session.id === open} navigation={navigation} />
          </AppContext>
        </View>
      )}
    />
  );
}
