import { create, toBinary } from "@bufbuild/protobuf";
import { pair } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { State } from "@compa/proto/request";
import { OpenResponseSchema, Refusal } from "@compa/proto/tunnel";
import { greet, refuseInTheClear } from "@compa/tunnel";
import { encodeEnvelope } from "@connectrpc/connect/protocol";
import { expect, onTestFinished, test, vi } from "vitest";
import { makeOffer, openPhone, pairPhone, portableRuntime, startProxy } from "./devices-rig.ts";
import { butDetails, startTestBridge } from "./harness.ts";

// The real function, which one test has speak as an older release.
vi.mock("@compa/tunnel", async (original) => {
  const tunnel = await original();
  return { ...tunnel, greet: vi.fn(tunnel.greet) };
});

/** Moves the wall clock without running any timer, as a suspension does. */
function sleepFor(ms: number): void {
  const realNow = Date.now;
  Date.now = () => realNow() + ms;
  onTestFinished(() => {
    Date.now = realNow;
  });
}

async function phoneBehindProxy(runtime = nodeRuntime) {
  const bridge = await startTestBridge();
  const proxy = await startProxy(bridge.port);
  return { bridge, proxy, phone: await pairPhone(bridge, { host: proxy.host, runtime }) };
}

/** As a browser does for all its tabs: six requests to a host at a time, and the rest wait. */
function browserRuntime() {
  const queue = new Set<() => void>();
  let open = 0;
  const post = (posting) => {
    let abort = (): unknown => queue.delete(start);
    const start = (): void => {
      queue.delete(start);
      open++;
      abort = nodeRuntime.post({
        ...posting,
        done(ok) {
          open--;
          [...queue][0]?.();
          posting.done(ok);
        },
      });
    };
    if (open < 6) start();
    else queue.add(start);
    return () => abort();
  };
  return { ...nodeRuntime, post };
}

test.each([
  ["ten minutes", 600_000, 0],
  ["ten minutes, with idle connections in the pool,", 600_000, 2],
  ["a moment", 0, 0],
])("S10: after %s with a link that died silently, the app is current within 3 s", async (_time, asleep, idle) => {
  const { bridge, proxy, phone } = await phoneBehindProxy(portableRuntime);
  const before = await bridge.ask("echo before");
  await phone.shows(before.request);
  await Promise.all(Array.from({ length: idle }, async () => (await fetch(`http://${proxy.host}/`)).text()));
  proxy.freeze();
  await bridge.answer(before.request, "deny");
  const missed = [await bridge.ask("echo one"), await bridge.ask("echo gone"), await bridge.ask("echo two")];
  await bridge.answer(missed[1].request, "allow");
  sleepFor(asleep);
  proxy.thaw();

  const started = performance.now();
  phone.connection.wake();
  const view = await phone.shows(missed[2].request);
  expect(performance.now() - started).toBeLessThan(3000);
  expect(view.link.kind).toBe("online");
  expect(butDetails(view.inbox.pending)).toEqual(butDetails([missed[0].request, missed[2].request]));
  expect(view.inbox.settled.map(({ id }) => id)).toEqual([missed[1].request.id, before.request.id]);
  expect(phone.views.some(({ inbox }) => inbox.pending.some(({ id }) => id === missed[1].request.id))).toBe(false);
  expect(phone.states()).not.toContain("offline");
});

test("S10: waking a link that is alive changes nothing", async () => {
  const bridge = await startTestBridge();
  const phone = await pairPhone(bridge);
  const { view } = phone.connection;
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  phone.connection.wake();
  await phone.connection.listDecisions();
  vi.advanceTimersByTime(5000);
  expect(phone.connection.view).toBe(view);
});

test("an answer whose reply was lost is repeated with its key, and learns that it won", async () => {
  const bridge = await startTestBridge();
  let deaf = false;
  let dropLink = () => {};
  const post = (posting) => {
    if (!posting.chunk) return nodeRuntime.post(posting);
    deaf = false;
    dropLink = nodeRuntime.post({ ...posting, chunk: (bytes) => deaf || posting.chunk(bytes) });
    return dropLink;
  };
  const phone = await pairPhone(bridge, { runtime: { ...nodeRuntime, post } });
  const { request, settled } = await bridge.ask("npm publish");
  deaf = true;
  const answering = phone.connection.answer(request, { optionId: "allow" });
  await settled;
  dropLink();
  expect(await answering).toMatchObject({ accepted: true });
});

test("a tap on a link that died silently goes through on a new one", async () => {
  const { bridge, proxy, phone } = await phoneBehindProxy();
  const { request } = await bridge.ask("ls");
  proxy.freeze();
  proxy.thaw();
  expect(await phone.connection.answer(request, { optionId: "allow" })).toMatchObject({ accepted: true });
});

test("a tap that could not be sent in time fails, and does not land when the link is back", async () => {
  const { bridge, proxy, phone } = await phoneBehindProxy();
  const { request } = await bridge.ask("git push --force");
  proxy.freeze();
  proxy.cut();
  await phone.becomes("connecting");
  const refused = expect(phone.connection.answer(request, { optionId: "allow" })).rejects.toThrow("did not answer");
  sleepFor(120_000);
  proxy.thaw();
  phone.connection.wake();
  await refused;
  await phone.becomes("online");
  expect((await phone.connection.getRequest(request.id)).status.state).toBe(State.PENDING);
});

test("the native app gets past a silent address, a closed one and another computer's bridge", async () => {
  const [bridge, other, stopped] = [await startTestBridge(), await startTestBridge(), await startTestBridge()];
  await stopped.stop();
  const silent = await startProxy(bridge.port);
  silent.freeze();
  const { offer } = await makeOffer(bridge);
  const addresses = [`http://${silent.host}`, stopped.url, other.url, bridge.url];
  const started = performance.now();
  const pairing = await pair({ ...offer, addresses }, "Pixel", nodeRuntime);
  expect(performance.now() - started).toBeLessThan(2000);
  expect(pairing.addresses).toEqual([bridge.url, ...addresses.slice(0, -1)]);
  await openPhone({ ...pairing, addresses }).becomes("online");
});

test("a page uses its own origin and no other address", async () => {
  const bridge = await startTestBridge();
  const unused = await startProxy(bridge.port);
  await pairPhone(bridge, { host: unused.host, runtime: { ...nodeRuntime, pageOrigin: bridge.url } });
  expect(unused.recorded()).toHaveLength(0);
});

test('a "removed" that the bridge did not vouch for is only an outage', async () => {
  const bridge = await startTestBridge();
  const { pairing } = await pairPhone(bridge);
  const forged = create(OpenResponseSchema, { record: refuseInTheClear(Refusal.REMOVED) });
  const post = vi.fn(nodeRuntime.post).mockImplementationOnce((posting) => {
    setImmediate(() => posting.chunk(encodeEnvelope(0, toBinary(OpenResponseSchema, forged))));
    return () => {};
  });
  const phone = openPhone(pairing, { ...nodeRuntime, post });
  await phone.becomes("offline");
  phone.connection.wake();
  await phone.becomes("online");
  expect(phone.states()).not.toContain("removed");
});

test("S17: an app too old to talk is told to update, in pairing and afterwards", async () => {
  const bridge = await startTestBridge();
  const { pairing } = await pairPhone(bridge);
  const realGreet = vi.mocked(greet).getMockImplementation();
  vi.mocked(greet).mockImplementation((device, key, introduction) => realGreet(device, key, introduction, 0));
  onTestFinished(() => void vi.mocked(greet).mockImplementation(realGreet));
  const old = openPhone(pairing);
  expect((await old.becomes("outdated")).link.side).toBe("app");
  await expect(old.connection.listDecisions()).rejects.toThrow("Update the app");
  await expect(pair((await makeOffer(bridge)).offer, "Old", nodeRuntime)).rejects.toThrow("Update the app");
});

test("with seven tabs opened at once on six connections, each sees the cards and each can answer", async () => {
  const bridge = await startTestBridge();
  const runtime = browserRuntime();
  const pairing = await pair((await makeOffer(bridge)).offer, "Chrome", runtime);
  const tabs = Array.from({ length: 7 }, () => openPhone(pairing, runtime));
  const asked = await Promise.all(tabs.map((_, index) => bridge.ask(`echo ${index}`)));
  const replies = await Promise.all(
    tabs.map(({ connection }, index) => connection.answer(asked[index].request, { optionId: "allow" })),
  );
  expect(replies.map(({ accepted }) => accepted)).toEqual(Array(7).fill(true));
  const { request } = await bridge.ask("echo all");
  await Promise.all(tabs.map((tab) => tab.shows(request)));
  expect(tabs.flatMap((tab) => tab.states())).not.toContain("offline");
});

test("a hidden tab that was superseded stays away until it is shown", async () => {
  const bridge = await startTestBridge();
  const post = vi.fn(nodeRuntime.post);
  const hidden = await pairPhone(bridge, { runtime: { ...nodeRuntime, post } });
  hidden.connection.setVisible(false);
  post.mockClear();
  const others = [1, 2, 3].map(() => openPhone(hidden.pairing));
  await hidden.becomes("connecting");
  const { request } = await bridge.ask("ls");
  await Promise.all(others.map((tab) => tab.shows(request)));
  expect(post).not.toHaveBeenCalled();
  hidden.connection.setVisible(true);
  await hidden.shows(request);
});
