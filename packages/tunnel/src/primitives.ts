export const KEY_BYTES = 32;
export const TAG_BYTES = 16;

/** An X25519 key pair. */
export interface KeyPair {
  publicKey: Uint8Array;
  /** Throws on a key of low order, whose shared secret anyone could work out. */
  agree(remoteKey: Uint8Array): Uint8Array;
}

/** X25519, SHA-256 and ChaCha20-Poly1305, from whatever the platform does best. */
export interface Primitives {
  keyPair(secretKey: Uint8Array): KeyPair;
  hash(data: Uint8Array): Uint8Array;
  hmac(key: Uint8Array, data: Uint8Array): Uint8Array;
  seal(key: Uint8Array, nonce: Uint8Array, associated: Uint8Array, plain: Uint8Array): Uint8Array;
  /** Throws unless the tag is right. */
  open(key: Uint8Array, nonce: Uint8Array, associated: Uint8Array, sealed: Uint8Array): Uint8Array;
}
