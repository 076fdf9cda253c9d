// Push from the built bridge to local push services, and through the real service workers in Chromium.
import { once } from "node:events";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startPushService } from "../packages/bridge/test/push-services.ts";
import { serveWebApp } from "../packages/serve/src/web-app.ts";
import { newScene } from "./app-scene.ts";
import { makeCertificate } from "./support/certificate.ts";
import { newComputer } from "./support/computer.ts";
import { COMPUTER_ADDRESS } from "./support/network.ts";
import { newPhone } from "./support/phone.ts";
import { startBridgeWithRelay, startHttpsRelay } from "./support/relay.ts";

async function listen(server) {
  await once(server.listen(0, COMPUTER_ADDRESS), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

function newCertificate(computer) {
  const { cert, key } = makeCertificate(computer.home, COMPUTER_ADDRESS);
  return { file: cert, tls: { cert: readFileSync(cert), key: readFileSync(key) } };
}

test("S30: a plain-HTTP page offers ntfy in one step, a tab left open still gets the push, and its tap opens the card", async () => {
  const service = await startPushService();
  const { computer, page, button, see, ask, screenshot } = await newScene();
  await computer.compa("notify", "server", "ntfy", service.url);
  await page.reload();
  await see(
    `A plain-HTTP page cannot buzz a locked phone. The free ntfy app can, through ${new URL(service.url).host}`,
  );
  await screenshot("push-offer");
  expect(service.attempts).toBe(0);
  await button("Set up ntfy").click();
  await see("A test push was sent.");
  await see(service.pushes[0].path.slice(1));
  await see("Web Push needs HTTPS");
  await screenshot("push-ntfy");
  await page.getByRole("switch", { name: "Hold pushes back" }).click();
  await page.getByLabel("From and until").fill("23-6:15");
  await button("Save").click();
  await expect.poll(() => computer.json("notify")).toMatchObject([{ quietHours: "23:00-06:15" }]);
  await page.emulateMedia({ colorScheme: "dark" });
  await screenshot("push-quiet-dark");
  await page.getByRole("switch", { name: "Hold pushes back" }).click();
  await expect.poll(() => computer.json("notify")).toMatchObject([{ quietHours: null }]);
  await button("Back").click();
  await see("Nothing is waiting");

  // Opening this card is a touch, so the one push is about the next request alone.
  await ask("npm run lint");
  await button("Open").click();
  const { id, settled } = await ask("npm test");
  const { text, headers } = await service.push(2);
  expect(text).toBe("An agent is waiting for your answer.");
  await page.goto(headers.click);
  await page.waitForURL((url) => url.searchParams.get("request") === id);
  await see("npm test");
  await button("Allow").click();
  expect((await settled).answer.optionId).toBe("allow");
});

/** Chromium subscribes only at Google's service, so that one call is replaced. All else is the browser's own. */
async function useLocalPushService(context, service) {
  await context.exposeFunction("subscribeLocally", (key) => service.subscribe(key));
  await context.addInitScript(() => {
    if (!isSecureContext) return;
    const scopes = new WeakMap();
    const { get } = Object.getOwnPropertyDescriptor(ServiceWorkerRegistration.prototype, "pushManager");
    Object.defineProperty(ServiceWorkerRegistration.prototype, "pushManager", {
      get() {
        scopes.set(get.call(this), this.scope);
        return get.call(this);
      },
    });
    PushManager.prototype.getSubscription = async function () {
      const { url, ...keys } = JSON.parse(localStorage.getItem(scopes.get(this)) ?? "{}");
      return url ? { endpoint: url, toJSON: () => ({ keys }), unsubscribe: async () => true } : null;
    };
    PushManager.prototype.subscribe = async function ({ applicationServerKey }) {
      localStorage.setItem(scopes.get(this), JSON.stringify(await window.subscribeLocally([...applicationServerKey])));
      return this.getSubscription();
    };
  });
}

/** The push worker that was last registered: its tray, and ways to push to it and to press what it shows. */
async function pushWorker({ context }, devtools, registrations, number) {
  const workers = () => context.serviceWorkers().filter((worker) => worker.url().endsWith("/push-worker.js"));
  await expect.poll(() => workers().length).toBe(number);
  const worker = workers().at(-1);
  // Polling the tray while a notification goes up can lose it, so the tray is read only afterwards.
  const scope = await worker.evaluate(() => {
    const show = self.registration.showNotification.bind(self.registration);
    self.shown = 0;
    self.registration.showNotification = (...given) => show(...given).then(() => self.shown++);
    return self.registration.scope;
  });
  const shown = () => worker.evaluate(() => self.shown);
  const tray = () =>
    worker.evaluate(async () =>
      (await self.registration.getNotifications()).map(({ title, body, actions }) => ({
        title,
        body,
        actions: actions.map(({ title }) => title),
      })),
    );
  return {
    tray,
    async deliver(data, body) {
      const [registrationId, before] = [registrations.get(scope), await shown()];
      await devtools.send("ServiceWorker.deliverPushMessage", { origin: new URL(scope).origin, registrationId, data });
      await expect.poll(shown).toBe(before + 1);
      expect(await tray()).toContainEqual(expect.objectContaining({ body }));
    },
    /** Resolves when the worker has done. Only a real click may focus a window, so that alone may fail. */
    press: (body, action = "") =>
      worker.evaluate(
        async ([body, action]) => {
          const notification = (await self.registration.getNotifications()).find((shown) => shown.body === body);
          const event = new NotificationEvent("notificationclick", { notification, action });
          await new Promise((waitUntil) => self.dispatchEvent(Object.assign(event, { waitUntil }))).catch((error) => {
            if (error.name !== "InvalidAccessError") throw error;
          });
        },
        [body, action],
      ),
  };
}

test("S30, S13: Web Push from two computers reaches the service worker, whose Allow works once and never when stale", async () => {
  const [relay, service] = await Promise.all([startHttpsRelay(), startPushService()]);
  const computers = [newComputer(), newComputer()];
  const phone = await newPhone(computers[0], { permissions: ["notifications"] });
  const { context, page, button } = phone;
  await useLocalPushService(context, service);
  const devtools = await context.newCDPSession(page);
  const registrations = new Map();
  devtools.on("ServiceWorker.workerRegistrationUpdated", (updated) => {
    for (const { scopeURL, registrationId } of updated.registrations) registrations.set(scopeURL, registrationId);
  });
  await devtools.send("ServiceWorker.enable");
  await Promise.all(
    computers.map(async (computer) => {
      await startBridgeWithRelay(computer, relay);
      await computer.compa("notify", "server", "web-push", service.url);
    }),
  );
  const workers = [];
  for (const computer of computers) {
    await page.goto((await computer.json("pair")).url);
    if (workers.length > 0) await button("Add computer").click();
    await button("Turn on").click();
    await page.getByText("A test push was sent.").waitFor();
    workers.push(await pushWorker(phone, devtools, registrations, workers.length + 1));
  }
  await page.setViewportSize({ width: 1440, height: 900 });
  await phone.screenshot("push-web-wide");
  await page.goto("about:blank");

  const asked = computers.map((computer, index) => computer.compa("ask", "--command", `npm run job${index}`));
  await service.push(4);
  const [first, second] = [0, 1].map(
    (index) => service.pushes.find(({ message }) => message.body === `npm run job${index}`).text,
  );
  await workers[0].deliver(first, "npm run job0");
  expect(await workers[0].tray()).toMatchObject([{ actions: ["Allow", "Deny"] }]);

  // One computer's push, in the other's worker, acts on neither.
  await workers[0].deliver(second, "npm run job1");
  await workers[0].press("npm run job1", "allow");
  await expect
    .poll(workers[0].tray)
    .toContainEqual(expect.objectContaining({ title: "Your answer was not confirmed" }));

  await workers[0].press("npm run job0", "allow");
  expect((await asked[0]).code).toBe(0);
  await workers[0].deliver(first, "npm run job0");
  await workers[0].press("npm run job0", "deny");
  await expect.poll(workers[0].tray).toContainEqual({
    title: "Too late, so your answer was not used",
    body: expect.stringMatching(/^Allowed by /),
    actions: [],
  });

  await workers[1].deliver(second, "npm run job1");
  await page.goto(relay.url);
  await expect.poll(workers[0].tray).toEqual([]);
  await page.getByText("npm run job1").first().waitFor();
  expect(await workers[1].tray()).toHaveLength(1);
  await workers[1].press("npm run job1");
  await page.waitForURL(/computer=.*request=/);
  await page.getByRole("button", { name: "Deny", exact: true }).waitFor();
  await workers[1].deliver("not ours", "Something needs you. Open the app.");

  await page.goto("about:blank");
  await workers[1].deliver(second, "npm run job1");
  await computers[1].compa("devices", "revoke", (await computers[1].json("devices"))[0].id);
  await workers[1].press("npm run job1", "allow");
  await expect
    .poll(workers[1].tray)
    .toContainEqual(expect.objectContaining({ body: expect.stringMatching(/removed/) }));
  await computers[1].inbox(1);
  expect([await computers[1].json("notify"), phone.problems]).toEqual([[], []]);
});

test("the app is installable under a path, opens with its server gone, and keeps the newer copy after an upgrade", async () => {
  const computer = newComputer();
  const root = join(computer.home, "site");
  cpSync(join(import.meta.dirname, "../dist/web"), join(root, "app"), { recursive: true });
  let up = true;
  const server = createSecureServer(newCertificate(computer).tls, (request, response) => {
    request.url = request.url.replace(/^\/app\/(\?|$)/, "/app/index.html$1");
    return up ? serveWebApp(root, request, response) : request.socket.destroy();
  });
  const url = `https://${COMPUTER_ADDRESS}:${await listen(server)}/app/`;
  const { context, page } = await newPhone(computer);
  await page.goto(url);
  const { errors, manifest } = await (await context.newCDPSession(page)).send("Page.getAppManifest");
  expect([errors, manifest.startUrl, manifest.display]).toEqual([[], url, "kStandalone"]);
  await page.waitForFunction(() => navigator.serviceWorker.controller);

  const change = (name, from, to) => {
    const file = join(root, "app", name);
    writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
    for (const ending of [".br", ".gz"]) rmSync(file + ending);
  };
  change("index.html", "<head>", '<head><meta name="upgraded" />');
  change("sw.js", /\b[0-9a-f]{16}\b/g, "upgraded");
  await page.reload();
  expect(await page.locator("meta[name=upgraded]").count()).toBe(1);
  await expect.poll(() => page.evaluate(() => caches.keys())).toEqual([expect.stringContaining("upgraded")]);

  up = false;
  await page.goto(`${url}?screen=settings`);
  await page.getByText("Pair with your computer").waitFor();
  expect(await page.locator("meta[name=upgraded]").count()).toBe(1);
});

test("S32: pushes go through HTTPS_PROXY, unless NO_PROXY names their server", async () => {
  const computer = newComputer();
  const { file, tls } = newCertificate(computer);
  const [proxied, exempt] = await Promise.all([1, 2].map(() => startPushService({ host: COMPUTER_ADDRESS, tls })));
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url }, near) => {
    tunnels.push(url);
    const far = connect(new URL(proxied.url).port, COMPUTER_ADDRESS, () => near.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from.on("error", () => to.destroy()).pipe(to);
  });
  const HTTPS_PROXY = `http://${COMPUTER_ADDRESS}:${await listen(proxy)}`;
  Object.assign(computer.env, { HTTPS_PROXY, NO_PROXY: new URL(exempt.url).host, NODE_EXTRA_CA_CERTS: file });
  await computer.startBridge("--port", "0");
  for (const service of [proxied, exempt]) {
    expect(await computer.compa("notify", "ntfy", service.url)).toMatchObject({ code: 0 });
    expect(service.pushes).toHaveLength(1);
  }
  expect(tunnels).toEqual([new URL(proxied.url).host]);
});
