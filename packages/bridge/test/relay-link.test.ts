import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { proxyFor } from "@compa/local/outbound";
import { LINKS_PER_BRIDGE } from "@compa/serve/relay-socket";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { hashOf } from "../../relay/src/tokens.ts";
import { startProxy } from "./devices-rig.ts";
import { startTestBridge } from "./harness.ts";
import { newKey, pairThroughRelay, playOn, relayBecomes, relayState, startTestRelay } from "./relay-rig.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

function setProxyEnvironment(given: Record<string, string>): void {
  for (const name of ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"]) {
    vi.stubEnv(name, given[name] ?? "");
    vi.stubEnv(name.toLowerCase(), given[name] ?? "");
  }
}

async function linkedBridge() {
  const [bridge, relay] = await Promise.all([startTestBridge(), startTestRelay()]);
  await bridge.owner.remote.setRelay({ url: `${relay.url}/`, token: relay.token });
  return { bridge, relay };
}

test("a phone pairs and answers through the relay, also after either restarts", async () => {
  const { bridge, relay } = await linkedBridge();
  const phone = await pairThroughRelay(bridge);
  const answer = async (command: string): Promise<void> => {
    const { request, settled } = await bridge.ask(command);
    const { inbox } = await phone.shows(request);
    await phone.connection.answer(inbox.pending[0], { optionId: "allow" });
    expect((await settled).answer.optionId).toBe("allow");
  };
  // Several windows' worth, so that it needs credit.
  await answer(`echo ${"x".repeat(900_000)}`);
  await relay.drain();
  await relayBecomes(bridge, "unreachable");
  await relay.start();
  await answer("make one");
  await bridge.restart();
  await answer("make two");
  expect(relay.logged).toEqual([]);
  expect(readFileSync(bridge.home.log, "utf8")).not.toContain(relay.token);
  expect(JSON.stringify(await bridge.owner.remote.getRemote({}))).not.toContain(relay.token);

  await bridge.owner.remote.clearRelay({});
  await expect.poll(() => relay.metric("bridges")).toBe(0);
  await bridge.restart();
  expect(await relayState(bridge)).toBe("local");
});

test("a wrong URL or token is refused with a next step, and the relay in use stays", async () => {
  const { bridge, relay } = await linkedBridge();
  const gone = await startTestRelay();
  await gone.drain();
  const cases = [
    [{ token: "compa_wrong" }, /refused the token.*compa relay token.*Nothing was changed/],
    [{ token: "two words" }, /Give --token/],
    [{ url: gone.url }, /ECONNREFUSED/],
    [{ url: gone.url, token: "" }, /Give --token/],
    [{ url: bridge.url }, /No relay answered/],
    [{ url: relay.url.replace("http", "https") }, /No HTTPS/],
    [{ url: relay.token }, /^\[invalid_argument\] Give the relay's URL as https:\/\/host, with [\w ,]+\.$/],
    [{ url: `${relay.url}?a=1` }, /Give the relay's URL/],
    [{ appUrl: "https://app.example" }, /HTTPS page cannot call/],
  ];
  for (const [change, words] of cases) {
    await expect(bridge.owner.remote.setRelay({ url: relay.url, token: relay.token, ...change })).rejects.toThrow(
      words,
    );
  }
  expect((await bridge.owner.remote.getRemote({})).relay.url).toBe(relay.url);
  expect(await relay.metric("admissions_total")).toBe(1);

  await bridge.owner.remote.setRelay({ url: relay.url, appUrl: "http://app.example/compa/" });
  expect((await bridge.owner.devices.createOffer({})).url).toMatch(/^http:\/\/app.example\/compa\/#/);
  expect(await relayState(bridge)).toBe("connected");
});

test("a bridge whose token is revoked is dropped, and says why", async () => {
  const { bridge, relay } = await linkedBridge();
  relay.tokens.revoke(hashOf(relay.token));
  await relayBecomes(bridge, "refused");
  expect(await relay.metric("bridges")).toBe(0);
});

test("S31: both ends notice a drop with no close within a minute, and the bridge is back within 3 s of a route", async () => {
  const [bridge, relay] = await Promise.all([startTestBridge(), startTestRelay()]);
  const network = await startProxy(relay.port);
  await bridge.owner.remote.setRelay({ url: `http://${network.host}`, token: relay.token });
  network.freeze();
  // The checks run every 5 s at most, so this leaves them well within the minute.
  const now = Date.now.bind(Date);
  vi.spyOn(Date, "now").mockImplementation(() => now() + 40_000);
  await relayBecomes(bridge, "unreachable");
  await expect.poll(() => relay.metric("bridges")).toBe(0);
  network.thaw();
  const thawedAt = performance.now();
  await relayBecomes(bridge, "connected");
  expect(performance.now() - thawedAt).toBeLessThan(3000);
});

test("S32: the link goes through HTTPS_PROXY, and what stays on this computer does not", async () => {
  const [bridge, relay] = await Promise.all([startTestBridge(), startTestRelay()]);
  const seen: string[] = [];
  const proxy = createServer((request, response) => response.end(String(seen.push(request.url))));
  proxy.on("connect", (request, near) => {
    seen.push(`${request.url} ${request.headers["proxy-authorization"]} ${request.headers.authorization}`);
    const far = connect(relay.port, "127.0.0.1", () => near.write("HTTP/1.1 200 OK\r\n\r\n"));
    near
      .on("error", () => {})
      .pipe(far.on("error", () => {}))
      .pipe(near);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const proxyHost = `127.0.0.1:${proxy.address().port}`;
  setProxyEnvironment({ HTTPS_PROXY: `http://ann:pass@${proxyHost}` });

  const set = await bridge.owner.remote.setRelay({ url: "http://relay.test:8780", token: relay.token });
  expect(set.relay.proxy).toBe(proxyHost);
  await bridge.ask("make");
  expect((await bridge.owner.remote.setRelay({ url: relay.url, token: relay.token })).relay.proxy).toBe("");
  expect(seen).toEqual([`relay.test:8780 Basic ${btoa("ann:pass")} undefined`]);
});

test.each([
  ["wss://relay.test", { HTTPS_PROXY: "http://p:1" }, "http://p:1/"],
  ["https://push.test", { HTTPS_PROXY: "p:1" }, "http://p:1/"],
  ["ws://relay.test", { HTTPS_PROXY: "http://p:1", HTTP_PROXY: "http://q:2" }, "http://q:2/"],
  ["wss://relay.test", { HTTP_PROXY: "http://q:2" }, undefined],
  ["wss://relay.test", { HTTPS_PROXY: "http://p:1", NO_PROXY: "a.test, relay.test" }, undefined],
  ["wss://eu.relay.test", { HTTPS_PROXY: "http://p:1", NO_PROXY: ".relay.test" }, undefined],
  ["wss://relay.test", { HTTPS_PROXY: "http://p:1", NO_PROXY: "relay.test:8780" }, "http://p:1/"],
  ["ws://relay.test", { HTTPS_PROXY: "http://p:1", NO_PROXY: "*" }, undefined],
  ["wss://eu.relay.test", { HTTPS_PROXY: "http://p:1", NO_PROXY: "relay.test" }, undefined],
  ["wss://myrelay.test", { HTTPS_PROXY: "https://p:1", NO_PROXY: "relay.test" }, "https://p:1/"],
  ["https://localhost:8", { HTTPS_PROXY: "http://p:1" }, undefined],
])("S32: the proxy for %s with %j is %s", (url, environment, proxy) => {
  setProxyEnvironment(environment);
  expect(proxyFor(new URL(url))?.href).toBe(proxy);
});

test("a relay can make the bridge work only so much, and one that sends nonsense is left", async () => {
  const bridge = await startTestBridge();
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.close());
  await once(server, "listening");
  const setting = bridge.owner.remote.setRelay({ url: `http://127.0.0.1:${server.address().port}`, token: "t" });
  const relay = playOn((await once(server, "connection"))[0]);
  const challenge = () => relay.send({ case: "challenge", value: { key: newKey().publicKey } });
  challenge();
  await relay.next();
  relay.send({ case: "admission", value: {} });
  await setting;

  // It gets no second proof, which the first frame below would otherwise be.
  challenge();
  const opens = 16 * LINKS_PER_BRIDGE;
  for (let id = 0; id < opens; id++) relay.frame(`${id}`, { case: "open", value: { greeting: Buffer.from("junk") } });
  const ends = [];
  while (ends.length < opens) {
    const { kind } = await relay.next();
    if (kind.case === "end") ends.push(kind.value.busy);
  }
  expect(ends.filter((busy) => busy).length).toBeGreaterThan(opens / 2);

  relay.socket.send(Buffer.alloc(1_000_000));
  await relay.closed;
  expect(await relayState(bridge)).toBe("unreachable");
});
