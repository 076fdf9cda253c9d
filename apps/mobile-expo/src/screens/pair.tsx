import { parseOffer, visibleText } from "@compa/client";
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

const INSTALLED = {
  icon: "logo",
  title: "Paste your pairing link",
  advice:
    "The Home Screen app starts unpaired. In the browser that is paired, open Settings, then Move to the home screen, and copy a pairing link. One from `compa pair` works too.",
} as const;

const ANOTHER = {
  icon: "computer",
  title: "Add a computer, or pair again",
  advice: "Run `compa pair` on the computer and scan the code that it shows. Your other computers stay paired.",
} as const;

function isOffer(text: string): boolean {
  try {
    parseOffer(text);
    return true;
  } catch {
    return false;
  }
}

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
    const switches = hub.host.oneComputerAt !== undefined;
    const effect = switches
      ? "Switching ends the present pairing."
      : "Add it only if the code came from a computer that you know: its requests join your inbox.";
    const advice = `This device is paired with ${computer}, and that code is another computer’s. ${effect}`;
    return (
      <CentredMessage
        level={1}
        icon="computer"
        title={switches ? "Switch to another computer?" : "Add another computer?"}
        advice={advice}
      >
        <View gap="$md">
          <Button
            label={switches ? "Switch computer" : "Add computer"}
            tone="primary"
            onPress={() => void acceptOffer(hub, step.offer)}
          />
          <Button label="Cancel" onPress={() => hub.store.setState({ step: { kind: "idle" } })} />
        </View>
      </CentredMessage>
    );
  }
  const state = links.length === 1 ? links[0] : undefined;
  const first = hub.host.homeScreen === "installed" ? INSTALLED : WELCOME;
  const welcome = links.length > 0 && !hub.host.oneComputerAt ? ANOTHER : first;
  const obstacle = state && obstacleOf(state);
  return (
    <Fill justifyContent="center">
      <Scroll label="Pairing steps">
        <Message level={1} {...(obstacle ?? welcome)}>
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
  // The camera app opens a code in the browser, never in a Home Screen app, so there pasting is the way.
  const installed = host.homeScreen === "installed";
  const paste = host.page?.paste;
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
      ) : installed ? (
        paste && (
          <Button
            label="Paste and pair"
            tone="primary"
            onPress={() => void paste().then((pasted) => pasted && take(pasted))}
          />
        )
      ) : (
        <Body kind="small" muted textAlign="center">
          This page cannot use the camera, so scan with the phone’s camera app.
        </Body>
      )}
      <host.TextBox
        verbatim
        label="Pairing link"
        placeholder={installed && !paste ? "Tap here, then Paste" : "Or paste the pairing link"}
        value={text}
        onChange={(pastedOffer) =>
          installed && isOffer(pastedOffer) ? take(pastedOffer) : store.setState({ pastedOffer })
        }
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
