import { randomBytes } from "node:crypto";
import { Refusal } from "@compa/proto/tunnel";
import fc from "fast-check";
import { expect, test } from "vitest";
import { greet, PROTOCOL_VERSION, readGreeting, refuseInTheClear } from "../src/handshake.ts";
import { noblePrimitives } from "../src/noble-primitives.ts";
import { nodePrimitives } from "../src/node-primitives.ts";
import { newPeer, SEEDED } from "./peers.ts";

const device = newPeer();
const bridge = newPeer();
const bridgeKey = bridge.identity.publicKey;

test("a device on plain JavaScript pairs with a bridge on node:crypto", () => {
  const phone = newPeer(noblePrimitives);
  const secret = randomBytes(16);
  const greeted = greet(phone, bridgeKey, { secret, deviceName: "Pixel" });
  const knock = readGreeting(bridge, greeted.record);
  expect(knock).toMatchObject({ pairing: true, outdated: undefined, hello: { deviceName: "Pixel" } });
  expect([...knock.deviceKey]).toEqual([...phone.identity.publicKey]);
  const { record, session } = knock.admit(secret);
  const sealed = greeted.readReply(record).session.sending.seal(Uint8Array.of(1, 2, 3));
  expect([...session.receiving.open(sealed)]).toEqual([1, 2, 3]);
});

test("a pairing fails unless both sides hold the same secret", () => {
  const greeted = greet(device, bridgeKey, { secret: randomBytes(16), deviceName: "Pixel" });
  const { record } = readGreeting(bridge, greeted.record).admit(randomBytes(16));
  expect(() => greeted.readReply(record)).toThrow();
});

test("only the bridge that a greeting was made for can read it", () => {
  expect(readGreeting(newPeer(), greet(device, bridgeKey).record)).toBeUndefined();
});

test("a refusal is proven only when the bridge's key made it for this very greeting", () => {
  const greeted = greet(device, bridgeKey);
  const refusal = readGreeting(bridge, greeted.record).refuse(Refusal.REMOVED);
  expect(greeted.readReply(refusal)).toEqual({ kind: "refused", refusal: Refusal.REMOVED, proven: true });
  expect(greet(device, bridgeKey).readReply(refuseInTheClear(Refusal.REMOVED))).toMatchObject({ proven: false });
  expect(() => greet(device, bridgeKey).readReply(refusal)).toThrow();
});

test("S17: the bridge sees which side is too old", () => {
  const outdated = (version: number) =>
    readGreeting(bridge, greet(device, bridgeKey, undefined, version).record).outdated;
  expect(outdated(PROTOCOL_VERSION - 1)).toBe(Refusal.APP_OUTDATED);
  expect(outdated(PROTOCOL_VERSION + 1)).toBe(Refusal.BRIDGE_OUTDATED);
});

test("a greeting with any bit of its Noise message changed, or cut anywhere, is not read", () => {
  const { record } = greet(device, bridgeKey);
  fc.assert(
    fc.property(fc.integer({ min: 2, max: record.length - 1 }), fc.nat(7), (index, bit) => {
      expect(readGreeting(bridge, record.with(index, record[index] ^ (1 << bit)))).toBeUndefined();
      expect(readGreeting(bridge, record.subarray(0, index))).toBeUndefined();
    }),
    SEEDED,
  );
});

test.each([
  ["noble", noblePrimitives],
  ["node:crypto", nodePrimitives],
])("%s refuses a key of low order and a record shorter than a tag", (_name, primitives) => {
  expect(() => newPeer(primitives).identity.agree(new Uint8Array(32))).toThrow();
  const [key, nonce, none] = [randomBytes(32), new Uint8Array(12), new Uint8Array(0)];
  const tag = primitives.seal(key, nonce, none, none);
  expect(() => primitives.open(key, nonce, none, tag.subarray(0, 12))).toThrow();
});
