import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { CLOSE, WINDOW_BYTES, weigh } from "@compa/serve/relay-socket";
import { MAX_RECORD_BYTES } from "@compa/tunnel";
import { Code } from "@connectrpc/connect";
import { expect, onTestFinished, test } from "vitest";
import { httpVerifier } from "../../relay/src/http-verifier.ts";
import { newKey, playBridge, startTestRelay } from "./relay-rig.ts";

const FULL = Buffer.alloc(MAX_RECORD_BYTES, 1);
const records = (...list: Uint8Array[]) => ({ case: "records", value: { records: list } });

/** Opens a link to a played bridge, which replies. */
async function openLink(relay, bridge) {
  const down = relay
    .tunnel(bridge.address)
    .open({ record: Buffer.from("hello") })
    [Symbol.asyncIterator]();
  const first = down.next();
  let opening = await bridge.next();
  while (opening.kind.case !== "open") opening = await bridge.next();
  bridge.frame(opening.link, records(Buffer.from("welcome")));
  const { linkId } = (await first).value;
  return { down, linkId, send: (...list) => relay.tunnel(bridge.address).send({ linkId, records: list }) };
}

test("nobody takes an address without its key, nor with a proof from another connection or relay", async () => {
  const relay = await startTestRelay();
  const owner = await playBridge(relay);
  expect(owner.outcome).toBe("admitted");
  const { key, mac } = owner;
  for (const claim of [{ bridgeKey: key.publicKey }, { key, mac }, { key, hostname: "127.0.0.\u0131" }]) {
    expect((await playBridge(relay, claim)).outcome).toBe(CLOSE.proofRefused);
  }
  // What another relay could do with the proof that the bridge made for it.
  const passedOn = await playBridge(relay, { key, hostname: "other.example" });
  expect([passedOn.address === owner.address, await relay.metric("bridges")]).toEqual([false, 2]);
  const { down, linkId } = await openLink(relay, owner);
  const other = await playBridge(relay);
  other.frame(linkId, records(Buffer.from("forged")));
  await expect(relay.tunnel(other.address).send({ linkId })).rejects.toMatchObject({ code: Code.NotFound });
  owner.frame(linkId, records(Buffer.from("true")));
  expect(Buffer.from((await down.next()).value.record).toString()).toBe("true");

  expect((await playBridge(relay, { key })).outcome).toBe("admitted");
  expect(await owner.closed).toBe(CLOSE.replaced);
  expect((await down.next()).done).toBe(true);
});

test("an absent bridge is NOT_FOUND, and one that comes a moment late is waited for", async () => {
  const relay = await startTestRelay();
  const absent = relay.tunnel("A".repeat(24)).open({})[Symbol.asyncIterator]().next();
  const notFound = expect(absent).rejects.toMatchObject({ code: Code.NotFound });
  const gone = await playBridge(relay);
  gone.socket.close();
  await gone.closed;
  await relay.openUnread(gone.address);
  expect((await (await playBridge(relay, { key: gone.key })).next()).kind.case).toBe("open");
  await notFound;
});

test("a device that does not read holds back its own link and no other, until it reads again", async () => {
  const relay = await startTestRelay({ limits: { kilobytesPerSecond: 1e6 } });
  const bridge = await playBridge(relay);
  const quick = await openLink(relay, bridge);
  const response = await relay.openUnread(bridge.address);
  const { link } = await bridge.next();
  let unread = 0;
  let sent = 0;
  /** Fills the window, and passes a record each way on the other link. Says whether credit came meanwhile. */
  const round = async (): Promise<boolean> => {
    for (; unread < WINDOW_BYTES; unread += weigh([FULL]), sent += FULL.length) bridge.frame(link, records(FULL));
    bridge.frame(quick.linkId, records(Buffer.from("down")));
    await quick.down.next();
    await quick.send(Buffer.from("up"));
    for (let { kind } = await bridge.next(); kind.case === "credit"; { kind } = await bridge.next())
      unread -= kind.value;
    return unread < WINDOW_BYTES;
  };
  // The system's own buffers take the first few megabytes.
  while ((await round()) || (await round())) expect(sent).toBeLessThan(64e6);
  response.resume();
  expect((await bridge.next()).kind.case).toBe("credit");

  response.pause();
  for (let count = 0; count < 1000; count++) bridge.frame(link, records(FULL));
  expect(await bridge.closed).toBe(CLOSE.broken);
});

test("a bridge that does not read holds back the devices that send to it, and no others", async () => {
  const relay = await startTestRelay({ limits: { kilobytesPerSecond: 1e6 } });
  const [slow, quick] = [await playBridge(relay), await playBridge(relay)];
  const [toSlow, toQuick] = [await openLink(relay, slow), await openLink(relay, quick)];
  slow.socket.pause();
  const eight = Array.from({ length: 8 }, () => FULL);
  const held = [];
  // A second Send is refused only while the first is still held.
  for (let refused = false; !refused; expect(held.length).toBeLessThan(250)) {
    const sending = toSlow.send(...eight).catch((error) => (refused = error.code === Code.ResourceExhausted));
    held.push(sending);
    await Promise.race([sending, toQuick.send(FULL).then(() => toQuick.send(FULL))]);
  }
  await expect(toQuick.send(...eight, FULL)).rejects.toMatchObject({ code: Code.ResourceExhausted });
  slow.socket.resume();
  await Promise.all(held);
  await toSlow.send(FULL);
});

test("a bridge's traffic is slowed to its share", async () => {
  const relay = await startTestRelay({ limits: { kilobytesPerSecond: 200 } });
  const link = await openLink(relay, await playBridge(relay));
  const startedAt = performance.now();
  await link.send(...Array.from({ length: 8 }, () => FULL));
  expect(performance.now() - startedAt).toBeGreaterThan(300);
});

test("quotas refuse one bridge or link too many, but not a bridge that comes back", async () => {
  const relay = await startTestRelay({ limits: { bridgesPerToken: 1, maxBridges: 2, maxLinks: 1 } });
  const key = newKey();
  const outcome = async (options) => (await playBridge(relay, options)).outcome;
  expect([await outcome({ key }), await outcome({ key }), await outcome()]).toEqual([
    "admitted",
    "admitted",
    CLOSE.overQuota,
  ]);
  const second = await playBridge(relay, { token: relay.tokens.issue("made after the start") });
  expect(await outcome({ token: relay.tokens.issue("") })).toBe(CLOSE.overQuota);
  await openLink(relay, second);
  expect(await text(await relay.openUnread(second.address))).toContain("resource_exhausted");

  const metrics = await relay.metrics();
  expect(metrics).toMatch(/_bridges 2\n.*_links 1\n.*{reason="quota"} 3\n/s);
  for (const secret of [second.address, relay.token, "127.0.0.1"]) expect(metrics).not.toContain(secret);
});

test("rate limits count by client, and believe only what the operator's proxies add", async () => {
  const statuses = async (options, forwarded: string[]) => {
    const relay = await startTestRelay({ limits: { opensPerMinute: 1 }, ...options });
    const send = `${relay.url}/b/${"A".repeat(24)}/codecompa.v1.TunnelService/Send`;
    const all = [];
    for (const entries of forwarded) {
      const headers = { "content-type": "application/proto", "x-forwarded-for": entries };
      all.push((await fetch(send, { method: "POST", headers })).status);
    }
    return all;
  };
  expect(await statuses({}, ["192.0.2.1", "192.0.2.2"])).toEqual([404, 429]);
  const entries = ["192.0.2.1", "192.0.2.9, 192.0.2.1:77", "192.0.2.2", "2001:db8::1", "[2001:db8:0:0:5::2]:9"];
  expect(await statuses({ proxies: 1 }, entries)).toEqual([404, 429, 404, 404, 429]);

  const relay = await startTestRelay({ limits: { opensPerMinute: 1 } });
  const headers = { "content-type": "application/proto", "content-length": 9 };
  const unfinished = [1, 2, 3].map(() => {
    const call = request(`${relay.url}/b/${"A".repeat(24)}/codecompa.v1.TunnelService/Send`, {
      method: "POST",
      headers,
    });
    call.on("error", () => {}).flushHeaders();
    return once(call, "response");
  });
  expect((await Promise.race(unfinished))[0].statusCode).toBe(429);

  const refusals = [];
  while (!refusals.at(-1)?.includes("429")) refusals.push(await playBridge(relay, { token: "guess" }).catch(String));
  expect(refusals[29]).toContain("401");
});

test("one client holds only so many connections, and its bridges do not count", async () => {
  const relay = await startTestRelay({ limits: { opensPerMinute: 1 } });
  await Promise.all([playBridge(relay), playBridge(relay)]);
  const sockets = Array.from({ length: 105 }, () => connect(relay.port, "127.0.0.1").on("error", () => {}));
  await expect.poll(() => sockets.filter(({ closed }) => closed).length).toBe(3);
  for (const socket of sockets) socket.destroy();
  await expect.poll(() => relay.metric('refusals_total{reason="rate"}')).toBeGreaterThanOrEqual(3);
  expect(await relay.metric("bridges")).toBe(2);
});

test("requests sent ahead on one connection do not pile up, nor use up their client's share for good", async () => {
  const relay = await startTestRelay({ limits: { opensPerMinute: 1 } });
  const send = `/b/${"A".repeat(24)}/codecompa.v1.TunnelService/Send`;
  const head = (line: string) => `${line} HTTP/1.1\r\nHost: relay\r\n`;
  const polite = connect(relay.port, "127.0.0.1");
  polite.write(`${head("GET /")}\r\n${head("GET /healthz")}Connection: close\r\n\r\n`);
  expect(await text(polite)).toMatch(/<title>App.*ok\n/s);

  const eager = connect(relay.port, "127.0.0.1").on("error", () => {});
  eager.resume().write(`${head("GET /")}\r\n${`${head(`POST ${send}`)}\r\n`.repeat(50)}`);
  await new Promise((closed) => eager.on("close", closed));
  const headers = { "content-type": "application/proto" };
  expect((await fetch(relay.url + send, { method: "POST", headers })).status).toBe(404);
});

test("a hosted verifier's word admits, limits and drops bridges, and its failure drops none", async () => {
  const answers = { paid: { active: true, sub: "ann", max_bridges: 1 }, other: { active: true, sub: "ann" } };
  let failing = false;
  const service = createServer(async (request, response) => {
    const answer = answers[new URLSearchParams(await text(request)).get("token")] ?? { active: false };
    response.statusCode = failing || request.headers.authorization !== "Bearer ours" ? 500 : 200;
    response.end(JSON.stringify({ ...answer, exp: Date.now() / 1000 + 30 }));
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void service.close());
  const hosted = httpVerifier(`http://127.0.0.1:${service.address().port}/introspect`, "Bearer ours");
  const soon = (grant) => grant && { ...grant, recheckAfterMs: 0 };
  const [relay, steady] = await Promise.all(
    [1, 2].map(() => startTestRelay({ verifier: { verify: (token) => hosted.verify(token).then(soon) } })),
  );

  await expect(playBridge(relay)).rejects.toThrow("401");
  const admitted = await playBridge(relay, { token: "other" });
  expect((await playBridge(relay, { token: "paid" })).outcome).toBe(CLOSE.overQuota);
  delete answers.other;
  expect(await admitted.closed).toBe(CLOSE.tokenRefused);

  await playBridge(steady, { token: "paid" });
  failing = true;
  await expect.poll(() => steady.logged.join()).toContain("status 500");
  await expect(playBridge(steady, { token: "paid" })).rejects.toThrow("503");
  expect(await steady.metric("bridges")).toBe(1);
});

test("it serves the app, health and any page's calls, and a drain sends everyone elsewhere", async () => {
  const relay = await startTestRelay();
  expect(await (await fetch(relay.url)).text()).toContain("<title>App");
  expect(await (await fetch(`${relay.url}/healthz`)).text()).toBe("ok\n");
  const bridge = await playBridge(relay);
  const { headers } = await fetch(`${relay.url}/b/${bridge.address}/codecompa.v1.TunnelService/Open`, {
    method: "OPTIONS",
  });
  expect(headers.get("access-control-allow-origin")).toBe("*");
  const { down } = await openLink(relay, bridge);
  const draining = relay.drain();
  expect(await bridge.closed).toBe(CLOSE.leaving);
  expect((await down.next()).done).toBe(true);
  await draining;
  await expect(fetch(`${relay.url}/healthz`)).rejects.toThrow();
});
