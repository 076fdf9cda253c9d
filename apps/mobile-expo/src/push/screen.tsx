import { ntfyTopicOf } from "@compa/client/push-words";
import { Channel } from "@compa/proto/push";
import { View } from "@tamagui/core";
import { type ReactNode, useEffect, useState } from "react";
import { useStore } from "zustand";
import { oneLine } from "../card/summary.ts";
import type { Navigation, ScreenProps } from "../navigation.ts";
import { TopBar, Troubles } from "../screens/chrome.tsx";
import { LinkRow, Section } from "../screens/section.tsx";
import { useApp, useComputerName, useOnline } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { Choice } from "../ui/choice.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { Advice, CentredMessage, Warning } from "../ui/message.tsx";
import { Scroll } from "../ui/scroll.tsx";
import { Body, Mono } from "../ui/text.tsx";
import type { Push } from "./push.ts";
import { QuietHoursSection, type SubscribedProps } from "./quiet-hours.tsx";
import { pushStore, type Standing } from "./store.ts";

const NTFY_APPS = {
  android: "https://play.google.com/store/apps/details?id=io.heckel.ntfy",
  otherwise: "https://docs.ntfy.sh/subscribe/phone/",
};

interface ChannelsProps {
  push: Push;
  standing: Standing;
  disabled: boolean;
  navigation: Navigation;
}

function Channels({ push, standing: { subscription, ntfyHost }, disabled, navigation }: ChannelsProps): ReactNode {
  const app = useApp();
  const { own } = push.platform;
  const hindrance = own.hindrance();
  const help = hindrance?.help;
  const current = subscription?.channel ?? Channel.UNSPECIFIED;
  const choice = (channel: Channel, label: string, description?: string, hindered = false): ReactNode => (
    <Choice
      role="radio"
      {...{ label, description }}
      checked={channel === current}
      disabled={disabled || hindered}
      onPress={() => channel !== current && void push.choose(app, channel)}
    />
  );
  return (
    <Section title="How this device is told">
      <View role="radiogroup" aria-label="Channel" gap="$sm">
        {choice(Channel.UNSPECIFIED, "Off")}
        {choice(Channel.NTFY, "ntfy", `A free app. ${ntfyHost} gets a fixed sentence and a link, never a command.`)}
        {choice(own.channel, own.label, hindrance ? undefined : own.description, !!hindrance)}
      </View>
      {hindrance && <Advice text={hindrance.text} kind="small" />}
      {help && <LinkRow label={help.label} onPress={() => navigation.open(help.route)} />}
    </Section>
  );
}

function NtfySteps({ push: { platform }, subscription }: SubscribedProps): ReactNode {
  const { page } = useApp().host;
  const { server, topic, androidLink } = ntfyTopicOf(subscription.address);
  const [copied, setCopied] = useState(false);
  return (
    <>
      <Body kind="small">{`Install ntfy, and subscribe there to this topic on ${server}. Keep the topic to yourself.`}</Body>
      <Mono userSelect="text">{topic}</Mono>
      <Row gap="$md">
        <Button
          label="Get ntfy"
          flex={1}
          flexBasis={0}
          onPress={() => platform.openLink(NTFY_APPS[platform.android ? "android" : "otherwise"])}
        />
        {platform.android ? (
          <Button label="Subscribe" flex={1} flexBasis={0} onPress={() => platform.openLink(androidLink)} />
        ) : (
          page && (
            <Button
              label={copied ? "Copied" : "Copy topic"}
              flex={1}
              flexBasis={0}
              onPress={() => void page.copy(topic).then(setCopied)}
            />
          )
        )}
      </Row>
    </>
  );
}

function Outcome({ standing: { busy, outcome, subscription } }: { standing: Standing }): ReactNode {
  const problem = !busy && (outcome?.failed ? outcome.text : subscription?.problem);
  return (
    <Page role="status" aria-live="polite" paddingBottom="$md">
      {problem ? (
        <Warning>{problem}</Warning>
      ) : (
        <Body kind="small" muted paddingHorizontal="$lg">
          {busy ? "One moment…" : (outcome?.text ?? `Notifications are ${subscription ? "on" : "off"}.`)}
        </Body>
      )}
    </Page>
  );
}

export function NotificationsScreen({ navigation }: ScreenProps): ReactNode {
  const app = useApp();
  const computer = oneLine(useComputerName());
  const push = useStore(pushStore, (state) => state.push);
  const standing = useStore(pushStore, ({ standings }) => standings[app.id]);
  const online = useOnline();
  useEffect(() => {
    // The command line may have changed something. Without a reply, the screen says what is missing.
    if (online) void push?.refresh(app).catch(() => undefined);
  }, [push, app, online]);
  const disabled = !online || !!standing?.busy;
  const byNtfy = standing?.subscription?.channel === Channel.NTFY;
  const subscribed = push && standing?.subscription && { push, subscription: standing.subscription, disabled };
  return (
    <Fill>
      <TopBar title={computer ? `Notifications: ${computer}` : "Notifications"} navigation={navigation} />
      <Troubles />
      {standing?.ntfyHost && <Outcome standing={standing} />}
      {push && standing?.ntfyHost ? (
        <Scroll label="Notification settings">
          <Page>
            <Channels {...{ push, standing, disabled, navigation }} />
            {subscribed && (
              <>
                <Section title={byNtfy ? "Finish in the ntfy app" : "Try it"}>
                  {byNtfy && <NtfySteps {...subscribed} />}
                  <Button
                    label="Send a test push"
                    tone="primary"
                    disabled={disabled}
                    onPress={() => void push.test(app)}
                  />
                </Section>
                <QuietHoursSection {...subscribed} />
              </>
            )}
          </Page>
        </Scroll>
      ) : (
        <CentredMessage
          icon="clock"
          title="Asking the computer"
          advice="If this stays, check the link, and that Code Compa is up to date there."
        />
      )}
    </Fill>
  );
}
