import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { base64Encode } from "@bufbuild/protobuf/wire";
import {
  GreetingReplySchema,
  GreetingSchema,
  type Hello,
  HelloSchema,
  Refusal,
  VerdictSchema,
} from "@compa/proto/tunnel";
import { asciiBytes } from "./bytes.ts";
import { initiate, respond, type Session } from "./noise.ts";
import { KEY_BYTES, type KeyPair, type Primitives } from "./primitives.ts";

/** Goes up when an app and a bridge of different releases could no longer understand each other. */
export const PROTOCOL_VERSION = 1;

const PROLOGUE = asciiBytes("code-compa tunnel");
const MAX_GREETING_BYTES = 4096;

/** One end of a tunnel: its lasting key, and the means to make passing ones. */
export interface Peer {
  primitives: Primitives;
  identity: KeyPair;
  randomBytes(length: number): Uint8Array;
}

/** Names an offer without giving its secret away. */
export function offerIdOf(primitives: Primitives, secret: Uint8Array): string {
  return base64Encode(primitives.hmac(secret, asciiBytes("offer id")).subarray(0, 12), "url");
}

function pskOf(primitives: Primitives, secret: Uint8Array | undefined): Uint8Array | undefined {
  return secret && primitives.hmac(secret, asciiBytes("offer psk"));
}

function newEphemeral(peer: Peer): KeyPair {
  return peer.primitives.keyPair(peer.randomBytes(KEY_BYTES));
}

/** What a device adds to its greeting in order to pair. */
export interface Introduction {
  secret: Uint8Array;
  deviceName: string;
  pageOrigin?: string;
}

export type Admission =
  | { kind: "admitted"; session: Session }
  /** `proven`: the bridge's key vouches for the refusal. */
  | { kind: "refused"; refusal: Refusal; proven: boolean };

interface Greeted {
  record: Uint8Array;
  /** Call once. Throws if the reply is damaged or is not the bridge's. */
  readReply(record: Uint8Array): Admission;
}

/** The device's half of the handshake. */
export function greet(
  device: Peer,
  bridgeKey: Uint8Array,
  introduction?: Introduction,
  protocolVersion: number = PROTOCOL_VERSION,
): Greeted {
  const hello = create(HelloSchema, {
    protocolVersion,
    offerId: introduction && offerIdOf(device.primitives, introduction.secret),
    deviceName: introduction?.deviceName,
    pageOrigin: introduction?.pageOrigin,
  });
  const { message, finish } = initiate({ ...device, prologue: PROLOGUE }, bridgeKey, {
    ephemeral: newEphemeral(device),
    payload: toBinary(HelloSchema, hello),
    psk: pskOf(device.primitives, introduction?.secret),
  });
  return {
    record: toBinary(GreetingSchema, create(GreetingSchema, { noise: message, pairing: introduction !== undefined })),
    readReply(record) {
      const reply = fromBinary(GreetingReplySchema, record);
      if (reply.refusal) return { kind: "refused", refusal: reply.refusal, proven: false };
      const { payload, session } = finish(reply.noise);
      const { refusal } = fromBinary(VerdictSchema, payload);
      return refusal ? { kind: "refused", refusal, proven: true } : { kind: "admitted", session };
    },
  };
}

/** A greeting that was made for this bridge, perhaps long ago: anyone can replay one. Reply to it once. */
export interface Knock {
  deviceKey: Uint8Array;
  pairing: boolean;
  hello: Hello;
  /** Set if one side is too old for the other. */
  outdated: Refusal | undefined;
  /** With the offer's secret, if this is a pairing. */
  admit(secret?: Uint8Array): { record: Uint8Array; session: Session };
  refuse(refusal: Refusal): Uint8Array;
}

/** A reply that costs no cryptography, and proves nothing. */
export function refuseInTheClear(refusal: Refusal): Uint8Array {
  return toBinary(GreetingReplySchema, create(GreetingReplySchema, { refusal }));
}

function compareVersions({ protocolVersion }: Hello): Refusal | undefined {
  if (protocolVersion === PROTOCOL_VERSION) return undefined;
  return protocolVersion < PROTOCOL_VERSION ? Refusal.APP_OUTDATED : Refusal.BRIDGE_OUTDATED;
}

/** The bridge's half of the handshake. Undefined if the record is damaged or is for another bridge. */
export function readGreeting(bridge: Peer, record: Uint8Array): Knock | undefined {
  if (record.length > MAX_GREETING_BYTES) return undefined;
  try {
    const { noise, pairing } = fromBinary(GreetingSchema, record);
    const reception = respond({ ...bridge, prologue: PROLOGUE }, pairing, noise);
    const hello = fromBinary(HelloSchema, reception.payload);
    const reply = (refusal: Refusal, secret?: Uint8Array): { record: Uint8Array; session: Session } => {
      const { message, session } = reception.reply({
        ephemeral: newEphemeral(bridge),
        payload: toBinary(VerdictSchema, create(VerdictSchema, { refusal })),
        psk: pskOf(bridge.primitives, secret),
      });
      return { record: toBinary(GreetingReplySchema, create(GreetingReplySchema, { noise: message })), session };
    };
    return {
      deviceKey: reception.initiatorKey,
      pairing,
      hello,
      outdated: compareVersions(hello),
      admit: (secret) => reply(Refusal.UNSPECIFIED, secret),
      // A reply to a pairing is sealed with the offer's secret, which the bridge may no longer have.
      refuse: (refusal) => (pairing ? refuseInTheClear(refusal) : reply(refusal).record),
    };
  } catch {
    return undefined;
  }
}
