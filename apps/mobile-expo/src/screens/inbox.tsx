import type { Request } from "@compa/proto/request";
import { useMedia, View } from "@tamagui/core";
import { memo, type ReactNode } from "react";
import { InboxCard } from "../card/inbox-card.tsx";
import { RequestRow } from "../card/request-row.tsx";
import type { Navigation } from "../navigation.ts";
import { PauseButton, PausedBanner } from "../rules/pause.tsx";
import { waitingCount } from "../state/app.ts";
import { useApp, useAppState } from "../state/context.ts";
import { IconButton } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { CentredMessage } from "../ui/message.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { Announcements } from "./announcements.tsx";
import { CardScreen } from "./card.tsx";
import { ConnectionStatus, Panes, TopBar, Troubles } from "./chrome.tsx";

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

function Empty(): ReactNode {
  const link = useAppState((state) => state.view.link.kind);
  const loaded = useAppState((state) => state.view.inbox.loaded);
  if (link === "offline") {
    return (
      <CentredMessage
        icon="offline"
        title="Out of touch"
        advice="Requests wait on the computer, and appear here once the link is back."
      />
    );
  }
  if (!loaded)
    return <CentredMessage icon="computer" title="Reaching your computer" advice="Stay on the same network as it." />;
  return (
    <CentredMessage
      icon="check"
      title="Nothing is waiting"
      advice="When an agent needs you, its request appears here. To see one now, run `compa demo` on the computer."
    />
  );
}

function LastDecision({ navigation }: InboxProps): ReactNode {
  const last = useAppState((state) => state.view.inbox.settled[0]);
  if (!last) return null;
  return (
    <Page paddingHorizontal="$md" paddingBottom="$lg" $wide={{ paddingHorizontal: "$md" }}>
      <Body kind="caption" muted fontWeight="$medium" paddingHorizontal="$md">
        Last decision
      </Body>
      <RequestRow request={last} brief onOpen={() => navigation.open({ name: "decisions", id: last.id })} />
    </Page>
  );
}

interface ItemProps {
  request: Request;
  navigation: Navigation;
  selected?: boolean;
}

// Both kinds of item are memoised, so that a change to one card draws that card alone.
const PhoneCard = memo(({ request, navigation }: ItemProps) => (
  <Page paddingHorizontal="$md" paddingBottom="$md">
    <InboxCard request={request} onOpen={() => navigation.open({ name: "inbox", id: request.id })} />
  </Page>
));

const WideRow = memo(({ request, navigation, selected }: ItemProps) => (
  <View paddingHorizontal="$md">
    <RequestRow
      request={request}
      selected={selected}
      onOpen={() => navigation.replace({ name: "inbox", id: request.id })}
    />
  </View>
));

function PhoneInbox({ navigation }: InboxProps): ReactNode {
  const { List } = useApp().host;
  const cards = useAppState((state) => state.cards);
  const waiting = useAppState(waitingCount);
  const computer = useAppState((state) => state.pairing?.computer ?? "");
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
          <ConnectionStatus />
          <Icon name="computer" size="iconSmall" />
          <Body kind="caption" muted numberOfLines={1} flexGrow={1}>
            <Visible text={computer} />
          </Body>
          <PauseButton />
        </Row>
      </View>
      <PausedBanner />
      <Troubles />
      <Announcements navigation={navigation} most={cards.length > 0 ? 1 : 2} />
      {cards.length > 0 ? (
        <Fill>
          <List
            inverted
            label="Waiting requests"
            items={cards}
            keyOf={(card) => card.id}
            draw={(card) => <PhoneCard request={card} navigation={navigation} />}
          />
        </Fill>
      ) : (
        <>
          <Empty />
          <LastDecision navigation={navigation} />
        </>
      )}
    </Fill>
  );
}

function WideInbox({ id, navigation }: InboxProps): ReactNode {
  const { List } = useApp().host;
  const cards = useAppState((state) => state.cards);
  const shown = id ?? cards[0]?.id;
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
            keyOf={(card) => card.id}
            draw={(card) => <WideRow request={card} selected={card.id === shown} navigation={navigation} />}
          />
        )}
      </Fill>
      <Announcements navigation={navigation} most={3} />
      {cards.length === 0 && <LastDecision navigation={navigation} />}
    </>
  );
  return (
    <Panes list={list}>
      <Troubles />
      {shown ? (
        <CardScreen
          key={shown}
          id={shown}
          navigation={navigation}
          onDone={() => navigation.replace({ name: "inbox" })}
        />
      ) : (
        <Empty />
      )}
    </Panes>
  );
}
