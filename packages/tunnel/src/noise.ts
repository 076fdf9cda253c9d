// The IK and IKpsk2 patterns of the Noise Protocol Framework, revision 34:
//   <- s
//   ...
//   -> e, es, s, ss
//   <- e, ee, se[, psk]
import { asciiBytes, concatBytes, NO_BYTES } from "./bytes.ts";
import { KEY_BYTES, type KeyPair, type Primitives, TAG_BYTES } from "./primitives.ts";

/** One direction's key. The nonce is counted and never sent, so only the very next message opens. */
class Cipher {
  readonly #primitives: Primitives;
  readonly #key: Uint8Array;
  readonly #nonce = new Uint8Array(12);
  readonly #nonceView = new DataView(this.#nonce.buffer);
  #count = 0;

  constructor(primitives: Primitives, key: Uint8Array) {
    this.#primitives = primitives;
    this.#key = key;
  }

  seal(plain: Uint8Array, associated: Uint8Array = NO_BYTES): Uint8Array {
    return this.#primitives.seal(this.#key, this.#nextNonce(), associated, plain);
  }

  open(sealed: Uint8Array, associated: Uint8Array = NO_BYTES): Uint8Array {
    return this.#primitives.open(this.#key, this.#nextNonce(), associated, sealed);
  }

  #nextNonce(): Uint8Array {
    this.#nonceView.setUint32(4, this.#count % 2 ** 32, true);
    this.#nonceView.setUint32(8, Math.floor(this.#count / 2 ** 32), true);
    this.#count++;
    return this.#nonce;
  }
}

export interface Session {
  sending: Cipher;
  receiving: Cipher;
  handshakeHash: Uint8Array;
}

/** What the Noise specification calls the SymmetricState. */
class Transcript {
  readonly #primitives: Primitives;
  readonly #usesPsk: boolean;
  #chainingKey: Uint8Array;
  #hash: Uint8Array;
  #key = NO_BYTES;

  constructor({ primitives, prologue }: Party, usesPsk: boolean, responderKey: Uint8Array) {
    this.#primitives = primitives;
    this.#usesPsk = usesPsk;
    const name = asciiBytes(`Noise_IK${usesPsk ? "psk2" : ""}_25519_ChaChaPoly_SHA256`);
    // The name without "psk2" is exactly as long as a hash, so it needs no padding.
    this.#hash = name.length > KEY_BYTES ? primitives.hash(name) : name;
    this.#chainingKey = this.#hash;
    this.#mixHash(prologue);
    this.#mixHash(responderKey);
  }

  mixEphemeral(publicKey: Uint8Array): void {
    this.#mixHash(publicKey);
    if (this.#usesPsk) this.mixKey(publicKey);
  }

  mixKey(material: Uint8Array): void {
    const next = this.#derive(material);
    this.#chainingKey = next();
    this.#key = next();
  }

  mixPsk(psk: Uint8Array): void {
    const next = this.#derive(psk);
    this.#chainingKey = next();
    this.#mixHash(next());
    this.#key = next();
  }

  // In these patterns a new key is mixed in before everything that is sealed, so each starts at nonce zero.
  seal(plain: Uint8Array): Uint8Array {
    const sealed = new Cipher(this.#primitives, this.#key).seal(plain, this.#hash);
    this.#mixHash(sealed);
    return sealed;
  }

  open(sealed: Uint8Array): Uint8Array {
    const plain = new Cipher(this.#primitives, this.#key).open(sealed, this.#hash);
    this.#mixHash(sealed);
    return plain;
  }

  split(role: "initiator" | "responder"): Session {
    const next = this.#derive(NO_BYTES);
    const first = new Cipher(this.#primitives, next());
    const second = new Cipher(this.#primitives, next());
    const [sending, receiving] = role === "initiator" ? [first, second] : [second, first];
    return { sending, receiving, handshakeHash: this.#hash };
  }

  #mixHash(data: Uint8Array): void {
    this.#hash = this.#primitives.hash(concatBytes([this.#hash, data]));
  }

  /** HKDF: each call of the result gives the next output. */
  #derive(material: Uint8Array): () => Uint8Array {
    const key = this.#primitives.hmac(this.#chainingKey, material);
    let output = NO_BYTES;
    let index = 0;
    return () => {
      output = this.#primitives.hmac(key, concatBytes([output, Uint8Array.of(++index)]));
      return output;
    };
  }
}

interface Party {
  primitives: Primitives;
  prologue: Uint8Array;
  identity: KeyPair;
}

interface Outgoing {
  ephemeral: KeyPair;
  payload: Uint8Array;
  psk?: Uint8Array;
}

interface Initiation {
  message: Uint8Array;
  /** Call once. Throws unless the reply comes from the holder of the responder's key, and of the PSK. */
  finish(reply: Uint8Array): { payload: Uint8Array; session: Session };
}

export function initiate(party: Party, responderKey: Uint8Array, { ephemeral, payload, psk }: Outgoing): Initiation {
  const transcript = new Transcript(party, psk !== undefined, responderKey);
  transcript.mixEphemeral(ephemeral.publicKey);
  transcript.mixKey(ephemeral.agree(responderKey));
  const sealedIdentity = transcript.seal(party.identity.publicKey);
  transcript.mixKey(party.identity.agree(responderKey));
  return {
    message: concatBytes([ephemeral.publicKey, sealedIdentity, transcript.seal(payload)]),
    finish(reply) {
      const remoteEphemeral = reply.subarray(0, KEY_BYTES);
      transcript.mixEphemeral(remoteEphemeral);
      transcript.mixKey(ephemeral.agree(remoteEphemeral));
      transcript.mixKey(party.identity.agree(remoteEphemeral));
      if (psk) transcript.mixPsk(psk);
      return { payload: transcript.open(reply.subarray(KEY_BYTES)), session: transcript.split("initiator") };
    },
  };
}

interface Reception {
  initiatorKey: Uint8Array;
  payload: Uint8Array;
  /** Call once. */
  reply(outgoing: Outgoing): { message: Uint8Array; session: Session };
}

/** Throws unless the message was made for this party's key. */
export function respond(party: Party, usesPsk: boolean, message: Uint8Array): Reception {
  const transcript = new Transcript(party, usesPsk, party.identity.publicKey);
  const payloadOffset = 2 * KEY_BYTES + TAG_BYTES;
  const remoteEphemeral = message.subarray(0, KEY_BYTES);
  transcript.mixEphemeral(remoteEphemeral);
  transcript.mixKey(party.identity.agree(remoteEphemeral));
  const initiatorKey = transcript.open(message.subarray(KEY_BYTES, payloadOffset));
  transcript.mixKey(party.identity.agree(initiatorKey));
  return {
    initiatorKey,
    payload: transcript.open(message.subarray(payloadOffset)),
    reply({ ephemeral, payload, psk }) {
      transcript.mixEphemeral(ephemeral.publicKey);
      transcript.mixKey(ephemeral.agree(remoteEphemeral));
      transcript.mixKey(ephemeral.agree(initiatorKey));
      if (psk) transcript.mixPsk(psk);
      const sealed = transcript.seal(payload);
      return { message: concatBytes([ephemeral.publicKey, sealed]), session: transcript.split("responder") };
    },
  };
}
