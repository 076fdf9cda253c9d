import type { OwnerClient } from "@compa/client/node";
import { type Device, Scope } from "@compa/proto/device";
import type { Context } from "../context.ts";
import type { OfferRequest } from "../offers.ts";
import { ensureBridge } from "../owner.ts";
import { pairedText, showLive } from "../terminal/live.ts";
import { printOffer } from "../terminal/still-offer.ts";
import { printJson } from "../terminal/text.ts";

const SCOPES = { watch: Scope.WATCH, answer: Scope.ANSWER, drive: Scope.DRIVE };

async function pairOnScreen(client: OwnerClient, offer: OfferRequest): Promise<Device | undefined> {
  // A wrong host or a missing network should be an error, not a screen that waits.
  await client.devices.createOffer(offer);
  return showLive(client, { offer, withInbox: false, notes: [], leave: "cancel" });
}

async function pairOnce(client: OwnerClient, request: OfferRequest): Promise<Device | undefined> {
  const { offerId } = await printOffer(client, request);
  return (await client.devices.awaitPairing({ offerId })).device;
}

export async function pair(context: Context, options: { host?: string; scope: keyof typeof SCOPES }): Promise<void> {
  const client = await ensureBridge(context);
  const request = { host: options.host, scope: SCOPES[options.scope] };
  if (context.json) {
    const { url, expiresAt } = await client.devices.createOffer(request);
    return printJson({ url, expiresAt });
  }
  const device = await (context.interactive ? pairOnScreen : pairOnce)(client, request);
  if (!device) throw new Error('No device was paired. If the phone could not load the page, run "compa doctor".');
  console.log(pairedText(device));
}
