import { describeError, isOutOfReach, type Offer, pair, parseOffer } from "@compa/client";
import type { App } from "./app.ts";
import { crowdingAt } from "./crowding.ts";
import type { Hub } from "./hub.ts";
import { hasEnded } from "./link.ts";
import { computerId } from "./saved.ts";

export const ONE_COMPUTER_ONLY =
  "This page came from one computer over plain HTTP, and can reach no other. For several in one inbox, use the native app, or an HTTPS page: see `compa remote`.";

function stillPaired(hub: Hub): App[] {
  return hub.computers.filter((app) => !hasEnded(app.store.getState().view.link));
}

function fail(hub: Hub, message: string): void {
  const names = stillPaired(hub).map((app) => hub.nameOf(app));
  // A spent code, scanned again, must not hide an inbox that works.
  hub.store.setState({ step: names.length > 0 ? { kind: "idle" } : { kind: "failed", message } });
  if (names.length > 0) hub.notify(`Still paired with ${names.join(", ")}. ${message}`);
}

/** Pairs from a scanned, pasted or opened link. An app that is paired asks before it takes another computer. */
export async function takeOffer(hub: Hub, text: string): Promise<void> {
  const { step, lock } = hub.store.getState();
  if (step.kind === "pairing" || lock === "locked") return;
  try {
    const offer = parseOffer(text);
    const { oneComputerAt } = hub.host;
    if (hub.find(computerId(offer.bridgeKey)) || stillPaired(hub).length === 0) await acceptOffer(hub, offer);
    else if (oneComputerAt && !offer.addresses.includes(oneComputerAt))
      fail(hub, ONE_COMPUTER_ONLY.replaceAll("`", '"'));
    else hub.store.setState({ step: { kind: "confirming", offer } });
  } catch (error) {
    fail(hub, describeError(error));
  }
}

export async function acceptOffer(hub: Hub, offer: Offer): Promise<void> {
  const { host, store } = hub;
  store.setState({ step: { kind: "pairing" } });
  try {
    const pairing = await pair(offer, host.deviceName, host.runtime);
    const replaced = host.oneComputerAt || stillPaired(hub).length === 0 ? hub.computers : [];
    const added = await hub.add(pairing);
    for (const app of replaced) if (app !== added) void hub.remove(app);
    store.setState({ step: { kind: "idle" }, pastedOffer: "", notice: undefined });
  } catch (error) {
    fail(hub, (isOutOfReach(error) && crowdingAt(host, offer.relay)) || describeError(error));
  }
}
