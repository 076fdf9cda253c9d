import { base64Encode } from "@bufbuild/protobuf/wire";
import { sha256 } from "@noble/hashes/sha2.js";
import { asciiBytes, concatBytes } from "./bytes.ts";

const ADDRESS_BYTES = 18;

/**
 * A bridge's name on a relay: 24 characters of base64url. It does not give away the key, which a greeting needs. It
 * hangs on the relay's host name, so a proof that one relay passes on to another wins an address that no device dials.
 */
export function relayAddress(bridgePublicKey: Uint8Array, relayHostname: string): string {
  const parts = [asciiBytes("code-compa relay address"), bridgePublicKey, asciiBytes(relayHostname)];
  const hash = sha256(concatBytes(parts));
  return base64Encode(hash.subarray(0, ADDRESS_BYTES), "url");
}
