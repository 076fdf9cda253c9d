import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { MAX_MESSAGE_BYTES } from "@compa/local/limits";
import { Refusal } from "@compa/proto/tunnel";
import { Code } from "@connectrpc/connect";
import { expect, onTestFinished, test, vi } from "vitest";
import { BridgeEnd, type BridgeEndEvents, MAX_OPEN_CALLS } from "../src/bridge-end.ts";
import { DeviceEnd } from "../src/device-end.ts";
import { Lane } from "../src/lanes.ts";
import { exchange, newSessions } from "./peers.ts";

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
