import { randomBytes } from "node:crypto";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { pair } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { AnswerRequestSchema, AnswerResponseSchema } from "@compa/proto/inbox";
import { State } from "@compa/proto/request";
import { Refusal, SendRequestSchema, TunnelService } from "@compa/proto/tunnel";
import { DeviceEnd, greet, Lane, offerIdOf } from "@compa/tunnel";
import { nodePrimitives } from "@compa/tunnel/node";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { expect, onTestFinished, test } from "vitest";
import { makeOffer, openPhone, pairPhone, problems, startProxy } from "./devices-rig.ts";
import { butDetails, startTestBridge } from "./harness.ts";

function greetingOf({ bridgeKey, secretKey }, introduction?, version?) {
  const identity = nodePrimitives.keyPair(Buffer.from(secretKey, "base64url"));
  const device = { primitives: nodePrimitives, identity, randomBytes };
  return greet(device, Buffer.from(bridgeKey, "base64url"), introduction, version);
}

/** Opens a link with the Connect library's own client. The test decides what is sent on it. */
async function openByHand(bridge, greeting: Uint8Array) {
  const tunnel = createClient(TunnelService, createConnectTransport({ httpVersion: "1.1", baseUrl: bridge.url }));
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const stream = tunnel.open({ record: greeting }, { signal: leaving.signal })[Symbol.asyncIterator]();
  const { linkId, record: reply } = (await stream.next()).value;
  return {
    reply,
    send: (records: Uint8Array[]) => tunnel.send({ linkId, records }),
    /** Resolves when the bridge ends the link. */
    async read(onRecord = (_record: Uint8Array) => {}) {
      for (let next = await stream.next(); !next.done; next = await stream.next()) onRecord(next.value.record);
    },
  };
}

async function linkByHand(bridge, pairing, introduction?) {
  const greeted = greetingOf(pairing, introduction);
  const opened = await openByHand(bridge, greeted.record);
  const quiet = { ready() {}, heard() {}, welcome() {}, ended() {} };
  const end = new DeviceEnd(greeted.readReply(opened.reply).session, quiet);
  onTestFinished(() => end.link.close());
  const ended = opened.read((record) => end.link.receive(record));
  ended.catch(() => {});
  return {
    ...opened,
    ended,
    greeting: greeted.record,
    ping() {
      end.link.ping();
      return end.link.take();
    },
    /** The record that starts a call, and the first thing that comes back. */
    call(method: string, input: Uint8Array = new Uint8Array(0), lane = Lane.Command) {
      const reply = new Promise((settle) => {
        end.call(lane, `/codecompa.v1.${method}`, input, {
          item: settle,
          result: settle,
          failure: settle,
          lost: settle,
        });
      });
      return { record: end.link.take(), reply };
    },
  };
}

function allow({ id, digest }): [string, Uint8Array] {
  const input = create(AnswerRequestSchema, { requestId: id, digest, optionId: "allow", key: "key" });
  return ["InboxService/Answer", toBinary(AnswerRequestSchema, input)];
}

async function pairedAndAsked() {
  const bridge = await startTestBridge();
  const pairing = await pair((await makeOffer(bridge)).offer, "Pixel", nodeRuntime);
  return { bridge, pairing, ...(await bridge.ask("rm -rf build")) };
}

test("a recording proxy sees no command, path, name or secret", async () => {
  const bridge = await startTestBridge();
  const proxy = await startProxy(bridge.port);
  const { offer, url } = await makeOffer(bridge, { host: proxy.host });
  const phone = openPhone(await pair(offer, "Private Pixel", nodeRuntime));
  const { request, settled } = await bridge.ask("deploy --token hunter2");
  await phone.shows(request);
  await phone.connection.answer(request, { optionId: "deny", text: "not on a Friday" });
  expect((await settled).answer.text).toBe("not on a Friday");

  const secretKey = Buffer.from(phone.pairing.secretKey, "base64url");
  const keys = [offer.secret, secretKey, nodePrimitives.keyPair(secretKey).publicKey];
  const texts = [
    "hunter2",
    "Friday",
    "Private Pixel",
    "InboxService",
    request.workspace,
    request.id,
    new URL(url).hash,
  ];
  const seen = proxy.recorded();
  expect(seen.includes("TunnelService/Send")).toBe(true);
  for (const hidden of [...keys, ...texts, offerIdOf(nodePrimitives, offer.secret)]) {
    const bytes = Buffer.from(hidden);
    for (const form of [bytes, bytes.toString("hex"), bytes.toString("base64url")])
      expect(seen.includes(form)).toBe(false);
  }
});

test.each([
  ["a replayed", (ping, answer) => [ping, ping, answer]],
  ["an altered", (ping, answer) => [ping, answer.with(20, answer[20] ^ 1), answer]],
  ["a reordered", (ping, answer) => [answer, ping]],
  ["a cut-off", (ping, answer) => [ping, answer.subarray(0, -1), answer]],
])("%s frame ends the link and answers nothing", async (_kind, tamper) => {
  const { bridge, pairing, request } = await pairedAndAsked();
  const link = await linkByHand(bridge, pairing);
  await link.send(tamper(link.ping(), link.call(...allow(request)).record));
  await link.ended;
  await expect(link.send([link.ping()])).rejects.toMatchObject({ code: Code.NotFound });
  expect((await bridge.status(request)).state).toBe(State.PENDING);
  expect(await problems(bridge)).toContain("altered, repeated or lost");
});

test("a whole link that was recorded and is played back answers nothing", async () => {
  const { bridge, pairing, request } = await pairedAndAsked();
  const original = await linkByHand(bridge, pairing);
  const playback = await openByHand(bridge, original.greeting);
  await playback.send([original.call(...allow(request)).record]);
  await playback.read();
  expect((await bridge.status(request)).state).toBe(State.PENDING);
});

test("a frame that is altered on its way to the phone is not shown, and the phone recovers", async () => {
  const bridge = await startTestBridge();
  let alterNext = false;
  const alter = (chunk) => (bytes: Uint8Array) => {
    chunk(alterNext ? bytes.with(20, bytes[20] ^ 1) : bytes);
    alterNext = false;
  };
  const post = (posting) => nodeRuntime.post({ ...posting, chunk: posting.chunk && alter(posting.chunk) });
  const phone = await pairPhone(bridge, { runtime: { ...nodeRuntime, post } });
  alterNext = true;
  const { request } = await bridge.ask("ls");
  expect(butDetails((await phone.shows(request)).inbox.pending)).toEqual(butDetails([request]));
  expect(phone.states().slice(-3)).toEqual(["online", "connecting", "online"]);
});

test("an offer is used up only by proof of its secret, and only while it lasts", async () => {
  const bridge = await startTestBridge();
  const { offer } = await makeOffer(bridge);
  const stranger = { bridgeKey: offer.bridgeKey, secretKey: randomBytes(32).toString("base64url") };
  const introduction = { secret: offer.secret, deviceName: "Stranger" };
  const playback = await openByHand(bridge, greetingOf(stranger, introduction).record);
  await playback.send([randomBytes(40)]);
  await playback.read();
  await pair(offer, "Pixel", nodeRuntime);

  const second = await makeOffer(bridge);
  const slow = await linkByHand(bridge, stranger, { ...introduction, secret: second.offer.secret });
  bridge.advance(120_000);
  await slow.send([slow.ping()]);
  await slow.ended;
  expect((await bridge.owner.devices.listDevices({})).devices).toMatchObject([{ name: "Pixel" }]);
});

test("a pairing whose welcome is lost still completes", async () => {
  const bridge = await startTestBridge();
  let opens = 0;
  const post = (posting) => {
    if (!posting.chunk || opens++ > 0) return nodeRuntime.post(posting);
    let chunks = 0;
    const abort = nodeRuntime.post({ ...posting, chunk: (bytes) => (chunks++ === 0 ? posting.chunk(bytes) : abort()) });
    return abort;
  };
  const pairing = await pair((await makeOffer(bridge)).offer, "Pixel", { ...nodeRuntime, post });
  expect(opens).toBeGreaterThan(1);
  expect((await openPhone(pairing).becomes("online")).device.name).toBe("Pixel");
});

test("an answer goes through with 20 inner streams open", async () => {
  const { bridge, pairing, request, settled } = await pairedAndAsked();
  const link = await linkByHand(bridge, pairing);
  const streams = Array.from({ length: 20 }, () => link.call("InboxService/Watch", undefined, Lane.Feed));
  await link.send(streams.map(({ record }) => record));
  for (const { reply } of streams) expect(await reply).toBeInstanceOf(Uint8Array);
  const answer = link.call(...allow(request));
  await link.send([answer.record]);
  expect(fromBinary(AnswerResponseSchema, await answer.reply).accepted).toBe(true);
  expect((await settled).answer.optionId).toBe("allow");
});

test("a device cannot make the owner's calls, ask, or open a tunnel inside its tunnel", async () => {
  const { bridge, pairing } = await pairedAndAsked();
  const link = await linkByHand(bridge, pairing);
  for (const method of ["DeviceService/CreateOffer", "BridgeService/Stop", "AskService/Ask", "TunnelService/Open"]) {
    const { record, reply } = link.call(method);
    await link.send([record]);
    expect(await reply).toMatchObject({ code: Code.PermissionDenied });
  }
});

test("an answer is one Send, and a card is none", async () => {
  const bridge = await startTestBridge();
  const sends: number[] = [];
  const post = (posting) => {
    if (!posting.chunk) sends.push(fromBinary(SendRequestSchema, posting.body).records.length);
    return nodeRuntime.post(posting);
  };
  const phone = await pairPhone(bridge, { runtime: { ...nodeRuntime, post } });
  sends.length = 0;
  for (let count = 0; count < 20; count++) {
    const { request } = await bridge.ask(`echo ${"x".repeat(5000)}`);
    await phone.shows(request);
    await phone.connection.answer(request, { optionId: "allow" });
  }
  expect(sends).toEqual(Array(20).fill(1));
});

test("an answer and the feed overtake a large reply that was asked for first", async () => {
  const bridge = await startTestBridge();
  const phone = await pairPhone(bridge);
  const big = await bridge.ask(`echo ${"x".repeat(1_000_000)}`);
  const small = await bridge.ask("ls");
  await phone.shows(small.request);
  const order: string[] = [];
  await Promise.all([
    phone.connection.getRequest(big.request.id).then(() => order.push("large reply")),
    phone.connection.getRequest(small.request.id),
    phone.connection.answer(small.request, { optionId: "allow" }).then(() => order.push("answer")),
    phone.until(({ inbox }) => inbox.settled.length > 0).then(() => order.push("feed")),
  ]);
  expect(order.at(-1)).toBe("large reply");
});

test("S17: the bridge's key vouches for telling an app that it is too old, or too new", async () => {
  const { bridge, pairing } = await pairedAndAsked();
  for (const [version, refusal] of [
    [0, Refusal.APP_OUTDATED],
    [2, Refusal.BRIDGE_OUTDATED],
  ]) {
    const greeted = greetingOf(pairing, undefined, version);
    const { reply } = await openByHand(bridge, greeted.record);
    expect(greeted.readReply(reply)).toEqual({ kind: "refused", refusal, proven: true });
  }
  expect(await problems(bridge)).toContain("its app is too old");
});

test("half-open links from one address are bounded, and the real device is not disturbed", async () => {
  const bridge = await startTestBridge();
  const phone = await pairPhone(bridge);
  const { offer } = await makeOffer(bridge);
  const opened = [];
  for (let count = 0; count < 9; count++) {
    const stranger = { bridgeKey: offer.bridgeKey, secretKey: randomBytes(32).toString("base64url") };
    opened.push(await openByHand(bridge, greetingOf(stranger, { secret: offer.secret, deviceName: "" }).record));
  }
  await expect(opened[0].send([])).rejects.toMatchObject({ code: Code.NotFound });
  await expect(opened[1].send([])).resolves.toBeDefined();
  await phone.connection.setAway(true);
  expect(phone.states().filter((kind) => kind === "online")).toHaveLength(1);
});
