import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { OpenResponseSchema, SendRequestSchema } from "@compa/proto/tunnel";
import { encodeEnvelope } from "@connectrpc/connect/protocol";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Carrier } from "../src/carrier.ts";
import type { Posting } from "../src/runtime.ts";

function openCarrier() {
  const postings: Posting[] = [];
  const received: number[][] = [];
  const queued: Uint8Array[] = [];
  const ended = vi.fn();
  const post = (posting: Posting) => {
    postings.push(posting);
    return () => {};
  };
  const carrier = new Carrier(post, "http://bridge", Uint8Array.of(1), {
    record: (record) => received.push([...record]),
    take: () => queued.shift(),
    ended,
  });
  return { carrier, postings, received, queued, ended };
}

const down = (record: Uint8Array) =>
  encodeEnvelope(0, toBinary(OpenResponseSchema, create(OpenResponseSchema, { record, linkId: "link" })));

test("records come out the same wherever the network cuts the stream", () => {
  fc.assert(
    fc.property(fc.array(fc.uint8Array()), fc.integer({ min: 1, max: 40 }), (records, size) => {
      const { postings, received } = openCarrier();
      const stream = Buffer.concat(records.map(down));
      for (let at = 0; at < stream.length; at += size) postings[0].chunk(stream.subarray(at, at + size));
      expect(received).toEqual(records.map((record) => [...record]));
    }),
    { seed: 8765 },
  );
});

test("a message that claims to be huge ends the carrier before it is buffered", () => {
  const { postings, ended } = openCarrier();
  postings[0].chunk(Uint8Array.of(0, 0x7f, 0, 0, 0));
  expect(ended).toHaveBeenCalledOnce();
});

test("one Send is in flight, and the next takes all that queued meanwhile", async () => {
  const { carrier, postings, queued } = openCarrier();
  postings[0].chunk(down(Uint8Array.of(0)));
  for (const byte of [1, 2, 3]) {
    queued.push(Uint8Array.of(byte));
    carrier.flush();
    await Promise.resolve();
  }
  expect(postings).toHaveLength(2);
  postings[1].done(true);
  const sends = postings.slice(1).map(({ body }) => fromBinary(SendRequestSchema, body));
  expect(sends.map(({ linkId, records }) => `${linkId} ${records}`)).toEqual(["link 1", "link 2,3"]);
});
