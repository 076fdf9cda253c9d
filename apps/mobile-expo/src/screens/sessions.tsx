import { sessionTitle } from "@compa/client";
import type { Session } from "@compa/proto/session";
import { useMedia, View } from "@tamagui/core";
import { memo, type ReactNode, useState } from "react";
import { oneLine, projectName, withoutBold } from "../card/summary.ts";
import type { Navigation, ScreenProps } from "../navigation.ts";
import { NewTask } from "../start/new-task.tsx";
import type { App } from "../state/app.ts";
import { AppContext, useApp, useAppState, useComputerName, useComputers, useEach } from "../state/context.ts";
import { Marked, useStateMark } from "../timeline/session-state.tsx";
import { Tools } from "../timeline/tools.tsx";
import { Control, IconButton } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { CentredMessage, Warning } from "../ui/message.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { useAge } from "../ui/time.ts";
import { AllTroubles, Panes, TopBar } from "./chrome.tsx";
import { SessionScreen } from "./session.tsx";

export function SessionsScreen({ route, navigation }: ScreenProps): ReactNode {
  const { wide } = useMedia();
  const { id, item } = route;
  const session = id && (
    <SessionScreen key={`${route.computer} ${id} ${item}`} id={id} route={route} navigation={navigation} />
  );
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

interface Listed {
  id: string;
  /** Its computer and workspace. */
  group: string;
  app: App;
  session: Session;
}

/** By workspace, the most recent first. The order is kept while the list is open, so that busy rows do not trade places. */
function useGroups(list: readonly Listed[]): Listed[] {
  const [order, setOrder] = useState<readonly string[]>([]);
  const placed = new Set(order);
  const added = list.filter(({ id }) => !placed.has(id)).sort((a, b) => b.session.updatedAt - a.session.updatedAt);
  if (added.length > 0) setOrder([...added.map(({ id }) => id), ...order]);
  const byId = new Map(list.map((listed) => [listed.id, listed]));
  const groups = new Map<string, Listed[]>();
  for (const listed of order.flatMap((id) => byId.get(id) ?? [])) {
    groups.set(listed.group, [...(groups.get(listed.group) ?? []), listed]);
  }
  return [...groups.values()].flat();
}

function SessionList({ route, navigation }: ScreenProps): ReactNode {
  const routed = useApp();
  const { List } = routed.host;
  const { wide } = useMedia();
  const views = useEach(({ view }) => view.sessions);
  const listed = useGroups(
    useComputers().flatMap((app, index) =>
      (views[index]?.problem ? [] : (views[index]?.list ?? [])).map((session) => ({
        id: `${app.id} ${session.id}`,
        group: `${app.id} ${session.workspace}`,
        app,
        session,
      })),
    ),
  );
  const rows = listed.map((row, index) => ({ ...row, first: listed[index - 1]?.group !== row.group }));
  const loaded = views.some((view) => view.loaded);
  const problem = views.find((view) => view.problem)?.problem;
  return (
    <Fill backgroundColor="$surface">
      <TopBar all title="Sessions" navigation={navigation}>
        {!wide && (
          <IconButton
            label="Search"
            icon="search"
            marginRight="$-md"
            onPress={() => navigation.open({ name: "search" })}
          />
        )}
      </TopBar>
      <AllTroubles navigation={navigation} />
      {problem && rows.length > 0 ? (
        <Warning margin="$md">{`Some sessions cannot be shown. ${problem}`}</Warning>
      ) : null}
      {problem && rows.length === 0 ? (
        <CentredMessage icon="warning" title="Sessions cannot be shown" advice={problem} />
      ) : rows.length > 0 ? (
        <Fill>
          <List
            label="Sessions by workspace"
            items={rows}
            keyOf={({ id }) => id}
            draw={({ app, session, first }) => (
              <View paddingHorizontal="$xs" $wide={{ paddingHorizontal: "$md" }}>
                <AppContext value={app}>
                  {first && <Workspace session={session} navigation={navigation} />}
                  <SessionRow
                    session={session}
                    selected={app === routed && session.id === route.id}
                    navigation={navigation}
                  />
                </AppContext>
              </View>
            )}
          />
        </Fill>
      ) : loaded ? (
        <CentredMessage
          icon="sessions"
          title="No sessions yet"
          advice="Start a task here. Or run `compa connect` on the computer, and start an agent as you always do."
        />
      ) : (
        <CentredMessage icon="clock" title="Loading sessions" advice="They appear as soon as the computer answers." />
      )}
      <View padding="$lg" paddingTop="$sm">
        <NewTask navigation={navigation} />
      </View>
    </Fill>
  );
}

function Workspace({ session, navigation }: { session: Session; navigation: Navigation }): ReactNode {
  const computer = useApp().id;
  const [open, setOpen] = useState(false);
  const name = oneLine(projectName(session));
  return (
    <View marginHorizontal="$md" marginBottom="$xs" paddingTop="$xs" borderBottomWidth="$line" borderColor="$border">
      <Row>
        <Icon name="folder" size="iconSmall" />
        <Heading level={2} kind="small" strong numberOfLines={1}>
          {name}
        </Heading>
        <Body kind="caption" muted numberOfLines={1} flex={1} flexBasis={0}>
          {oneLine([useComputerName(), session.workspace].filter(Boolean).join(" · "))}
        </Body>
        <IconButton
          label={`Tools for ${name}`}
          aria-expanded={open}
          icon="more"
          minHeight="$step"
          marginRight="$-md"
          onPress={() => setOpen(!open)}
        />
      </Row>
      {open && <Tools computer={computer} workspace={session.workspace} navigation={navigation} paddingBottom="$xs" />}
    </View>
  );
}

interface SessionRowProps {
  session: Session;
  selected: boolean;
  navigation: Navigation;
}

const SessionRow = memo(({ session, selected, navigation }: SessionRowProps) => {
  const { wide } = useMedia();
  const computer = useApp().id;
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
      onPress={() => (wide ? navigation.replace : navigation.open)({ name: "sessions", computer, id: session.id })}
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
