import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { nodeRuntime } from "@compa/client/node-runtime";
import { Scope } from "@compa/proto/device";
import { Channel, PushService } from "@compa/proto/push";
import { expect, test } from "vitest";
import { Servers } from "../src/push/addresses.ts";
import { GAP_MS, GRACE_MS, REMIND_MS } from "../src/push/policy.ts";
import { pairPhone, problems } from "./devices-rig.ts";
import { claudePayload, scratchFolder, startTestBridge } from "./harness.ts";
import { soon } from "./one-session.ts";
import { startPushService } from "./push-services.ts";
import { pairFrom } from "./routes-rig.ts";

const TOKEN = "ExponentPushToken[abc]";
const WAITING = "An agent is waiting for your answer.";

/** A bridge whose three push servers are one local one. */
async function pushScene() {
  const [bridge, service] = [await startTestBridge(), await startPushService()];
  const { push } = bridge.owner;
  for (const channel of [Channel.NTFY, Channel.WEB_PUSH, Channel.EXPO])
    await push.setPushServer({ channel, url: service.url });
  return {
    bridge,
    service,
    push,
    listed: async () => (await push.listSubscriptions({})).subscriptions,
    /** Pairs a phone and, with a channel, subscribes it. */
    async phone(channel, terms = {}) {
      const { connection } = await pairPhone(bridge, terms);
      const call = (name, input = {}) => connection.call(PushService.method[name], input);
      const value = {
        ntfy: () => ({}),
        expoToken: () => TOKEN,
        webPush: async () => service.subscribe((await call("getWebPushKey")).key),
      };
      const made = channel && (await call("subscribe", { channel: { case: channel, value: await value[channel]() } }));
      return {
        call,
        connection,
        id: connection.view.device.id,
        path: made && channel !== "expoToken" && new URL(made.subscription.address).pathname,
      };
    },
    /** Moves the clock on, and waits for the push of that number. */
    after(ms, number) {
      bridge.advance(ms);
      return service.push(number);
    },
  };
}

test.each([
  ["https://fcm.googleapis.com/fcm/send/x", true],
  ["https://updates.push.services.mozilla.com/wpush/v2/x", true],
  ["https://web.push.apple.com/x", true],
  ["https://wns2-par02p.notify.windows.com/w/?token=x", true],
  ["http://fcm.googleapis.com/x", false],
  ["https://fcm.googleapis.com:8443/x", false],
  ["https://fcm.googleapis.com.other.test/x", false],
  ["https://fcm.googleapis.com@other.test/x", false],
])("the endpoint %s is known: %s", (endpoint, known) => {
  expect(new Servers({ get: () => undefined }).allowsEndpoint(endpoint)).toBe(known);
});

test("ntfy and Expo get fixed text and an opaque id, which only the bridge can turn into the card", async () => {
  const { bridge, service, phone, after } = await pushScene();
  const [first, second] = [await phone("ntfy"), await phone("expoToken")];
  await first.call("attend", { appUrl: "https://app.test/compa/" });
  const { request } = await bridge.ask("echo launch-plan");
  await after(GRACE_MS, 2);
  const [ntfy, expo] = [service.pushes.find(({ message }) => !message), service.pushes.find(({ message }) => message)];
  expect(ntfy).toMatchObject({ path: expect.stringMatching(/^\/compa-[0-9a-f]{32}$/), text: WAITING });
  expect(expo.message).toMatchObject({ to: TOKEN, title: "Code Compa", body: WAITING, priority: "high" });
  const seen = service.pushes.map(({ headers, body }) => JSON.stringify(headers) + body).join();
  for (const secret of ["launch-plan", request.id, request.workspace, request.agentLabel])
    expect(seen).not.toContain(secret);
  const [, id] = /^https:\/\/app\.test\/compa\/\?push=(\w+)$/.exec(ntfy.headers.click);
  await soon(() => first.call("resolvePush", { id })).toMatchObject({ requests: [request.id] });
  await soon(() => second.call("resolvePush", expo.message.data)).toMatchObject({ requests: [request.id] });
  await expect(first.call("resolvePush", { id: "other" })).rejects.toThrow("too old");
});

test("a request that the desk answers in time is not pushed, a restart repeats nothing, and there is one reminder", async () => {
  const { bridge, service, push, after } = await pushScene();
  await push.subscribe({ channel: { case: "ntfy", value: {} } });
  await bridge.answer((await bridge.ask("echo one")).request, "allow");
  bridge.advance(GRACE_MS);
  const key = randomUUID();
  await bridge.ask("echo two", { key });
  expect((await after(GRACE_MS, 1)).text).toBe(WAITING);
  // The test's reply comes after that of the push, which is then on record.
  await push.sendTest({});
  await bridge.restart();
  await bridge.ask("echo two", { key });
  expect((await after(REMIND_MS, 3)).text).toBe("An agent is still waiting for your answer.");
  await push.sendTest({});
  bridge.advance(2 * REMIND_MS);
  await bridge.hook(claudePayload("user-prompt-submit"));
  await bridge.hook(claudePayload("stop"));
  await after(GRACE_MS, 5);
  expect(service.pushes.slice(4).map(({ text }) => text)).toEqual(["An agent has finished."]);
});

test("Web Push is encrypted and signed, tells of a failure, and collapses a burst", async () => {
  const { bridge, phone, after } = await pushScene();
  const { call } = await phone("webPush");
  await bridge.hook(claudePayload("user-prompt-submit"));
  await bridge.hook(claudePayload("stop", { hook_event_name: "StopFailure", error: "rate_limit" }));
  const failed = await after(GRACE_MS, 1);
  expect(failed.message).toMatchObject({
    title: expect.stringMatching(/Claude Code has failed$/),
    session: (await bridge.sessions())[0].id,
  });
  expect(failed.body.toString("latin1")).not.toContain("Claude");
  await call("sendTest");
  const asked = await Promise.all(["a", "b", "c"].map((word) => bridge.ask(`echo ${word}`)));
  const { message, headers } = await after(GAP_MS, 3);
  expect(message.title).toBe("3 requests are waiting");
  expect(message.requests.sort()).toEqual(asked.map(({ request }) => request.id).sort());
  expect([message.quickAnswer, headers.urgency]).toEqual([undefined, "high"]);
});

test("S30: a device that is touched with the card on screen gets no push, and the others do", async () => {
  const { bridge, service, phone, after } = await pushScene();
  const [looking, idle, elsewhere] = [await phone("ntfy"), await phone("ntfy"), await phone("ntfy")];
  await idle.call("attend", { inbox: true });
  bridge.advance(10_000);
  const { request } = await bridge.ask("echo hello");
  await Promise.all([looking.call("attend", { request: request.id }), elsewhere.call("attend", { session: "other" })]);
  await after(GAP_MS, 2);
  await looking.call("sendTest");
  const told = service.pushes.filter(({ text }) => text === WAITING);
  expect(told.map(({ path }) => path).sort()).toEqual([idle.path, elsewhere.path].sort());
});

test("S13: a revoked phone's pushes stop, as do an expired one's, and the others carry on", async () => {
  const { bridge, service, push, phone, after, listed } = await pushScene();
  await push.subscribe({ channel: { case: "ntfy", value: {} } });
  const [revoked, kept] = [await phone(), await phone("ntfy")];
  expect((await listed()).map(({ deviceId }) => deviceId).sort()).toEqual([revoked.id, kept.id].sort());
  await bridge.ask("echo hello");
  await bridge.owner.devices.revokeDevice({ id: revoked.id });
  await after(GRACE_MS, 1);
  await push.sendTest({});
  expect(service.pushes.map(({ path }) => path)).toEqual([kept.path, kept.path]);
  kept.connection.close();
  await soon(async () => (await bridge.owner.devices.listDevices({})).devices[0].connected).toBe(false);
  bridge.advance(31 * 24 * 3600_000);
  expect(await listed()).toEqual([]);
});

test("a successor at another address takes its maker's ntfy topic along, and one at the same leaves it", async () => {
  const { bridge, phone, after, listed } = await pushScene();
  const tab = await phone("ntfy");
  await tab.call("attend", { appUrl: "http://desk.test/" });
  const succeed = async (appUrl: string) => {
    const { connection } = await pairFrom((await tab.connection.createSuccessorOffer()).url, nodeRuntime);
    await connection.call(PushService.method.attend, { appUrl });
    return connection.view.device.id;
  };
  await succeed("http://desk.test/");
  expect(await listed()).toMatchObject([{ deviceId: tab.id }]);
  const moved = await succeed("https://app.test/");
  await bridge.owner.devices.revokeDevice({ id: tab.id, keepSuccessors: true });
  expect(await listed()).toMatchObject([{ deviceId: moved }]);
  await bridge.ask("echo hello");
  const { path, headers } = await after(GAP_MS, 1);
  expect([path, headers.click]).toEqual([tab.path, expect.stringContaining("https://app.test/?push=")]);
});

test("a device cannot use up the computer's quota with tests or new subscriptions", async () => {
  const { bridge, service, push, phone } = await pushScene();
  const { call } = await phone("ntfy", { scope: Scope.WATCH });
  for (let count = 0; count < 10; count++) await call("sendTest");
  await expect(call("sendTest")).rejects.toThrow("too often");
  await push.sendTest({});
  bridge.advance(30_000);
  await call("sendTest");
  expect(service.pushes).toHaveLength(12);
  const subscribe = (count) => call("subscribe", { channel: { case: "expoToken", value: `ExpoPushToken[${count}]` } });
  for (let count = 0; count < 10; count++) await subscribe(count);
  await expect(subscribe(10)).rejects.toThrow("too often");
});

test("a teammate hears only of their workspaces, and a device that only watches gets no actions", async () => {
  const { bridge, service, phone, after } = await pushScene();
  const theirs = scratchFolder();
  const teammate = await phone("webPush", { workspaces: [theirs] });
  const watcher = await phone("webPush", { workspaces: [theirs], scope: Scope.WATCH });
  await bridge.ask("echo private");
  const { request } = await bridge.ask("echo shared", { workspace: join(theirs, "web") });
  await after(GAP_MS, 2);
  const got = ({ path }) => service.pushes.find((push) => push.path === path).message;
  const shown = { title: expect.stringMatching(/^web: /), body: "echo shared", requests: [request.id] };
  expect(got(teammate)).toEqual({
    ...shown,
    quickAnswer: { digest: request.digest, allowOption: "allow", denyOption: "deny" },
  });
  expect(got(watcher)).toEqual(shown);
});

test("quiet hours are by the device's own clock", async () => {
  const { bridge, service, phone, after } = await pushScene();
  const [tokyo, london] = [await phone("ntfy"), await phone("ntfy")];
  const hour = (new Date(bridge.now()).getUTCHours() + 9) % 24;
  for (const [{ call }, timeZone] of [
    [tokyo, "Asia/Tokyo"],
    [london, "UTC"],
  ]) {
    await call("attend", { timeZone });
    await call("attend", { timeZone: "Nowhere/Land" });
    await call("setQuietHours", { quietHours: { start: hour * 60, end: ((hour + 2) % 24) * 60 } });
  }
  const { request } = await bridge.ask("echo hello");
  await after(GRACE_MS, 1);
  await london.call("unsubscribe");
  expect(service.pushes.map(({ path }) => path)).toEqual([london.path]);
  expect(await after(2 * 3600_000, 2)).toMatchObject({ path: tokyo.path, text: WAITING });
  await bridge.answer(request, "deny");
});

test.each([410, 404])("%i drops a Web Push subscription", async (status) => {
  const { bridge, service, phone, listed } = await pushScene();
  const { call } = await phone("webPush");
  service.refuseNext(status);
  await expect(call("sendTest")).rejects.toThrow("no longer knows this subscription");
  expect(await listed()).toEqual([]);
  expect(await problems(bridge)).toMatch(/A push failed/);
});

test("413 falls back to a smaller message, which still opens the card", async () => {
  const { bridge, service, phone, after } = await pushScene();
  await phone("webPush");
  service.refuseNext(413);
  const { request } = await bridge.ask("echo hello");
  expect((await after(GRACE_MS, 1)).message).toEqual({ title: "Code Compa", body: WAITING, requests: [request.id] });
});

test.each(["webPush", "ntfy", "expoToken"])(
  "%s waits as long as a 429 says, and then sends what still waits",
  async (channel) => {
    const { bridge, service, phone, after, listed } = await pushScene();
    const { call } = await phone(channel);
    service.refuseNext(429, { "retry-after": "600" });
    await bridge.ask("echo hello");
    bridge.advance(GRACE_MS);
    await call("attend");
    await soon(async () => (await listed())[0].problem).toMatch(/too many pushes/);
    bridge.advance(500_000);
    await call("attend");
    await expect(call("sendTest")).rejects.toThrow("asked for a pause");
    expect(service.attempts).toBe(1);
    await after(100_000, 1);
    await soon(async () => (await listed())[0].problem).toBe("");
  },
);

test("a server in trouble is tried again, and a redirect is not followed", async () => {
  const { bridge, service, phone, after, listed } = await pushScene();
  const { call } = await phone("ntfy");
  service.refuseNext(307, { location: `${service.url}/elsewhere` });
  await expect(call("sendTest")).rejects.toThrow("refused the push (307)");
  service.refuseNext(503);
  await bridge.ask("echo hello");
  bridge.advance(GRACE_MS);
  await soon(async () => (await listed())[0].problem).toMatch(/in trouble/);
  expect((await after(5000, 1)).text).toBe(WAITING);
});

test.each(["ticketError", "receiptError"])("DeviceNotRegistered as Expo's %s drops the token", async (where) => {
  const { bridge, service, phone, listed } = await pushScene();
  const { call } = await phone("expoToken");
  service[where] = "DeviceNotRegistered";
  await call("sendTest").catch(() => {});
  bridge.advance(15 * 60_000);
  await call("attend");
  await soon(listed).toEqual([]);
});

test("a device cannot aim the bridge at a server, act for another, or read a password", async () => {
  const { service, push, phone, listed } = await pushScene();
  const unnamed = await startPushService();
  const [{ call, id }, other] = [await phone(), await phone("ntfy")];
  const { key } = await call("getWebPushKey");
  const subscribe = (name, value) => call("subscribe", { channel: { case: name, value } });
  await expect(subscribe("webPush", unnamed.subscribe(key))).rejects.toThrow("compa notify server web-push");
  await expect(subscribe("ntfy", { url: unnamed.url })).rejects.toThrow("Only the owner");
  await expect(call("setPushServer", { channel: Channel.EXPO, url: unnamed.url })).rejects.toThrow("not allowed");
  await expect(subscribe("webPush", { ...service.subscribe(key), p256dh: "A".repeat(87) })).rejects.toThrow(
    "not valid",
  );
  await expect(subscribe("expoToken", "x")).rejects.toThrow("not an Expo push token");
  await call("unsubscribe", { deviceId: other.id });
  expect([(await listed()).length, unnamed.attempts]).toEqual([1, 0]);

  await push.subscribe({
    deviceId: id,
    channel: { case: "ntfy", value: { url: `${service.url.replace("//", "//:tk_secret@")}/mine` } },
  });
  expect((await call("attend")).subscription.address).toBe(`${service.url}/mine`);
  await call("sendTest");
  expect(service.pushes[0].headers.authorization).toBe(`Basic ${btoa(":tk_secret")}`);
});
