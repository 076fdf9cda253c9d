import { randomBytes } from "node:crypto";
import { pair, parseOffer } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { formatOffer } from "@compa/tunnel";
import { expect, test } from "vitest";
import { makeOffer, openPhone, pairPhone } from "./devices-rig.ts";
import { startTestBridge } from "./harness.ts";
import { addRelay, offerUrl, page, pairFrom, phoneNetwork } from "./routes-rig.ts";

const outOfReach = (what: string) => (view) => view.link.outOfReach === what;

test("with a relay an offer opens its page or the app's, and still names the direct address", async () => {
  const bridge = await startTestBridge();
  const relay = await addRelay(bridge);
  const { url, offer } = await makeOffer(bridge);
  expect(url).toMatch(`${relay.url}/#`);
  expect(offer).toMatchObject({ addresses: [bridge.url], relay: relay.url });
  expect(await offerUrl(bridge, { direct: true })).toMatch(`${bridge.url}/#`);
  expect((await makeOffer(bridge, { host: "", thisComputer: true })).offer.relay).toBeUndefined();

  await addRelay(bridge, "http://me.example/compa");
  expect(await offerUrl(bridge)).toMatch("http://me.example/compa/#");
  await bridge.owner.remote.clearRelay({});
  expect(Object.keys((await makeOffer(bridge)).offer)).toEqual(["bridgeKey", "secret", "addresses"]);
});

test("a native pairing learns of a later relay, moves to it and back, and loses or repeats nothing", async () => {
  const bridge = await startTestBridge();
  const { open, runtime } = phoneNetwork();
  const phone = await pairPhone(bridge, { runtime });
  // As release 0.1.0 saved it.
  expect(Object.keys(JSON.parse(JSON.stringify(phone.pairing))).sort()).toEqual([
    "addresses",
    "bridgeKey",
    "computer",
    "secretKey",
  ]);
  const relay = await addRelay(bridge);
  const { pairing, route } = await phone.until((view) => view.pairing?.relay === relay.url);
  expect(route).toBe("direct");

  const asked = [];
  for (const [index, route] of ["relay", "direct", "relay", "direct"].entries()) {
    const before = await bridge.ask(`echo before ${index}`);
    await phone.shows(before.request);
    open.direct = route === "direct";
    const during = await bridge.ask(`echo during ${index}`);
    const answering = phone.connection.answer(before.request, { optionId: "allow" });
    // On the way back the first look is the keeper's own.
    if (index === 3) phone.connection.wake();
    await answering;
    await phone.until((view) => view.route === route && view.link.kind === "online");
    await phone.shows(during.request);
    asked.push({ answered: before.request.id, waiting: during.request.id });
  }
  const { inbox } = await phone.until((view) => view.inbox.settled.length === 4);
  expect(inbox.pending.map(({ id }) => id)).toEqual(asked.map(({ waiting }) => waiting));
  expect(inbox.settled.map(({ id }) => id).reverse()).toEqual(asked.map(({ answered }) => answered));
  expect(phone.states()).not.toContain("offline");

  open.direct = false;
  expect((await openPhone(JSON.parse(JSON.stringify(pairing)), runtime).becomes("online")).route).toBe("relay");
  open.direct = true;
  await bridge.owner.remote.clearRelay({});
  await phone.until((view) => !view.pairing.relay);
});

test("S31: the phone says whether the computer, the relay or the network is out of reach", async () => {
  const bridge = await startTestBridge();
  const relay = await addRelay(bridge);
  const { open, runtime } = phoneNetwork();
  const phone = await pairPhone(bridge, { runtime });
  await bridge.stop();
  const { link } = await phone.until(outOfReach("computer"));
  await relay.drain();
  await phone.until(outOfReach("relay"));
  Object.assign(open, { direct: false, relay: false });
  expect((await phone.until(outOfReach("network"))).link.since).toBe(link.since);
  open.direct = true;
  await bridge.restart();
  await phone.becomes("online");
});

test("a relay that comes back is used while the direct address still hangs", async () => {
  const bridge = await startTestBridge();
  await addRelay(bridge);
  const { pairing } = await pairPhone(bridge);
  let relayOpens = 0;
  const post = (posting) => {
    if (!posting.url.includes("/b/")) return () => {};
    if (!posting.chunk || ++relayOpens > 1) return nodeRuntime.post(posting);
    queueMicrotask(() => posting.done(false));
    return () => {};
  };
  const phone = openPhone(pairing, { ...nodeRuntime, post });
  await phone.becomes("online");
  expect(phone.states()).not.toContain("offline");
});

test("a page dials only what its origin allows", async () => {
  const bridge = await startTestBridge();
  const relay = await addRelay(bridge);
  const dialled = async (origin: string, url: string): Promise<string[]> => {
    const origins = new Set<string>();
    const runtime = page(origin);
    const post = (posting) => origins.add(new URL(posting.url).origin) && runtime.post(posting);
    await pair(parseOffer(url), "Phone", { ...runtime, post });
    return [...origins];
  };
  expect(await dialled(bridge.url, await offerUrl(bridge, { direct: true }))).toEqual([bridge.url]);
  expect(await dialled(relay.url, await offerUrl(bridge))).toEqual([relay.url]);
  const secure = relay.url.replace("http:", "https:");
  const { offer } = await makeOffer(bridge);
  expect(await dialled("https://me.example", formatOffer({ ...offer, relay: secure }))).toEqual([secure]);
  await expect(pair((await makeOffer(bridge)).offer, "Phone", page(secure))).rejects.toThrow("only over HTTPS");
});

test("the relay is no network of ours: pairings and offers that are bound to one do not work through it", async () => {
  const bridge = await startTestBridge();
  const onWifi = await pairFrom(await offerUrl(bridge), page(bridge.url));
  const here = await pairFrom(await offerUrl(bridge, { host: "", thisComputer: true }), page(bridge.url));
  const relay = await addRelay(bridge);
  const byRelay = { addresses: [], relay: relay.url };
  for (const { pairing } of [onWifi, here]) await openPhone({ ...pairing, ...byRelay }).becomes("wrong-network");
  const { offer } = await makeOffer(bridge, { host: "", thisComputer: true });
  await expect(pair({ ...offer, ...byRelay }, "Phone", nodeRuntime)).rejects.toThrow("from this network");

  const onRelay = await pairFrom(await offerUrl(bridge), page(relay.url));
  expect(onRelay.connection.view.device).toMatchObject({ plainHttp: true, driveUntil: expect.toSatisfy(Boolean) });
  await openPhone({ ...onRelay.pairing, relay: undefined }).becomes("wrong-network");
  // The route that refuses it does not hide the one that takes it.
  expect((await openPhone(onRelay.pairing).becomes("online")).route).toBe("relay");
});

test("a stranger's failed handshakes through the relay lock nobody out", async () => {
  const bridge = await startTestBridge();
  await addRelay(bridge);
  const offer = { ...parseOffer(await offerUrl(bridge)), addresses: [] };
  for (let count = 0; count < 35; count++) {
    await expect(pair({ ...offer, secret: randomBytes(16) }, "", nodeRuntime)).rejects.toThrow("has been used");
  }
  expect((await pairFrom(formatOffer(offer), nodeRuntime)).connection.view.route).toBe("relay");
});
