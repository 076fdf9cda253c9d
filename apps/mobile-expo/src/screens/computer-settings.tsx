import { type Device, Scope } from "@compa/proto/device";
import { type ReactNode, useState } from "react";
import { oneLine } from "../card/summary.ts";
import type { Navigation } from "../navigation.ts";
import { useApp, useAppState, useComputerName, useHub } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { Caption, Switch } from "../ui/choice.tsx";
import { Fill, Page, Row, Rule } from "../ui/layout.tsx";
import { Advice } from "../ui/message.tsx";
import { Scroll } from "../ui/scroll.tsx";
import { Body } from "../ui/text.tsx";
import { clockTime } from "../ui/time.ts";
import { TopBar, Troubles } from "./chrome.tsx";
import { routeWords } from "./link-words.ts";
import { LinkRow, Section } from "./section.tsx";

export const AWAY_MEANS =
  "Some agents show no prompt of their own while a request waits here. Those wait here only while you are away.";

const SCOPES: Record<Scope, string> = {
  [Scope.UNSPECIFIED]: "What it may do is shown once the computer is reached.",
  [Scope.WATCH]: "Can read requests and sessions, but cannot answer or steer.",
  [Scope.ANSWER]: "Can give one-time answers and interrupt, but cannot send messages or grant lasting permissions.",
  [Scope.DRIVE]:
    "Can answer requests, send messages and grant lasting permissions. That is as much as a shell on the computer.",
};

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

/** Away is the whole computer's, so not every device may change it. */
export function whyNotAway(device: Device | undefined): string | undefined {
  if (device?.scope === Scope.WATCH) return "A device that only watches cannot change this.";
  return device?.workspaces.length ? "A device that is paired for some workspaces cannot change this." : undefined;
}

export function ComputerSection({ navigation }: { navigation: Navigation }): ReactNode {
  const app = useApp();
  const computer = useAppState((state) => state.pairing.computer);
  const view = useAppState((state) => state.view);
  const { link, inbox, device, bridgeVersion } = view;
  const whyNot = whyNotAway(device);
  const facts = [routeWords(view), bridgeVersion && `Code Compa ${bridgeVersion}`].filter(Boolean).join(" · ");
  return (
    <Section title="Computer">
      <Row>
        <Caption label={computer} description={facts} />
      </Row>
      <Rule />
      <Switch
        label="Away"
        description={whyNot ?? AWAY_MEANS}
        checked={inbox.away}
        disabled={link.kind !== "online" || whyNot !== undefined}
        onPress={() => void app.setAway(!inbox.away)}
      />
      <Rule />
      <LinkRow
        label="Notifications"
        description="Buzz this device when it is locked"
        onPress={() => navigation.open({ name: "notifications", computer: app.id })}
      />
      <Rule />
      <LinkRow
        label="Rules"
        description="What is allowed or denied without asking"
        onPress={() => navigation.open({ name: "rules", computer: app.id })}
      />
      <Rule />
      <LinkRow
        label="Worktrees"
        description="Tasks with a folder and a branch of their own"
        onPress={() => navigation.open({ name: "worktrees", computer: app.id })}
      />
    </Section>
  );
}

export function DeviceSection({ navigation }: { navigation: Navigation }): ReactNode {
  const hub = useHub();
  const app = useApp();
  const name = oneLine(useComputerName());
  const device = useAppState((state) => state.view.device);
  const [asking, setAsking] = useState(false);
  const unpair = async (): Promise<void> => {
    navigation.replace({ name: "inbox" });
    if (await hub.remove(app)) return;
    hub.notify(
      `Unpaired here, but ${name || "the computer"} could not be told. Remove this device there with "compa devices".`,
    );
  };
  return (
    <Section title="This device">
      <Row>
        <Caption label={device?.name ?? hub.host.deviceName} description={SCOPES[device?.scope ?? Scope.UNSPECIFIED]} />
      </Row>
      {device?.workspaces.length ? (
        <Row>
          <Caption label="Only these workspaces" description={device.workspaces.join("\n")} />
        </Row>
      ) : null}
      {device && limitsOf(device).map((text) => <Advice key={text} text={text} kind="small" />)}
      {hub.host.page && (
        <>
          <Rule />
          <LinkRow
            label="Move to the home screen or another browser"
            onPress={() => navigation.open({ name: "move" })}
          />
        </>
      )}
      <Rule />
      <Row gap="$md">
        <Button label="Pair again" flex={1} flexBasis={0} onPress={() => navigation.open({ name: "pair" })} />
        <Button label={asking ? "Cancel" : "Unpair"} flex={1} flexBasis={0} onPress={() => setAsking(!asking)} />
      </Row>
      {asking && (
        <>
          <Body kind="small" muted role="alert">
            {`This device will get no more requests ${name && `from ${name} `}until you scan a new code.`}
          </Body>
          <Button label={name ? `Remove ${name}` : "Unpair this device"} tone="primary" onPress={() => void unpair()} />
        </>
      )}
    </Section>
  );
}

/** The settings of one computer among several. */
export function ComputerScreen({ navigation }: { navigation: Navigation }): ReactNode {
  return (
    <Fill>
      <TopBar title={oneLine(useComputerName()) || "Settings"} navigation={navigation} />
      <Troubles />
      <Scroll label="Settings of this computer">
        <Page paddingTop="$sm">
          <ComputerSection navigation={navigation} />
          <DeviceSection navigation={navigation} />
        </Page>
      </Scroll>
    </Fill>
  );
}
