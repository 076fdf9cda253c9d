import { randomBytes } from "node:crypto";
import { runs } from "../../../fuzz/runs.ts";
import { greet, type Peer, readGreeting } from "../src/handshake.ts";
import type { Link } from "../src/link.ts";
import { nodePrimitives } from "../src/node-primitives.ts";
import type { Session } from "../src/noise.ts";
import type { Primitives } from "../src/primitives.ts";

export const SEEDED = runs(8765, 100);

export function newPeer(primitives: Primitives = nodePrimitives): Peer {
  return { primitives, identity: primitives.keyPair(randomBytes(32)), randomBytes };
}

const device = newPeer();
const bridge = newPeer();

export function newSessions(): { device: Session; bridge: Session } {
  const greeted = greet(device, bridge.identity.publicKey);
  const admitted = readGreeting(bridge, greeted.record)?.admit();
  const admission = admitted && greeted.readReply(admitted.record);
  if (!admitted || admission?.kind !== "admitted") throw new Error("The handshake failed.");
  return { device: admission.session, bridge: admitted.session };
}

export function takeAll(link: Link): Uint8Array[] {
  const records: Uint8Array[] = [];
  for (let record = link.take(); record; record = link.take()) records.push(record);
  return records;
}

/** Carries records both ways until neither end has any. */
export function exchange(one: Link, other: Link): void {
  for (let moved = 1; moved > 0; ) {
    const there = takeAll(one);
    for (const record of there) other.receive(record);
    const back = takeAll(other);
    for (const record of back) one.receive(record);
    moved = there.length + back.length;
  }
}
