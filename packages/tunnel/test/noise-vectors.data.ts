import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { noblePrimitives } from "../src/noble-primitives.ts";
import { nodePrimitives } from "../src/node-primitives.ts";
import { initiate, respond } from "../src/noise.ts";

const { vectors } = JSON.parse(
  readFileSync(new URL("../../../../shared/data/noise-vectors.json", import.meta.url), "utf8"),
);

const bytes = (hex: string): Uint8Array => Buffer.from(hex, "hex");
const hex = (data: Uint8Array): string => Buffer.from(data).toString("hex");

describe.each([
  ["noble", noblePrimitives],
  ["node:crypto", nodePrimitives],
])("with %s", (_name, primitives) => {
  test.each(["IK", "IKpsk2"])("%s gives the published bytes in both roles", (pattern) => {
    const vector = vectors.find((each) => each.protocol_name === `Noise_${pattern}_25519_ChaChaPoly_SHA256`);
    const party = (side: string) => ({
      primitives,
      prologue: bytes(vector[`${side}_prologue`]),
      identity: primitives.keyPair(bytes(vector[`${side}_static`])),
    });
    const outgoing = (side: string, payload: string) => ({
      ephemeral: primitives.keyPair(bytes(vector[`${side}_ephemeral`])),
      payload: bytes(payload),
      psk: vector[`${side}_psks`]?.map(bytes)[0],
    });
    const [first, second, ...transport] = vector.messages;

    const initiation = initiate(party("init"), bytes(vector.init_remote_static), outgoing("init", first.payload));
    expect(hex(initiation.message)).toBe(first.ciphertext);
    const reception = respond(party("resp"), pattern === "IKpsk2", bytes(first.ciphertext));
    expect(hex(reception.payload)).toBe(first.payload);
    const responder = reception.reply(outgoing("resp", second.payload));
    expect(hex(responder.message)).toBe(second.ciphertext);
    const initiator = initiation.finish(bytes(second.ciphertext));
    expect(hex(initiator.payload)).toBe(second.payload);
    expect(hex(initiator.session.handshakeHash)).toBe(vector.handshake_hash);
    expect(hex(responder.session.handshakeHash)).toBe(vector.handshake_hash);

    expect(transport).not.toHaveLength(0);
    for (const [index, { payload, ciphertext }] of transport.entries()) {
      const [from, to] = index % 2 === 0 ? [initiator, responder] : [responder, initiator];
      expect(hex(from.session.sending.seal(bytes(payload)))).toBe(ciphertext);
      expect(hex(to.session.receiving.open(bytes(ciphertext)))).toBe(payload);
    }
  });
});
