import { type Device, Scope } from "@compa/proto/device";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import type { Navigation } from "../navigation.ts";
import { useApp, useAppState, useHub, useHubState } from "../state/context.ts";
import { Button, Control } from "../ui/button.tsx";
import { Caption, Switch } from "../ui/choice.tsx";
import { Fill, Page, Panel, Row, Rule } from "../ui/layout.tsx";
import { Advice } from "../ui/message.tsx";
import { Scroll } from "../ui/scroll.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { clockTime } from "../ui/time.ts";
import { TopBar, Troubles } from "./chrome.tsx";

const SCOPES: Record<Scope, string> = {
  [Scope.UNSPECIFIED]: "What it may do is shown once the computer is reached.",
  [Scope.WATCH]: "Can read requests and sessions, but cannot answer or steer.",
  [Scope.ANSWER]: "Can give one-time answers and interrupt, but cannot send messages or grant lasting permissions.",
  [Scope.DRIVE]:
    "Can answer requests, send messages and grant lasting permissions. That is as much as a shell on the computer.",
};

const THEMES = [
  { theme: "system", label: "System" },
  { theme: "light", label: "Light" },
  { theme: "dark", label: "Dark" },
] as const;

function limitsOf({ id, scope, plainHttp, driveUntil }: Device): string[] {
  const renew = `run \`compa devices renew ${id}\` on the computer.`;
  const lapse =
    scope === Scope.DRIVE
      ? `From ${clockTime(driveUntil)} it gives one-time answers only. For 12 more hours, ${renew}`
      : `Its right to grant lasting permissions ended ${clockTime(driveUntil)}. To get it back, ${renew}`;
  const wider =
    scope === Scope.DRIVE ? [] : ["To let it do more, run `compa pair` on the computer and scan the new code."];
  return [
    plainHttp
      ? "This page came over plain HTTP. The link is encrypted, but someone who can rewrite this network’s traffic could change the page. So the pairing works on this network only, and ends after 7 days unused."
      : "The link is encrypted. The pairing ends after 30 days unused.",
    ...(driveUntil ? [lapse] : wider),
  ];
}

function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <View gap="$sm" paddingBottom="$xl">
      <Heading level={2} kind="caption" strong muted paddingHorizontal="$lg">
        {title}
      </Heading>
      <Panel>{children}</Panel>
    </View>
  );
}

function ComputerSection(): ReactNode {
  const app = useApp();
  const computer = useAppState((state) => state.pairing?.computer ?? "");
  const { link, inbox, device, bridgeVersion } = useAppState((state) => state.view);
  const watchOnly = device?.scope === Scope.WATCH;
  return (
    <Section title="Computer">
      <Row>
        <Caption label={computer} description={bridgeVersion && `Code Compa ${bridgeVersion}`} />
      </Row>
      <Rule />
      <Switch
        label="Away"
        description={
          watchOnly
            ? "A device that only watches cannot change this."
            : "Some agents show no prompt of their own while a request waits here. Those wait here only while you are away."
        }
        checked={inbox.away}
        disabled={link.kind !== "online" || watchOnly}
        onPress={() => void app.setAway(!inbox.away)}
      />
    </Section>
  );
}

function PreferencesSection(): ReactNode {
  const hub = useHub();
  const { sound, theme: chosen } = useHubState((state) => state.preferences);
  return (
    <Section title="Alerts and appearance">
      <Switch
        label="Sound and vibration"
        description={hub.host.alerts.limits}
        checked={sound}
        onPress={() => hub.prefer({ sound: !sound })}
      />
      <Rule />
      <Row role="radiogroup" aria-label="Theme">
        {THEMES.map(({ theme, label }) => (
          <Control
            key={theme}
            role="radio"
            label={label}
            aria-checked={theme === chosen}
            flex={1}
            flexBasis={0}
            justifyContent="center"
            borderWidth="$line"
            borderColor={theme === chosen ? "$accent" : "$border"}
            backgroundColor={theme === chosen ? "$accentSoft" : "$surface"}
            onPress={() => hub.prefer({ theme })}
          >
            <Body kind="small" strong={theme === chosen}>
              {label}
            </Body>
          </Control>
        ))}
      </Row>
    </Section>
  );
}

function DeviceSection({ navigation }: { navigation: Navigation }): ReactNode {
  const hub = useHub();
  const app = useApp();
  const device = useAppState((state) => state.view.device);
  const [asking, setAsking] = useState(false);
  const unpair = (): void => {
    navigation.replace({ name: "inbox" });
    void hub.remove(app);
  };
  return (
    <Section title="This device">
      <Row>
        <Caption label={device?.name ?? hub.host.deviceName} description={SCOPES[device?.scope ?? Scope.UNSPECIFIED]} />
      </Row>
      {device && limitsOf(device).map((text) => <Advice key={text} text={text} kind="small" />)}
      <Rule />
      <Row gap="$md">
        <Button label="Pair again" flex={1} flexBasis={0} onPress={() => navigation.open({ name: "pair" })} />
        <Button label={asking ? "Cancel" : "Unpair"} flex={1} flexBasis={0} onPress={() => setAsking(!asking)} />
      </Row>
      {asking && (
        <>
          <Body kind="small" muted role="alert">
            This device will get no more requests until you scan a new code.
          </Body>
          <Button label="Unpair this device" tone="primary" onPress={unpair} />
        </>
      )}
    </Section>
  );
}

export function SettingsScreen({ navigation }: { navigation: Navigation }): ReactNode {
  return (
    <Fill>
      <TopBar title="Settings" navigation={navigation} />
      <Troubles />
      <Scroll label="All settings">
        <Page paddingTop="$sm">
          <ComputerSection />
          <PreferencesSection />
          <DeviceSection navigation={navigation} />
        </Page>
      </Scroll>
    </Fill>
  );
}
