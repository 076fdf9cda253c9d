import type { ConnectionView, LinkState } from "@compa/client";

const OUT_OF_REACH = {
  network: "This device has no network",
  relay: "The relay is out of reach",
  computer: "The computer is out of reach",
};

const STATES = {
  connecting: "Connecting",
  online: "Connected",
  removed: "This device was removed",
  expired: "The pairing has expired",
  "wrong-network": "Paired on another network",
  outdated: "Needs an update",
};

/** A link's state in a few words. */
export function linkWords(link: LinkState): string {
  return link.kind === "offline" ? OUT_OF_REACH[link.outOfReach] : STATES[link.kind];
}

/** As `linkWords`, with the route in use. */
export function routeWords({ link, route }: ConnectionView): string {
  if (link.kind !== "online") return linkWords(link);
  return route === "relay" ? "Connected through the relay" : "Connected directly";
}
