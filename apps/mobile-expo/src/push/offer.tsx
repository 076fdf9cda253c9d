import { Channel } from "@compa/proto/push";
import { type ReactNode, useState } from "react";
import { useStore } from "zustand";
import type { Host } from "../host.ts";
import type { Navigation } from "../navigation.ts";
import { useComputers, useEach, useHub } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { Page, Panel, Row } from "../ui/layout.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { pushStore } from "./store.ts";

const DECLINED_KEPT = 50;

/** The ids of the devices, one for each pairing, on which the offer was turned down. */
function readDeclined({ storage }: Host): string[] {
  try {
    return storage.read("compa.push-declined")?.split(" ") ?? [];
  } catch {
    return [];
  }
}

/** Offers notifications in one step, for one computer at a time, until they are on or the person has said no. */
export function PushOffer({ navigation }: { navigation: Navigation }): ReactNode {
  const hub = useHub();
  const { push, standings } = useStore(pushStore);
  const computers = useComputers();
  const devices = useEach(({ view }) => (view.link.kind === "online" ? view.device : undefined));
  const [declined, setDeclined] = useState(() => readDeclined(hub.host));
  const [wanting] = computers.flatMap((app, index) => {
    const [device, { ntfyHost, subscription } = {}] = [devices[index], standings[app.id]];
    return device && ntfyHost && !subscription && !declined.includes(device.id) ? [{ app, device, ntfyHost }] : [];
  });
  if (!push?.platform.offers || !wanting) return null;

  const { app, device, ntfyHost } = wanting;
  const { own } = push.platform;
  const hindrance = own.hindrance();
  const byNtfy = hindrance && !hindrance.help;
  const decline = (): void => {
    const ids = [...declined, device.id].slice(-DECLINED_KEPT);
    setDeclined(ids);
    // Where storage is blocked, the pairing is forgotten too.
    hub.host.storage.write("compa.push-declined", ids.join(" ")).catch(() => undefined);
  };
  const accept = (): void => {
    if (!hindrance?.help) void push.choose(app, byNtfy ? Channel.NTFY : own.channel);
    navigation.open({ name: "notifications", computer: app.id });
  };
  const text = byNtfy
    ? `${device.plainHttp ? "A plain-HTTP page" : "Here, this app"} cannot buzz a locked phone. The free ntfy app can, through ${ntfyHost}, which never gets a command.`
    : (hindrance?.text ?? "Have this device buzz when an agent needs you or has finished.");
  return (
    <Page paddingHorizontal="$md" paddingTop="$md" $wide={{ paddingHorizontal: "$md" }}>
      <Panel>
        <Heading level={2}>
          <Visible text={computers.length > 1 ? `Get notified by ${hub.nameOf(app)}` : "Get notified"} />
        </Heading>
        <Body kind="small" muted>
          {text}
        </Body>
        <Row gap="$md">
          <Button label="Not now" flex={1} flexBasis={0} onPress={decline} />
          <Button label={byNtfy ? "Set up ntfy" : "Turn on"} tone="primary" flex={1} flexBasis={0} onPress={accept} />
        </Row>
      </Panel>
    </Page>
  );
}
