import { randomBytes } from "node:crypto";
import { MAX_MESSAGE_BYTES } from "@compa/local/limits";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { decodeFrame, encodeFrame, MAX_RECORD_BYTES } from "../src/frame.ts";
import { Lane } from "../src/lanes.ts";
import { Link } from "../src/link.ts";
import type { Session } from "../src/noise.ts";
import { exchange, newSessions, SEEDED, takeAll } from "./peers.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watchedLink(session: Session) {
  const packets: { lane: Lane; bytes: Buffer }[] = [];
  const endings: string[] = [];
  const link = new Link(session, {
    ready() {},
    heard() {},
    packet: (lane, bytes) => packets.push({ lane, bytes: Buffer.from(bytes) }),
    ended: (ending) => endings.push(ending),
  });
  return { link, packets, endings, session };
}

function linkedPair() {
  const { device, bridge } = newSessions();
  return [watchedLink(device), watchedLink(bridge)] as const;
}

test("a frame decodes to what was encoded", () => {
  const piece = fc.record({ lane: fc.nat(3), last: fc.boolean(), bytes: fc.uint8Array() });
  const frames = fc.record({ ping: fc.boolean(), credit: fc.nat(), pieces: fc.array(piece) });
  fc.assert(
    fc.property(frames, (frame) => void expect(decodeFrame(encodeFrame(frame))).toEqual(frame)),
    SEEDED,
  );
});

test("packets of any size arrive whole and in their lane's order, in records of at most 32 kB", () => {
  const size = fc.oneof(fc.nat(50), fc.integer({ min: 31_500, max: 32_800 }), fc.nat(300_000));
  const steps = fc.array(fc.record({ lane: fc.nat(3), size, carry: fc.nat(3) }), { maxLength: 12 });
  fc.assert(
    fc.property(steps, (sends) => {
      const [from, to] = linkedPair();
      const sent = sends.map(({ lane, size, carry }) => {
        const bytes = randomBytes(size);
        from.link.send(lane, bytes);
        for (let count = 0; count < carry; count++) {
          const record = from.link.take();
          expect(record?.length ?? 0).toBeLessThanOrEqual(MAX_RECORD_BYTES);
          if (record) to.link.receive(record);
        }
        return { lane, bytes };
      });
      exchange(from.link, to.link);
      const byLane = (packets: typeof sent) => packets.toSorted((a, b) => a.lane - b.lane);
      const arrived = byLane(to.packets);
      expect(arrived).toHaveLength(sent.length);
      expect(byLane(sent).every(({ bytes }, index) => bytes.equals(arrived[index].bytes))).toBe(true);
    }),
    SEEDED,
  );
});

test("a record that is altered, cut, repeated, skipped or swapped ends the link, and nothing after it counts", () => {
  const faults: Record<string, (rest: Uint8Array[], before: Uint8Array, at: number) => Uint8Array[]> = {
    altered: ([next, ...rest], _, at) => [next.with(at % next.length, next[at % next.length] ^ 1), next, ...rest],
    cut: ([next, ...rest], _, at) => [next.subarray(0, at % next.length), next, ...rest],
    repeated: (rest, before) => [before, ...rest],
    skipped: (rest) => rest.slice(1),
    swapped: ([next, after, ...rest]) => [after, next, ...rest],
  };
  fc.assert(
    fc.property(
      fc.constantFrom(...Object.keys(faults)),
      fc.integer({ min: 1, max: 4 }),
      fc.nat(),
      (fault, good, at) => {
        const [from, to] = linkedPair();
        const records = [0, 1, 2, 3, 4, 5].flatMap((index) => {
          from.link.send(Lane.Command, Uint8Array.of(index));
          return takeAll(from.link);
        });
        const tampered = faults[fault](records.slice(good), records[good - 1], at);
        for (const record of [...records.slice(0, good), ...tampered]) to.link.receive(record);
        expect(to.endings).toEqual(["broken"]);
        expect(to.packets).toHaveLength(good);
      },
    ),
    SEEDED,
  );
});

test("a record that is sent back to its maker ends the link", () => {
  const [from] = linkedPair();
  from.link.ping();
  from.link.receive(from.link.take());
  expect(from.endings).toEqual(["broken"]);
});

test("nonsense from a peer that holds the keys never throws", () => {
  fc.assert(
    fc.property(fc.uint8Array({ max: 4, maxLength: 24 }), (plain) => {
      const [from, to] = linkedPair();
      expect(() => to.link.receive(from.session.sending.seal(plain))).not.toThrow();
    }),
    SEEDED,
  );
});

test("a packet over the limit ends the link before it is whole", () => {
  const [from, to] = linkedPair();
  from.link.send(Lane.Bulk, new Uint8Array(MAX_MESSAGE_BYTES + 100_000));
  exchange(from.link, to.link);
  expect(to.endings).toEqual(["broken"]);
  expect(to.packets).toEqual([]);
});

test("history stops at its window, and a card and an answer still go at once", () => {
  const [from, to] = linkedPair();
  from.link.send(Lane.Bulk, new Uint8Array(5_000_000));
  const ahead = takeAll(from.link);
  expect(ahead.length * MAX_RECORD_BYTES).toBeLessThanOrEqual(160 * 1024);
  from.link.send(Lane.Feed, Buffer.from("card"));
  from.link.send(Lane.Command, Buffer.from("answer"));
  for (const record of [...ahead, from.link.take()]) to.link.receive(record);
  expect(to.packets.map(({ bytes }) => String(bytes))).toEqual(["answer", "card"]);
  exchange(from.link, to.link);
  expect(to.packets[2].bytes).toHaveLength(5_000_000);
});

test("small packets earn no frame in return", () => {
  const [from, to] = linkedPair();
  for (let count = 0; count < 100; count++) from.link.send(Lane.Feed, new Uint8Array(500));
  const records = takeAll(from.link);
  expect(records).toHaveLength(2);
  for (const record of records) to.link.receive(record);
  expect(to.link.take()).toBeUndefined();
});

test("heartbeats keep a quiet link up, and both ends notice when they stop", () => {
  const ends = linkedPair();
  for (let second = 0; second < 120; second++) {
    vi.advanceTimersByTime(1000);
    exchange(ends[0].link, ends[1].link);
  }
  expect(ends.flatMap(({ endings }) => endings)).toEqual([]);
  vi.advanceTimersByTime(22_500);
  expect(ends.flatMap(({ endings }) => endings)).toEqual(["silent", "silent"]);
  expect(vi.getTimerCount()).toBe(0);
});

test("a frame that waited while the machine slept is not read", () => {
  const [from, to] = linkedPair();
  from.link.send(Lane.Command, Buffer.from("allow"));
  const record = from.link.take();
  vi.setSystemTime(Date.now() + 600_000);
  to.link.receive(record);
  expect(to).toMatchObject({ packets: [], endings: ["silent"] });
});
