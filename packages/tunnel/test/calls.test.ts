import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { create } from "@bufbuild/protobuf";
import { MAX_MESSAGE_BYTES } from "@compa/local/limits";
import { CallSchema, CancelSchema, FailureSchema, Refusal, WelcomeSchema } from "@compa/proto/tunnel";
import { Code } from "@connectrpc/connect";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { mutatedBytes } from "../../../fuzz/mutate.ts";
import { BridgeEnd, type BridgeEndEvents, MAX_OPEN_CALLS } from "../src/bridge-end.ts";
import { DeviceEnd } from "../src/device-end.ts";
import { encodeFrame } from "../src/frame.ts";
import { Lane } from "../src/lanes.ts";
import { encodePacket } from "../src/packet.ts";
import { exchange, newSessions, SEEDED } from "./peers.ts";

function linkedEnds(serve: BridgeEndEvents["serve"]) {
  const sessions = newSessions();
  const quiet = { ready() {}, heard() {}, welcome() {} };
  const ended = vi.fn();
  const device = new DeviceEnd(sessions.device, { ...quiet, ended });
  const bridge = new BridgeEnd(sessions.bridge, { ...quiet, serve, ended() {} });
  onTestFinished(() => {
    device.link.close();
    bridge.link.close();
  });
  return {
    bridge,
    device,
    sessions,
    ended,
    call(path: string, input: Uint8Array = new Uint8Array(0)) {
      const events = { item: vi.fn(), result: vi.fn(), failure: vi.fn(), lost: vi.fn() };
      return { ...events, cancel: device.call(Lane.Bulk, path, input, events) };
    },
    /** There, a turn for the handlers, and back. */
    async carry() {
      exchange(device.link, bridge.link);
      await nextTurn();
      exchange(device.link, bridge.link);
    },
  };
}

async function* untilAborted(signal: AbortSignal): AsyncGenerator<Uint8Array> {
  yield Uint8Array.of(1);
  if (!signal.aborted) await once(signal, "abort");
}

test("a message of 16 MiB goes both ways, and a larger one fails only its own call", async () => {
  const ends = linkedEnds(async ({ path, input }) => (path === "echo" ? input : new Uint8Array(MAX_MESSAGE_BYTES + 1)));
  expect(() => ends.call("echo", new Uint8Array(MAX_MESSAGE_BYTES + 1))).toThrow("16 MiB");
  const tooBig = ends.call("too big");
  const echo = ends.call("echo", new Uint8Array(MAX_MESSAGE_BYTES));
  await ends.carry();
  expect(tooBig.failure.mock.calls[0][0].code).toBe(Code.ResourceExhausted);
  expect(echo.result.mock.calls[0][0].length).toBe(MAX_MESSAGE_BYTES);
});

test("a call past the limit is refused, and cancelling one makes room", async () => {
  const ends = linkedEnds((_call, { signal }) => untilAborted(signal));
  const open = Array.from({ length: MAX_OPEN_CALLS }, () => ends.call("stream"));
  const extra = ends.call("stream");
  open[0].cancel();
  await ends.carry();
  expect(extra.failure.mock.calls[0][0].code).toBe(Code.ResourceExhausted);
  const next = ends.call("stream");
  await ends.carry();
  expect(next.item).toHaveBeenCalledOnce();
});

test("a stream is read no faster than the device takes it", async () => {
  let made = 0;
  const ends = linkedEnds(async function* () {
    for (; made < 10_000; made++) yield new Uint8Array(10_000);
  });
  const stream = ends.call("endless");
  await ends.carry();
  await nextTurn();
  expect(stream.item).toHaveBeenCalled();
  expect(made - stream.item.mock.calls.length).toBeLessThan(6);
});

test("dismissing a device aborts its calls, drops what was queued, and says why", async () => {
  let signal: AbortSignal | undefined;
  const ends = linkedEnds((_call, context) => {
    signal = context.signal;
    return untilAborted(signal);
  });
  const stream = ends.call("stream");
  await ends.carry();
  ends.bridge.link.send(Lane.Feed, Uint8Array.of(0xff));
  ends.bridge.dismiss(Refusal.REMOVED);
  expect(signal?.aborted).toBe(true);
  await ends.carry();
  expect(ends.ended.mock.calls).toEqual([[Refusal.REMOVED]]);
  expect(stream.lost).toHaveBeenCalledOnce();
});

test("mutated frames from a peer that holds the keys never throw, and each call ends exactly once", async () => {
  const bytes = Uint8Array.of(1, 2, 3);
  const packet = fc
    .constantFrom(
      { case: "start", value: create(CallSchema, { path: "echo", input: bytes }) },
      { case: "cancel", value: create(CancelSchema) },
      { case: "item", value: bytes },
      { case: "result", value: bytes },
      { case: "failure", value: create(FailureSchema, { code: Code.NotFound, message: "No" }) },
      { case: "welcome", value: create(WelcomeSchema, { computer: "Desk" }) },
      { case: "goodbye", value: Refusal.REMOVED },
    )
    .map((kind) => encodePacket(1, kind));
  const piece = fc.record({ lane: fc.nat(3), last: fc.boolean(), bytes: fc.oneof(packet, mutatedBytes(packet)) });
  const frame = fc
    .record({ ping: fc.boolean(), credit: fc.constant(0), pieces: fc.array(piece, { maxLength: 3 }) })
    .map(encodeFrame);
  const frames = fc.array(fc.oneof(frame, mutatedBytes(frame)), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(frames, fc.constantFrom("device", "bridge"), async (all, target) => {
    const ends = linkedEnds(({ input }) => input);
    const { result, failure, lost } = ends.call("echo");
    const { sending } = ends.sessions[target === "device" ? "bridge" : "device"];
    for (const plain of all) ends[target].link.receive(sending.seal(plain));
    await ends.carry();
    for (const { link } of [ends.device, ends.bridge]) link.close();
    await ends.carry();
    expect([result, failure, lost].flatMap(({ mock }) => mock.calls)).toHaveLength(1);
    expect(ends.ended).toHaveBeenCalledTimes(1);
  });
  await fc.assert(property, SEEDED);
});
