import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { OwnerClient } from "@compa/client/node";
import { isFolder } from "@compa/local/files/paths";
import { type Device, Scope } from "@compa/proto/device";
import type { Context } from "../context.ts";
import type { OfferRequest } from "../offers.ts";
import { ensureBridge } from "../owner.ts";
import { missingPush } from "../push-offer.ts";
import { pairedText, showLive } from "../terminal/live.ts";
import { printOffer } from "../terminal/still-offer.ts";
import { printJson } from "../terminal/text.ts";

const SCOPES = { watch: Scope.WATCH, answer: Scope.ANSWER, drive: Scope.DRIVE };

interface PairOptions {
  host?: string;
  scope: keyof typeof SCOPES;
  workspace?: string[];
  name?: string;
  direct?: boolean;
}

/** An agent may name its folder through a link, or by where that leads. */
function spellings(folder: string): string[] {
  if (!isFolder(folder)) {
    throw new Error(`"${folder}" is not a folder. Give --workspace the folder that the agent works in.`);
  }
  return [resolve(folder), realpathSync.native(folder)];
}

async function pairOnScreen(client: OwnerClient, offer: OfferRequest): Promise<Device | undefined> {
  // A wrong host or a missing network should be an error, not a screen that waits.
  await client.devices.createOffer(offer);
  return showLive(client, { offer, withInbox: false, notes: [], leave: "cancel" });
}

async function pairOnce(client: OwnerClient, request: OfferRequest): Promise<Device | undefined> {
  const { offerId } = await printOffer(client, request);
  return (await client.devices.awaitPairing({ offerId })).device;
}

export async function pair(context: Context, options: PairOptions): Promise<void> {
  const { host, name, direct } = options;
  const workspaces = options.workspace?.flatMap(spellings);
  if (workspaces && options.scope === "drive") {
    console.error(
      'With scope "drive" this device can tell an agent to go outside those folders. Consider --scope answer.',
    );
  }
  const client = await ensureBridge(context);
  const request = { host, scope: SCOPES[options.scope], workspaces, name, direct };
  if (context.json) {
    const { url, expiresAt } = await client.devices.createOffer(request);
    return printJson({ url, expiresAt });
  }
  const device = await (context.interactive ? pairOnScreen : pairOnce)(client, request);
  if (!device) throw new Error('No device was paired. If the phone could not load the page, run "compa doctor".');
  console.log(pairedText(device));
  const missing = await missingPush(client, device);
  if (missing) console.log(`${missing} Set it up with "compa notify ntfy".`);
}
