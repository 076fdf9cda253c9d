import { useMedia, View } from "@tamagui/core";
import { memo, type ReactNode, useMemo } from "react";
import { InboxCard } from "../card/inbox-card.tsx";
import { RequestRow } from "../card/request-row.tsx";
import { type Navigation, onComputer } from "../navigation.ts";
import { PushOffer } from "../push/offer.tsx";
import { PauseButton, PausedBanner } from "../rules/pause.tsx";
import { NewTask } from "../start/new-task.tsx";
import type { App } from "../state/app.ts";
import { AppContext, useAcross, useApp, useComputers, useEach, useHost } from "../state/context.ts";
import type { Card } from "../state/one-inbox.ts";
import { IconButton } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { CentredMessage } from "../ui/message.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { Announcements } from "./announcements.tsx";
import { CardScreen } from "./card.tsx";
import { AllTroubles, ConnectionStatus, Panes, TopBar, useComputersTitle } from "./chrome.tsx";
import { HomeScreenHint } from "./home-screen-hint.tsx";

interface InboxProps {
  id?: string;
  navigation: Navigation;
}

export function InboxScreen({ id, navigation }: InboxProps): ReactNode {
  const { wide } = useMedia();
  if (wide) return <WideInbox id={id} navigation={navigation} />;
  if (id) return <CardScreen key={id} id={id} navigation={navigation} onDone={navigation.back} />;
  return <PhoneInbox navigation={navigation} />;
}

function Empty({ children }: { children?: ReactNode }): ReactNode {
  const reached = useEach(({ view: { link, inbox } }) =>
    link.kind === "online" || link.kind === "connecting" ? inbox.loaded : undefined,
  );
  if (reached.every((loaded) => loaded === undefined)) {
    return (
      <CentredMessage
        icon="offline"
        title="Out of touch"
        advice="Requests wait on the computer, and appear here once the link is back."
      />
    );
  }
  if (!reached.includes(true)) {
    const title = `Reaching your computer${reached.length > 1 ? "s" : ""}`;
    return <CentredMessage icon="computer" title={title} advice="Waiting requests appear in a moment." />;
  }
  return (
    <CentredMessage
      icon="check"
      title="Nothing is waiting"
      advice="When an agent needs you, its request appears here. To see one now, run `compa demo` on the computer."
    >
      {children}
    </CentredMessage>
  );
}

function LastDecision({ navigation }: InboxProps): ReactNode {
  const computers = useComputers();
  const lasts = useEach((state) => state.view.inbox.settled[0]);
  const times = lasts.map((request) => request?.status?.settledAt ?? 0);
  const index = times.indexOf(Math.max(...times));
  const [app, last] = [computers[index], lasts[index]];
  if (!app || !last) return null;
  return (
    <Page paddingHorizontal="$md" paddingBottom="$lg" $wide={{ paddingHorizontal: "$md" }}>
      <Body kind="caption" muted fontWeight="$medium" paddingHorizontal="$md">
        Last decision
      </Body>
      <AppContext value={app}>
        <RequestRow
          request={last}
          brief
          onOpen={() => navigation.open({ name: "decisions", computer: app.id, id: last.id })}
        />
      </AppContext>
    </Page>
  );
}

const keyOf = ({ app, request }: Card<App>): string => `${app.id} ${request.id}`;

interface ItemProps extends Card<App> {
  navigation: Navigation;
  selected?: boolean;
}

// Both kinds of item are memoised, so that a change to one card draws that card alone.
const PhoneCard = memo(({ app, request, navigation }: ItemProps) => (
  <Page paddingHorizontal="$md" paddingBottom="$md">
    <AppContext value={app}>
      <InboxCard
        request={request}
        onOpen={() => navigation.open({ name: "inbox", computer: app.id, id: request.id })}
      />
    </AppContext>
  </Page>
));

const WideRow = memo(({ app, request, navigation, selected }: ItemProps) => (
  <View paddingHorizontal="$md">
    <AppContext value={app}>
      <RequestRow
        request={request}
        selected={selected}
        onOpen={() => navigation.replace({ name: "inbox", computer: app.id, id: request.id })}
      />
    </AppContext>
  </View>
));

function PhoneInbox({ navigation }: InboxProps): ReactNode {
  const { List } = useHost();
  const cards = useAcross((across) => across.cards);
  const waiting = useAcross((across) => across.waiting);
  const computer = useComputersTitle();
  return (
    <Fill>
      <View paddingLeft="$xl" paddingRight="$sm" paddingVertical="$md" borderBottomWidth="$line" borderColor="$border">
        <Row gap="$none">
          <Row flex={1} alignItems="baseline" gap="$md">
            <Heading level={1} kind="display">
              Inbox
            </Heading>
            {waiting > 0 && <Body fontWeight="$medium" color="$accentText">{`${waiting} waiting`}</Body>}
          </Row>
          <IconButton label="Sessions" icon="sessions" onPress={() => navigation.open({ name: "sessions" })} />
          <IconButton label="Past decisions" icon="clock" onPress={() => navigation.open({ name: "decisions" })} />
          <IconButton label="Settings" icon="settings" onPress={() => navigation.open({ name: "settings" })} />
        </Row>
        <Row>
          <ConnectionStatus all />
          <Icon name="computer" size="iconSmall" />
          <Body kind="caption" muted numberOfLines={1} flexGrow={1}>
            <Visible text={computer} />
          </Body>
          <PauseButton />
        </Row>
      </View>
      <PausedBanner />
      <AllTroubles navigation={navigation} />
      <Announcements navigation={navigation} most={cards.length > 0 ? 1 : 2} />
      {cards.length > 0 ? (
        <Fill>
          <List
            inverted
            label="Waiting requests"
            items={cards}
            keyOf={keyOf}
            draw={(card) => <PhoneCard {...card} navigation={navigation} />}
          />
        </Fill>
      ) : (
        <>
          <HomeScreenHint navigation={navigation} />
          <PushOffer navigation={navigation} />
          <Fill overflow="hidden">
            <Empty />
          </Fill>
          <LastDecision navigation={navigation} />
          <Page paddingBottom="$lg">
            <NewTask navigation={navigation} />
          </Page>
        </>
      )}
    </Fill>
  );
}

function WideInbox({ id, navigation }: InboxProps): ReactNode {
  const { List } = useHost();
  const cards = useAcross((across) => across.cards);
  const routed = useApp();
  const app = id ? routed : (cards[0]?.app ?? routed);
  const shown = id ?? cards[0]?.request.id;
  const bound = useMemo(() => onComputer(navigation, app.id), [navigation, app]);
  const list = (
    <>
      <TopBar title="Inbox" navigation={navigation}>
        <PauseButton />
      </TopBar>
      <PausedBanner />
      <Fill>
        {cards.length > 0 && (
          <List
            label="Waiting requests"
            items={cards}
            keyOf={keyOf}
            draw={(card) => (
              <WideRow {...card} selected={card.app === app && card.request.id === shown} navigation={navigation} />
            )}
          />
        )}
      </Fill>
      <Announcements navigation={navigation} most={3} />
      {cards.length === 0 && <LastDecision navigation={navigation} />}
    </>
  );
  return (
    <Panes list={list}>
      <AllTroubles navigation={navigation} />
      {shown ? (
        <AppContext value={app}>
          <CardScreen
            key={`${app.id} ${shown}`}
            id={shown}
            navigation={bound}
            onDone={() => navigation.replace({ name: "inbox" })}
          />
        </AppContext>
      ) : (
        <>
          <HomeScreenHint navigation={navigation} />
          <PushOffer navigation={navigation} />
          <Empty>
            <NewTask navigation={navigation} />
          </Empty>
        </>
      )}
    </Panes>
  );
}
