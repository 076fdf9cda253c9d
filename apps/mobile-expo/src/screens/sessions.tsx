import { sessionTitle } from "@compa/client";
import { phaseLabel } from "@compa/client/phase-words";
import type { Session } from "@compa/proto/session";
import { useMedia, View } from "@tamagui/core";
import { memo, type ReactNode, useState } from "react";
import { oneLine, projectName, withoutBold } from "../card/summary.ts";
import type { Navigation, ScreenProps } from "../navigation.ts";
import { NewTask } from "../start/new-task.tsx";
import { AppContext, useApp, useAppState, useComputerName, useEach, useHost } from "../state/context.ts";
import { useListedSessions } from "../state/use-listed-sessions.ts";
import { Marked, useStateMark } from "../timeline/session-state.tsx";
import { Tools } from "../timeline/tools.tsx";
import { Control, IconButton } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { CentredMessage, Warning } from "../ui/message.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { useAge } from "../ui/time.ts";
import { AllTroubles, TopBar } from "./chrome.tsx";
import { SessionScreen } from "./session.tsx";

/** The list, or on a phone one session. The workbench shows a session in a pane of its own. */
export function SessionsScreen({ route, navigation }: ScreenProps): ReactNode {
  const { id, item } = route;
  if (!id) return <SessionList navigation={navigation} />;
  return <SessionScreen key={`${route.computer} ${id} ${item}`} id={id} route={route} navigation={navigation} />;
}

function SessionList({ navigation }: { navigation: Navigation }): ReactNode {
  const { List } = useHost();
  const { wide } = useMedia();
  const views = useEach(({ view }) => view.sessions);
  const rows = useListedSessions();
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
              <Page paddingHorizontal="$xs" $wide={{ paddingHorizontal: "$md" }}>
                <AppContext value={app}>
                  {first && <Workspace session={session} navigation={navigation} />}
                  <SessionRow session={session} navigation={navigation} />
                </AppContext>
              </Page>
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
      {!wide && (
        <View padding="$lg" paddingTop="$sm">
          <NewTask navigation={navigation} />
        </View>
      )}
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
          {oneLine([useComputerName(), session.driven?.branch || session.workspace].filter(Boolean).join(" · "))}
        </Body>
        <IconButton
          label={`Tools for ${oneLine(session.driven?.branch || name)}`}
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
  navigation: Navigation;
}

const SessionRow = memo(({ session, navigation }: SessionRowProps) => {
  const computer = useApp().id;
  const mark = useStateMark(session);
  const age = useAge(session.updatedAt);
  const unsent = useAppState(({ outbox }) => outbox.filter((message) => message.session === session.id).length);
  const title = oneLine(sessionTitle(session));
  const activity = oneLine(withoutBold(session.activity)) || "Nothing has happened yet";
  const facts = oneLine(
    [session.agentLabel, phaseLabel(session.phase), session.mode && `${session.mode} mode`].filter(Boolean).join(" · "),
  );
  const watchOnly = session.watchOnly && oneLine(`Watch only. ${session.watchOnly}`);
  return (
    <Control
      label={[title, age, activity, mark.words, facts, watchOnly, unsent > 0 && `${unsent} unsent`]
        .filter(Boolean)
        .join(", ")}
      tone="quiet"
      padding="$md"
      marginBottom="$hair"
      onPress={() => navigation.open({ name: "sessions", computer, id: session.id })}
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
