import { sessionTitle } from "@compa/client";
import type { Session } from "@compa/proto/session";
import { useMedia, View } from "@tamagui/core";
import { memo, type ReactNode, useState } from "react";
import { oneLine, projectName, withoutBold } from "../card/summary.ts";
import type { Navigation, ScreenProps } from "../navigation.ts";
import { useApp, useAppState } from "../state/context.ts";
import { Marked, useStateMark } from "../timeline/session-state.tsx";
import { Control, IconButton } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { CentredMessage } from "../ui/message.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { useAge } from "../ui/time.ts";
import { Panes, TopBar, Troubles } from "./chrome.tsx";
import { SessionScreen } from "./session.tsx";

export function SessionsScreen({ route, navigation }: ScreenProps): ReactNode {
  const { wide } = useMedia();
  const { id, item } = route;
  const session = id && <SessionScreen key={`${id} ${item}`} id={id} route={route} navigation={navigation} />;
  const list = <SessionList route={route} navigation={navigation} />;
  if (!wide) return session || list;
  return (
    <Panes list={list}>
      {session || (
        <CentredMessage icon="sessions" title="Look in" advice="Choose a session to follow it, reply or interrupt." />
      )}
    </Panes>
  );
}

/** By workspace, the most recent first. The order is kept while the list is open, so that busy rows do not trade places. */
function useGroups(list: readonly Session[]): Session[] {
  const [order, setOrder] = useState<readonly string[]>([]);
  const placed = new Set(order);
  const added = list.flatMap(({ id }) => (placed.has(id) ? [] : id));
  if (added.length > 0) setOrder([...added, ...order]);
  const byId = new Map(list.map((session) => [session.id, session]));
  const groups = new Map<string, Session[]>();
  for (const session of order.flatMap((id) => byId.get(id) ?? [])) {
    groups.set(session.workspace, [...(groups.get(session.workspace) ?? []), session]);
  }
  return [...groups.values()].flat();
}

function SessionList({ route, navigation }: ScreenProps): ReactNode {
  const { List } = useApp().host;
  const { wide } = useMedia();
  const { list, loaded, problem } = useAppState(({ view }) => view.sessions);
  const sessions = useGroups(list);
  const rows = sessions.map((session, index) => ({
    session,
    first: sessions[index - 1]?.workspace !== session.workspace,
  }));
  return (
    <Fill backgroundColor="$surface">
      <TopBar title="Sessions" navigation={navigation}>
        {!wide && (
          <IconButton
            label="Search"
            icon="search"
            marginRight="$-md"
            onPress={() => navigation.open({ name: "search" })}
          />
        )}
      </TopBar>
      <Troubles />
      {problem ? (
        <CentredMessage icon="warning" title="Sessions cannot be shown" advice={problem} />
      ) : rows.length > 0 ? (
        <Fill>
          <List
            label="Sessions by workspace"
            items={rows}
            keyOf={({ session }) => session.id}
            draw={({ session, first }) => (
              <View paddingHorizontal="$xs" $wide={{ paddingHorizontal: "$md" }}>
                {first && <Workspace session={session} />}
                <SessionRow session={session} selected={session.id === route.id} navigation={navigation} />
              </View>
            )}
          />
        </Fill>
      ) : loaded ? (
        <CentredMessage
          icon="sessions"
          title="No sessions yet"
          advice="Run `compa connect` on the computer, then start an agent as you always do."
        />
      ) : (
        <CentredMessage icon="clock" title="Loading sessions" advice="They appear as soon as the computer answers." />
      )}
    </Fill>
  );
}

function Workspace({ session }: { session: Session }): ReactNode {
  return (
    <Row
      marginHorizontal="$md"
      marginBottom="$xs"
      paddingTop="$lg"
      paddingBottom="$sm"
      borderBottomWidth="$line"
      borderColor="$border"
    >
      <Icon name="folder" size="iconSmall" />
      <Heading level={2} kind="small" strong numberOfLines={1}>
        {oneLine(projectName(session))}
      </Heading>
      <Body kind="caption" muted numberOfLines={1} flex={1} flexBasis={0}>
        {oneLine(session.workspace)}
      </Body>
    </Row>
  );
}

interface SessionRowProps {
  session: Session;
  selected: boolean;
  navigation: Navigation;
}

const SessionRow = memo(({ session, selected, navigation }: SessionRowProps) => {
  const { wide } = useMedia();
  const mark = useStateMark(session);
  const age = useAge(session.updatedAt);
  const unsent = useAppState(({ outbox }) => outbox.filter((message) => message.session === session.id).length);
  const title = oneLine(sessionTitle(session));
  const activity = oneLine(withoutBold(session.activity)) || "Nothing has happened yet";
  const facts = oneLine([session.agentLabel, session.mode && `${session.mode} mode`].filter(Boolean).join(" · "));
  const watchOnly = session.watchOnly && oneLine(`Watch only. ${session.watchOnly}`);
  return (
    <Control
      label={[title, age, activity, mark.words, facts, watchOnly, unsent > 0 && `${unsent} unsent`]
        .filter(Boolean)
        .join(", ")}
      aria-current={selected}
      tone={selected ? "neutral" : "quiet"}
      padding="$md"
      marginBottom="$hair"
      onPress={() => (wide ? navigation.replace : navigation.open)({ name: "sessions", id: session.id })}
    >
      <Fill gap="$xs">
        <Row>
          <Body fontWeight="$medium" numberOfLines={1} flexGrow={1}>
            {`${title} `}
          </Body>
          <Body kind="caption" muted flexShrink={0}>
            {`${age} `}
          </Body>
        </Row>
        <Body kind="small" muted numberOfLines={1}>
          {`${activity} `}
        </Body>
        <Row gap="$none">
          <Marked mark={mark} />
          <Body kind="caption" muted numberOfLines={1}>{`· ${facts} `}</Body>
        </Row>
        {watchOnly ? <Marked mark={{ icon: "eye", colour: "warning", words: watchOnly }} /> : null}
        {unsent > 0 && <Marked mark={{ icon: "offline", colour: "warning", words: `${unsent} unsent` }} />}
      </Fill>
    </Control>
  );
});
