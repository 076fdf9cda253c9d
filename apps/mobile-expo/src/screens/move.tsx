import { describeError } from "@compa/client";
import { View } from "@tamagui/core";
import { type ReactNode, useEffect, useState } from "react";
import type { Navigation } from "../navigation.ts";
import { useApp, useAppState, useComputers, useOnline } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { Advice, Warning } from "../ui/message.tsx";
import { Scroll } from "../ui/scroll.tsx";
import { Body, Mono } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { TopBar, Troubles } from "./chrome.tsx";
import { Section } from "./section.tsx";

/** Counted here, since the computer's clock may differ from ours. */
const OFFER_LASTS_MS = 120_000;

function Step({ number, text }: { number: number; text: string }): ReactNode {
  return (
    <Row alignItems="flex-start" gap="$md">
      <View
        width="$mark"
        height="$mark"
        alignItems="center"
        justifyContent="center"
        borderRadius="$round"
        backgroundColor="$accentSoft"
      >
        <Body kind="caption" strong color="$accentText">
          {number}
        </Body>
      </View>
      <Body flex={1} flexBasis={0}>
        {text}
      </Body>
    </Row>
  );
}

interface OfferButtonProps {
  label: string;
  /** Where the successor will live, if not at this page. */
  origin?: string;
  primary: boolean;
  onOffer(url: string): void;
}

function OfferButton({ label, origin, primary, onOffer }: OfferButtonProps): ReactNode {
  const { link } = useApp();
  const online = useOnline();
  const [problem, setProblem] = useState("");
  const [busy, setBusy] = useState(false);
  const offer = async (): Promise<void> => {
    setBusy(true);
    setProblem("");
    try {
      onOffer((await link.connection.createSuccessorOffer({ origin })).url);
    } catch (error) {
      setProblem(describeError(error));
    }
    setBusy(false);
  };
  return (
    <>
      {problem ? (
        <Warning role="alert">
          <Visible text={problem} />
        </Warning>
      ) : null}
      <Button label={label} tone={primary ? "primary" : "neutral"} disabled={busy || !online} onPress={offer} />
    </>
  );
}

function PairingLink(): ReactNode {
  const { page } = useApp().host;
  const [offer, setOffer] = useState<{ url: string; copied: boolean }>();
  const url = offer?.url;
  useEffect(() => {
    const timer = url ? setTimeout(() => setOffer(undefined), OFFER_LASTS_MS) : undefined;
    return () => clearTimeout(timer);
  }, [url]);
  // Safari copies only within a tap, so the first try, which follows a call, may fail.
  const copy = async (url: string): Promise<void> => setOffer({ url, copied: (await page?.copy(url)) ?? false });
  return (
    <>
      {offer && (
        <>
          <View padding="$md" borderRadius="$md" backgroundColor="$control">
            <Mono userSelect="all">{offer.url}</Mono>
          </View>
          <Body role="status" kind="small" muted>
            {`${offer.copied ? "Copied. " : ""}It works once, for 2 minutes. Whoever uses it can do all that this device can.`}
          </Body>
          {!offer.copied && <Button label="Copy" tone="primary" onPress={() => void copy(offer.url)} />}
        </>
      )}
      <OfferButton label={offer ? "Make a new link" : "Copy a pairing link"} primary={!offer} onOffer={copy} />
    </>
  );
}

/** Hands this pairing on to the home screen, to another browser, or to the computer's HTTPS page. */
export function MoveScreen({ navigation }: { navigation: Navigation }): ReactNode {
  const { page, homeScreen, oneComputerAt } = useApp().host;
  const appUrl = useAppState(({ view }) => view.appUrl);
  const several = useComputers().length > 1;
  const elsewhere = appUrl && page && !`${appUrl}/`.startsWith(`${page.origin}/`) ? appUrl.split("/")[2] : undefined;
  const iPhone = homeScreen === "needed";
  return (
    <Fill>
      <TopBar title={iPhone ? "Add to Home Screen" : "Move this pairing"} navigation={navigation} />
      <Troubles />
      <Scroll label="Ways to move">
        <Page paddingTop="$sm">
          {elsewhere && (
            <Section title="To the computer’s HTTPS page">
              <Body>
                {`This computer’s app is now at ${elsewhere}.`}
                {oneComputerAt ? " There it can send notifications and hold several computers." : ""}
                {iPhone ? " Move there first, then add that page to the Home Screen." : ""}
              </Body>
              <OfferButton label={`Move to ${elsewhere}`} origin={appUrl} primary onOffer={(url) => page?.open(url)} />
            </Section>
          )}
          {iPhone ? (
            <Section title="On this iPhone or iPad">
              <Step number={1} text="Tap Share in the browser’s toolbar or menu, then Add to Home Screen." />
              <Step number={2} text="Come back here, and copy a pairing link." />
              <PairingLink />
              <Step number={3} text="Open Code Compa from the Home Screen, and paste the link." />
            </Section>
          ) : (
            <Section title="To the home screen or another browser">
              <Body>Copy a pairing link. Then open it in the other browser, or paste it into the installed app.</Body>
              <PairingLink />
            </Section>
          )}
          <Advice
            kind="small"
            paddingHorizontal="$lg"
            paddingBottom="$xl"
            text={`This browser stays paired until you unpair it in Settings.${several ? " Each of your computers needs a link of its own." : ""}`}
          />
        </Page>
      </Scroll>
    </Fill>
  );
}
