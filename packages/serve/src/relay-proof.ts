import { createHmac } from "node:crypto";

/** Printable and without spaces, so that it can stand in a header. */
export const TOKEN_SHAPE = /^[!-~]{1,4096}$/;

interface Claim {
  challengeKey: Uint8Array;
  bridgeKey: Uint8Array;
  hostname: string;
  token: string;
}

/**
 * Only the holder of the bridge's key and the maker of the challenge can work out `agreed`. Noise never uses such a
 * secret as an HMAC key, so a relay that chooses its challenge with ill will learns nothing about a handshake.
 */
export function proofMac(agreed: Uint8Array, { challengeKey, bridgeKey, hostname, token }: Claim): Buffer {
  return createHmac("sha256", agreed)
    .update("Code Compa relay proof 1")
    .update(challengeKey)
    .update(bridgeKey)
    .update(JSON.stringify([hostname, token]))
    .digest();
}
