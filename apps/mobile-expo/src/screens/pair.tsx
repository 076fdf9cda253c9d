import { visibleText } from "@compa/client";
import { View } from "@tamagui/core";
import { type ReactNode, useState } from "react";
import type { Navigation } from "../navigation.ts";
import { useEach, useHub, useHubState } from "../state/context.ts";
import { hasEnded } from "../state/link.ts";
import { acceptOffer, takeOffer } from "../state/offers.ts";
import { Button } from "../ui/button.tsx";
import { Fill } from "../ui/layout.tsx";
import { CentredMessage, Message, Warning } from "../ui/message.tsx";
import { Scroll } from "../ui/scroll.tsx";
import { Body } from "../ui/text.tsx";
import { obstacleOf } from "./obstacles.ts";

const WELCOME = {
  icon: "logo",
  title: "Pair with your computer",
  advice: "Run `compa` on the computer and scan the code that it shows. Your agents’ requests then arrive here.",
} as const;

/** `navigation` is given when the person came here from a working app, which they can go back to. */
export function PairScreen({ navigation }: { navigation?: Navigation }): ReactNode {
  const hub = useHub();
  const step = useHubState((state) => state.step);
  const links = useEach(({ view }) => view.link);
  const computer = visibleText(useEach(({ pairing }) => pairing.computer).join(", "));
  if (step.kind === "pairing") {
    return (
      <CentredMessage level={1} icon="logo" title="Pairing" advice="Setting up an encrypted link to your computer." />
    );
  }
  if (step.kind === "confirming") {
    const advice = `This device is paired with ${computer}, and that code is another computer’s. Switching ends the present pairing.`;
    return (
      <CentredMessage level={1} icon="computer" title="Switch to another computer?" advice={advice}>
        <View gap="$md">
          <Button label="Switch computer" tone="primary" onPress={() => void acceptOffer(hub, step.offer)} />
          <Button label="Cancel" onPress={() => hub.store.setState({ step: { kind: "idle" } })} />
        </View>
      </CentredMessage>
    );
  }
  const state = links.length === 1 ? links[0] : undefined;
  const obstacle = state && obstacleOf(state);
  return (
    <Fill justifyContent="center">
      <Scroll label="Pairing steps">
        <Message level={1} {...(obstacle ?? WELCOME)}>
          {step.kind === "failed" && <Warning role="alert">{visibleText(step.message)}</Warning>}
          {obstacle && !hasEnded(state) && (
            <Button label="Try again" onPress={() => hub.computers[0]?.link.reconnect()} />
          )}
          <OfferForm onTaken={navigation?.back} />
          {navigation && <Button label="Cancel" tone="quiet" onPress={navigation.back} />}
        </Message>
      </Scroll>
    </Fill>
  );
}

function OfferForm({ onTaken }: { onTaken?(): void }): ReactNode {
  const hub = useHub();
  const { host, store } = hub;
  const text = useHubState((state) => state.pastedOffer);
  const [scanning, setScanning] = useState(false);
  const take = (offer: string): void => {
    setScanning(false);
    void takeOffer(hub, offer.trim());
    onTaken?.();
  };
  return (
    <View gap="$md">
      {host.Scanner && scanning && <host.Scanner onScan={take} />}
      {host.Scanner ? (
        <Button
          label={scanning ? "Stop scanning" : "Scan the QR code"}
          icon="scan"
          tone={scanning ? "neutral" : "primary"}
          onPress={() => setScanning(!scanning)}
        />
      ) : (
        <Body kind="small" muted textAlign="center">
          This page cannot use the camera, so scan with the phone’s camera app.
        </Body>
      )}
      <host.TextBox
        verbatim
        label="Pairing link"
        placeholder="Or paste the pairing link"
        value={text}
        onChange={(pastedOffer) => store.setState({ pastedOffer })}
      />
      <Button
        label="Pair"
        tone={text.trim() ? "primary" : "neutral"}
        disabled={!text.trim()}
        onPress={() => take(text)}
      />
    </View>
  );
}
