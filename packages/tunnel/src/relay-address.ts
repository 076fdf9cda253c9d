import { base64Encode } from "@bufbuild/protobuf/wire";
import { sha256 } from "@noble/hashes/sha2.js";
import { asciiBytes, concatBytes } from "./bytes.ts";

const ADDRESS_BYTES = 18;

/** A bridge's name on every relay: 24 characters of base64url. It does not give away the key, which a greeting needs. */
export function relayAddress(bridgePublicKey: Uint8Array): string {
  const hash = sha256(concatBytes([asciiBytes("code-compa relay address"), bridgePublicKey]));
  return base64Encode(hash.subarray(0, ADDRESS_BYTES), "url");
}
