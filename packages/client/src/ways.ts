import { base64Decode } from "@bufbuild/protobuf/wire";
import type { Routes } from "@compa/proto/tunnel";
import { relayAddress } from "@compa/tunnel";

/** The bounds keep a pairing under the 2 kB that a secure store takes. */
const NUMERIC_ADDRESSES_KEPT = 4;
const NAMED_ADDRESSES_KEPT = 4;
/** Unlike `new URL`, it cannot throw on what a bridge or a damaged offer names. */
const HOSTNAME = /\/\/(\[.*?\]|[^:/]*)/;
const NUMERIC = /^http:\/\/[\d.]+:\d+$/;

/** What an offer and a pairing know of their bridge. */
export interface Whereabouts {
  bridgeKey: string;
  /** Origins on the direct route, best first. */
  addresses: string[];
  /** The relay's URL. */
  relay?: string;
}

/** The base URLs that this client may dial. */
export interface Ways {
  /** Best first. */
  direct: readonly string[];
  relayed?: string;
}

export function isHttps(url: string): boolean {
  return url.startsWith("https://");
}

export function isOn(origin: string, url: string): boolean {
  return `${url}/`.startsWith(`${origin}/`);
}

export function waysTo({ bridgeKey, addresses, relay }: Whereabouts, pageOrigin: string | undefined): Ways {
  const relayed = relay && `${relay}/b/${relayAddress(base64Decode(bridgeKey), HOSTNAME.exec(relay)?.[1] ?? "")}`;
  if (!pageOrigin) return { direct: addresses, relayed };
  // Behind someone's own proxy, the page is at an address that the bridge does not know.
  const ownOrigin = { direct: [pageOrigin] };
  if (!isHttps(pageOrigin)) return relayed && !addresses.includes(pageOrigin) ? { direct: [], relayed } : ownOrigin;
  const secure = { direct: addresses.filter(isHttps), relayed: relayed && isHttps(relayed) ? relayed : undefined };
  return secure.relayed || secure.direct.length > 0 ? secure : ownOrigin;
}

/**
 * Adds what a bridge has told of itself on a link. `direct` is that link's address, unless it is relayed. Older
 * addresses stay behind the new ones, since a laptop comes back to its networks. With no news, `known` is returned.
 */
export function learn<Known extends Whereabouts>(known: Known, routes: Routes | undefined, direct?: string): Known {
  const all = [...new Set([...(direct ? [direct] : []), ...(routes?.addresses ?? []), ...known.addresses])];
  const kept = [
    ...all.filter((address) => NUMERIC.test(address)).slice(0, NUMERIC_ADDRESSES_KEPT),
    ...all.filter((address) => !NUMERIC.test(address)).slice(0, NAMED_ADDRESSES_KEPT),
  ];
  const addresses = all.filter((address) => kept.includes(address));
  // The relay that carries this very link may be the only way that there is.
  const relay = routes?.relay || (routes && direct ? undefined : known.relay);
  if (relay === known.relay && addresses.join() === known.addresses.join()) return known;
  return { ...known, addresses, relay };
}
