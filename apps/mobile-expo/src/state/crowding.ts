import type { Host } from "../host.ts";

const CROWDED =
  "Five other computers use this relay, which is all that a browser can hold over HTTP/1.1. Remove one, or have the relay’s proxy serve HTTP/2.";

/** Why a computer on this relay cannot be reached, if the browser's own limit is the reason. */
export function crowdingAt({ page }: Host, relay: string | undefined): string | undefined {
  return relay && page?.hasNoRoomAt(relay) ? CROWDED : undefined;
}
