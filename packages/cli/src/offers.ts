import { setTimeout as sleep } from "node:timers/promises";
import { parseOffer } from "@compa/client";
import type { OwnerClient } from "@compa/client/node";
import type { CreateOfferResponse, Device, Scope } from "@compa/proto/device";
import { errorText } from "./terminal/errors.ts";

export interface OfferRequest {
  host?: string;
  scope?: Scope;
  workspaces?: string[];
  name?: string;
  direct?: boolean;
}

export type OfferView =
  /** `hosts` are those that can be chosen, in an order that does not depend on the choice. */
  | { kind: "open"; url: string; host: string; hosts: string[] }
  | { kind: "unavailable"; reason: string }
  | { kind: "paired"; device: Device };

/** A code on screen has at least this long left: time to scan it and to load the app. */
const RENEW_AHEAD_MS = 45_000;
const RETRY_MS = 1000;

function opensOnWifi(url: string): boolean {
  return url.startsWith("http:") && parseOffer(url).addresses[0] === url.split("/#")[0];
}

/** The host that an offer leads with, then the others. */
export function offerHosts({ url, addresses }: CreateOfferResponse, { host }: OfferRequest): string[] {
  if (!opensOnWifi(url)) return [new URL(url).host];
  return [...new Set([...(host ? [host] : []), ...addresses.map((address) => address.host)])];
}

/** Reports a fresh offer before each one expires, and after a restart of the bridge, until a device pairs. */
export async function keepOffering(
  { devices }: Pick<OwnerClient, "devices">,
  request: OfferRequest,
  stop: AbortSignal,
  report: (view: OfferView) => void,
): Promise<void> {
  const paired = new AbortController();
  const signal = AbortSignal.any([stop, paired.signal]);
  const awaitPairing = async (offerId: string): Promise<void> => {
    const { device } = await devices.awaitPairing({ offerId }, { signal });
    if (!device || signal.aborted) return;
    paired.abort();
    report({ kind: "paired", device });
  };

  while (!signal.aborted) {
    try {
      const offer = await devices.createOffer(request, { signal });
      const [host = ""] = offerHosts(offer, request);
      const choices = opensOnWifi(offer.url) ? offer.addresses.map((address) => address.host) : [];
      const hosts = [...new Set([...choices, host])];
      report({ kind: "open", url: offer.url, host, hosts });
      const fresh = Math.max(RETRY_MS, offer.expiresAt - RENEW_AHEAD_MS - Date.now());
      // The wait for the old offer goes on beside the new one, since it may have been scanned just now.
      await Promise.race([awaitPairing(offer.offerId), sleep(fresh, undefined, { signal, ref: false })]);
    } catch (error) {
      if (signal.aborted) return;
      report({ kind: "unavailable", reason: errorText(error) });
      await sleep(RETRY_MS, undefined, { ref: false });
    }
  }
}
