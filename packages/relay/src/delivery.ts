import { randomBytes } from "node:crypto";

export const DELIVERIES = ["done", "absent", "ended", "busy", "unknown"] as const;

/** What became of a frame for a bridge. `absent` is of the bridge, `ended` of the link; `unknown` is the fleet's fault. */
export type Delivery = (typeof DELIVERIES)[number];

export interface Receipt {
  delivery: Delivery;
  /** The other relay that holds the bridge, if it is not this one. */
  relay?: string;
}

/** It names the relay that holds the device's Open call, and cannot be guessed. */
export function newLinkId(relay: string): string {
  return `${relay}.${randomBytes(16).toString("base64url")}`;
}

export function relayOf(linkId: string): string {
  return linkId.slice(0, linkId.indexOf("."));
}
