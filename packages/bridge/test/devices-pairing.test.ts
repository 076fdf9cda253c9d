import { describeError, pair } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { Scope } from "@compa/proto/device";
import { State } from "@compa/proto/request";
import { Code } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { makeOffer, openPhone, pairPhone, portableRuntime, problems } from "./devices-rig.ts";
import { claudePayload, startTestBridge } from "./harness.ts";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

const listed = async (bridge) => (await bridge.owner.devices.listDevices({})).devices;
const asPage = (bridge) => ({ ...nodeRuntime, pageOrigin: bridge.url });

test("a phone pairs with fetch and plain JavaScript, sees a card, and its answer reaches the asker", async () => {
  const bridge = await startTestBridge();
  const { offer, offerId } = await makeOffer(bridge);
  const awaited = bridge.owner.devices.awaitPairing({ offerId });
  const stored = JSON.stringify(await pair(offer, "Pixel 8", portableRuntime));
  expect(stored.length).toBeLessThan(2000);
  expect((await awaited).device).toMatchObject({ name: "Pixel 8", scope: Scope.DRIVE, plainHttp: false });

  const phone = openPhone(JSON.parse(stored), portableRuntime);
  const { request, settled } = await bridge.ask("npm test");
  const view = await phone.shows(request);
  expect(view).toMatchObject({ link: { kind: "online" }, bridgeVersion: "1.0.0", device: { name: "Pixel 8" } });
  expect(await phone.connection.answer(view.inbox.pending[0], { optionId: "allow" })).toMatchObject({ accepted: true });
  expect((await settled).answer).toMatchObject({ optionId: "allow", by: { name: "Pixel 8" } });
  await phone.until(({ inbox }) => inbox.settled[0]?.status.delivered);
  expect((await phone.connection.listDecisions()).requests).toMatchObject([{ id: request.id }]);
  await phone.connection.setAway(true);
  await phone.until(({ inbox }) => inbox.away);
});

test("an offer works once, even for two phones at the same moment", async () => {
  const bridge = await startTestBridge();
  const { offer } = await makeOffer(bridge);
  const tries = await Promise.allSettled([pair(offer, "One", nodeRuntime), pair(offer, "Two", nodeRuntime)]);
  expect(tries.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  const error = await pair(offer, "Three", nodeRuntime).catch(describeError);
  expect(error).toMatch(/^This code has been used or has expired\. Run "compa pair"/);
  expect(await listed(bridge)).toHaveLength(1);
  expect(await problems(bridge)).toContain("its pairing code was already used");
});

test("an offer is refused after 2 minutes, and whoever waits for it is told", async () => {
  const bridge = await startTestBridge();
  const { offer, offerId } = await makeOffer(bridge);
  bridge.advance(119_900);
  expect((await bridge.owner.devices.awaitPairing({ offerId })).device).toBeUndefined();
  bridge.advance(100);
  await expect(pair(offer, "Late", nodeRuntime)).rejects.toThrow("has expired");
  expect(await listed(bridge)).toEqual([]);
});

test("an offer from another computer is refused in plain words", async () => {
  const [ours, theirs] = [await startTestBridge(), await startTestBridge()];
  const { offer } = await makeOffer(theirs, { host: `127.0.0.1:${ours.port}` });
  await expect(pair(offer, "Pixel", nodeRuntime)).rejects.toThrow("did not make this code");
});

test("an offer with a key or an address that cannot be used fails with the next step", async () => {
  const { offer } = await makeOffer(await startTestBridge());
  for (const damage of [{ bridgeKey: "A".repeat(43) }, { addresses: ["http://127.0.0.1:99999"] }]) {
    await expect(pair({ ...offer, ...damage }, "Pixel", nodeRuntime)).rejects.toThrow("compa doctor");
  }
});

test("a device's name is kept as short, plain text", async () => {
  const bridge = await startTestBridge();
  await pairPhone(bridge, { name: `\u001b[2JMy\r\n\u202ephone ${"😀".repeat(5000)}` });
  await pairPhone(bridge, { name: "\u0000\u200b" });
  expect((await listed(bridge)).map(({ name }) => name)).toEqual([`[2JMy phone ${"😀".repeat(48)}`, "Unnamed device"]);
});

test("two devices that answer at once give one answer, and the loser is told who won", async () => {
  const bridge = await startTestBridge();
  const phones = [await pairPhone(bridge, { name: "allow" }), await pairPhone(bridge, { name: "deny" })];
  const { request, settled } = await bridge.ask("git push");
  const replies = await Promise.all(
    phones.map(({ connection }) => connection.answer(request, { optionId: connection.view.device.name })),
  );
  const { optionId, by } = (await settled).answer;
  expect(by.name).toBe(optionId);
  expect(replies.map(({ accepted }) => accepted)).toEqual([optionId === "allow", optionId === "deny"]);
  expect(replies.map(({ status }) => status.answer.by.name)).toEqual([optionId, optionId]);
});

test("scope watch reads but cannot answer, and scope answer cannot grant anything lasting", async () => {
  const bridge = await startTestBridge();
  const watcher = await pairPhone(bridge, { scope: Scope.WATCH });
  const answerer = await pairPhone(bridge, { scope: Scope.ANSWER });
  const { request } = await bridge.hook(claudePayload("permission-request-exit-plan-mode"));
  const lasting = request.options.find((option) => option.lasting);
  const denied = { code: Code.PermissionDenied };
  await watcher.shows(request);
  await expect(watcher.connection.answer(request, { optionId: "allow" })).rejects.toMatchObject(denied);
  await expect(watcher.connection.setAway(true)).rejects.toMatchObject(denied);
  await expect(answerer.connection.answer(request, { optionId: lasting.id })).rejects.toMatchObject(denied);
  expect(await answerer.connection.answer(request, { optionId: "allow" })).toMatchObject({ accepted: true });
});

test("S13: a revoked phone is cut off at once and says so, and other phones carry on", async () => {
  const bridge = await startTestBridge();
  const [lost, kept] = [await pairPhone(bridge), await pairPhone(bridge, { name: "iPad" })];
  await bridge.owner.devices.revokeDevice({ id: lost.connection.view.device.id });
  const { request } = await bridge.ask("cat .env");
  await lost.becomes("removed");
  lost.connection.wake();
  await expect(lost.connection.answer(request, { optionId: "allow" })).rejects.toThrow("removed from the computer");
  await kept.shows(request);
  expect(lost.connection.view).toMatchObject({ link: { kind: "removed" }, inbox: { pending: [] } });
  expect(lost.states().slice(-2)).toEqual(["online", "removed"]);

  await bridge.restart();
  await openPhone(lost.pairing).becomes("removed");
  expect((await bridge.status(request)).state).toBe(State.PENDING);
  expect(await listed(bridge)).toMatchObject([{ name: "iPad" }]);
});

test("a phone can unpair itself, and an unknown id is refused with the next step", async () => {
  const bridge = await startTestBridge();
  const { connection } = await pairPhone(bridge, { scope: Scope.WATCH });
  await connection.unpair();
  expect(await listed(bridge)).toEqual([]);
  await expect(bridge.owner.devices.revokeDevice({ id: connection.view.device.id })).rejects.toThrow("compa devices");
});

test("S17: a pairing survives an upgrade, and the phone comes back by itself to the same card", async () => {
  const bridge = await startTestBridge();
  const phone = await pairPhone(bridge);
  const { request, settled } = await bridge.ask("make deploy");
  const [card] = (await phone.shows(request)).inbox.pending;
  await bridge.stop();
  await phone.becomes("offline");
  await bridge.restart({ version: "2.0.0" });
  const view = await phone.becomes("online");
  expect(view.bridgeVersion).toBe("2.0.0");
  expect(view.inbox.pending[0]).toBe(card);
  await phone.connection.answer(card, { optionId: "deny" });
  expect((await settled).answer.optionId).toBe("deny");
});

test("a plain-HTTP page drops from drive to answer after 12 hours, until it is renewed", async () => {
  const bridge = await startTestBridge();
  const page = await pairPhone(bridge, { runtime: asPage(bridge) });
  const { id, pairedAt, driveUntil } = page.connection.view.device;
  expect(driveUntil).toBe(pairedAt + 12 * HOUR);
  bridge.advance(12 * HOUR);
  const { request } = await bridge.hook(claudePayload("permission-request-exit-plan-mode"));
  const lasting = { optionId: request.options.find((option) => option.lasting).id };
  await expect(page.connection.answer(request, lasting)).rejects.toMatchObject({ code: Code.PermissionDenied });
  expect(page.connection.view.device.scope).toBe(Scope.ANSWER);
  await bridge.owner.devices.renewDevice({ id });
  await page.until(({ device }) => device.scope === Scope.DRIVE);
  expect(await page.connection.answer(request, lasting)).toMatchObject({ accepted: true });
});

test("an http Origin brings the cuts, whatever the client says", async () => {
  const bridge = await startTestBridge();
  const withOrigin = (url, init) => fetch(url, { ...init, headers: { ...init.headers, origin: bridge.url } });
  const page = await pairPhone(bridge, { runtime: { ...portableRuntime, fetch: withOrigin } });
  expect(page.connection.view.device.plainHttp).toBe(true);
});

test("unused, a plain-HTTP pairing ends after 7 days and the others after 30; use starts the count again", async () => {
  const bridge = await startTestBridge();
  const page = await pairPhone(bridge, { name: "page", runtime: asPage(bridge) });
  const native = await pairPhone(bridge, { name: "native" });
  const desk = await pairPhone(bridge, { name: "desk", runtime: asPage(bridge), host: "", thisComputer: true });
  for (const { connection } of [page, native, desk]) connection.close();

  bridge.advance(7 * DAY - HOUR);
  expect(await listed(bridge)).toHaveLength(3);
  bridge.advance(HOUR);
  await openPhone(page.pairing).becomes("expired");
  const again = openPhone(desk.pairing);
  expect((await again.becomes("online")).device).toMatchObject({ scope: Scope.DRIVE, driveUntil: 0 });
  again.connection.close();

  await bridge.restart();
  bridge.advance(23 * DAY - HOUR);
  expect(await listed(bridge)).toHaveLength(2);
  bridge.advance(HOUR);
  await openPhone(native.pairing).becomes("expired");
  expect(await listed(bridge)).toMatchObject([{ name: "desk" }]);
});
