import { chacha20poly1305 } from "@noble/ciphers/chacha.js";
import { x25519 } from "@noble/curves/ed25519.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import type { Primitives } from "./primitives.ts";

/** Plain JavaScript: needs no `crypto` global, which Hermes lacks and a plain-HTTP page has only part of. */
export const noblePrimitives: Primitives = {
  keyPair: (secretKey) => ({
    // `getPublicKey` first builds a table, which costs more than the few keys that we make would save.
    publicKey: x25519.scalarMult(secretKey, x25519.GuBytes),
    agree: (remoteKey) => x25519.scalarMult(secretKey, remoteKey),
  }),
  hash: (data) => sha256(data),
  hmac: (key, data) => hmac(sha256, key, data),
  seal: (key, nonce, associated, plain) => chacha20poly1305(key, nonce, associated).encrypt(plain),
  open: (key, nonce, associated, sealed) => chacha20poly1305(key, nonce, associated).decrypt(sealed),
};
