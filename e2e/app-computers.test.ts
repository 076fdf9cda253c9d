import { once } from "node:events";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:https";
import { extname, join } from "node:path";
import { devices } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { FIND_VIOLATIONS } from "../apps/mobile-expo/test/axe.ts";
import { claudePayload } from "../packages/bridge/test/harness.ts";
import { askerOf, newScene, WIDE } from "./app-scene.ts";
import { COMPA, firstLine, newComputer } from "./support/computer.ts";
import { cable, ipOn } from "./support/machines.ts";
import { COMPUTER_ADDRESS } from "./support/network.ts";
import { newPhone, pairedPhone } from "./support/phone.ts";
import { startBridgeWithRelay, startHttpsRelay } from "./support/relay.ts";

const IPHONE = { userAgent: devices["iPhone 14"].userAgent };
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml" };

/** A computer with a host name of its own, whose bridge uses the relay. */
async function computerNamed(name, relay, ...remoteArgs) {
  const computer = newComputer();
  computer.startBridge = async (...args) => {
    const named = ["--uts", "sh", "-c", 'hostname "$0" && exec "$@"', name, process.execPath, COMPA, "bridge", ...args];
    const bridge = computer.start("unshare", named);
    await firstLine(bridge.child);
    return bridge;
  };
  const bridge = await startBridgeWithRelay(computer, relay, ...remoteArgs);
  return { ...computer, bridge, ask: askerOf(computer) };
}

const see = (page, text) => page.getByText(text).first().waitFor();
const status = (page) => expect.poll(() => page.getByRole("status", { name: "Connection" }).textContent());

async function add({ page, button }, computer, ...pairArgs) {
  await page.goto((await computer.json("pair", ...pairArgs)).url);
  await button("Add computer").click();
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
}

async function inspect({ page, screenshot }, name) {
  // Polled, since a button may still be fading in.
  await expect.poll(() => page.evaluate(FIND_VIOLATIONS)).toEqual([]);
  await screenshot(`computers-${name}`);
}

test("two computers share one inbox, sessions, search and decisions, and one that hangs or is removed stops nothing", async () => {
  const relay = await startHttpsRelay();
  const [laptop, server] = await Promise.all(["laptop", "build-box"].map((name) => computerNamed(name, relay)));
  const phone = await pairedPhone(laptop);
  const { page, button } = phone;
  const card = (text) => page.getByRole("article").filter({ hasText: text });
  const first = await laptop.ask("npm test");
  expect(await card("npm test").textContent()).not.toContain("laptop");

  await page.goto((await server.json("pair")).url);
  await see(page, "Add another computer?");
  await inspect(phone, "add");
  await button("Cancel").tap();
  expect(await server.json("devices")).toEqual([]);
  await add(phone, server, "--workspace", server.workspace);
  await status(page).toBe("Connected");
  const place = await card("npm test").boundingBox();
  const second = await server.ask("npm run lint");
  await card("npm run lint").getByText("build-box").waitFor();
  const third = await laptop.ask("npm run build");
  await card("npm run build").getByText("laptop").waitFor();
  expect(await page.getByText(/^npm /).allTextContents()).toEqual(["npm test", "npm run lint", "npm run build"]);
  expect(await card("npm test").boundingBox()).toEqual(place);
  expect(await page.title()).toBe("(3) Code Compa");
  await inspect(phone, "inbox");

  await card("npm run lint").getByRole("button", { name: "Open", exact: true }).tap();
  await page.reload();
  await button("Deny").tap();
  expect((await second.settled).answer.optionId).toBe("deny");
  await card("npm test").getByRole("button", { name: "Allow" }).tap();
  expect((await first.settled).answer.optionId).toBe("allow");
  await button("Past decisions").tap();
  const rows = (region) =>
    expect.poll(() => page.getByRole("region", { name: region }).getByRole("button").allTextContents());
  await rows("Decisions, newest first").toEqual(
    [/npm test.*laptop/, /npm run lint.*build-box/].map((row) => expect.stringMatching(row)),
  );
  await button("Back").tap();

  // One session id on both, as when a home folder is copied.
  for (const [computer, prompt] of [
    [laptop, "Fix the rounding"],
    [server, "Test the rounding"],
  ]) {
    await computer.hook(claudePayload("user-prompt-submit", { prompt, cwd: computer.workspace })).done;
  }
  await button("Sessions").tap();
  await Promise.all([see(page, "Fix the rounding"), see(page, "Test the rounding")]);
  await inspect(phone, "sessions");
  await button("Search").tap();
  await page.getByRole("textbox").fill("rounding");
  await rows("Results").toEqual([/^build-box.*Test/, /^laptop.*Fix/].map((row) => expect.stringMatching(row)));
  await page.getByRole("button", { name: /^build-box/ }).tap();
  await page.getByRole("region", { name: "Timeline" }).getByText("Test the rounding").waitFor();

  await page.goto(`${relay.url}/?screen=settings`);
  await status(page).toBe("Connected");
  await page.getByRole("switch", { name: "Away from all" }).tap();
  await see(page, "Connected through the relay · Away");
  await see(page, "Connected through the relay · 1 workspace");
  await inspect(phone, "settings");
  await button("build-box").tap();
  await see(page, server.workspace);
  await page.getByRole("switch", { name: "Away", checked: false, disabled: true }).waitFor();
  expect((await laptop.json("away")).away).toBe(true);
  await inspect(phone, "computer");

  server.bridge.child.kill("SIGSTOP");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(relay.url);
  await button("Allow").tap();
  expect((await third.settled).answer.optionId).toBe("allow");
  await status(page).toBe("1 of 2 connected");
  await laptop.ask("git push");
  await button("build-box: The computer is out of reach").waitFor();
  await inspect(phone, "offline-dark");
  server.bridge.child.kill("SIGCONT");
  await status(page).toBe("Connected");

  const doomed = await server.ask("make deploy");
  await page.setViewportSize(WIDE.viewport);
  await page.getByRole("button", { name: /make deploy/ }).click();
  await inspect(phone, "wide");
  expect(page.url()).toContain(doomed.id);
  await server.compa("devices", "revoke", (await server.json("devices"))[0].id);
  await see(page, "This device was removed from this computer");
  await button("Go to the inbox").click();
  await button("build-box: This device was removed").click();
  expect(await page.title()).toBe("(1) Code Compa");
  await button("Unpair").click();
  await button("Remove build-box").click();
  await status(page).toBe("Connected");
  expect(await page.getByText("build-box").count()).toBe(0);
  expect(phone.problems).toEqual([]);
});

test("S31: from a static folder under a path, the phone says whether the network, the relay or the computer is out of reach", async () => {
  const relay = await startHttpsRelay();
  const folder = join(relay.operator.home, "site", "tools", "compa");
  expect((await relay.operator.compa("relay", "app", folder)).code).toBe(0);
  const host = createServer(
    { cert: readFileSync(relay.cert), key: readFileSync(relay.key) },
    async (request, response) => {
      const path = request.url.split("?")[0].replace(/\/$/, "/index.html");
      const body = await readFile(join(relay.operator.home, "site", path)).catch(() => undefined);
      response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "text/plain" }).end(body);
    },
  );
  await once(host.listen(0), "listening");
  onTestFinished(() => host.close().closeAllConnections());
  const appUrl = `https://${COMPUTER_ADDRESS}:${host.address().port}/tools/compa/`;
  const computer = await computerNamed("laptop", relay, "--app-url", appUrl);
  const phone = await newPhone(computer);
  const { page, context, button } = phone;
  const missing = [];
  context.on(
    "response",
    (reply) => reply.status() === 404 && !reply.url().startsWith(relay.url) && missing.push(reply.url()),
  );
  await page.goto((await computer.json("pair")).url);
  const { settled } = await computer.ask("npm test");
  await button("Allow").tap();
  expect((await settled).answer.optionId).toBe("allow");
  await button("Settings").tap();
  await button("Move to the home screen or another browser").tap();
  await page.reload();
  await button("Copy a pairing link").tap();
  await see(page, `${appUrl}#`);
  await button("Back").tap();

  await computer.compa("stop");
  await see(page, "The computer did not answer");
  await relay.kill();
  await see(page, "The relay cannot be reached");
  await inspect(phone, "relay-down");
  await context.setOffline(true);
  await see(page, "This device has no network");
  await context.setOffline(false);
  await relay.start();
  await computer.startBridge();
  await status(page).toBe("Connected");
  expect([...missing, ...phone.problems]).toEqual([]);

  await page.evaluate(() => document.head.append(Object.assign(document.createElement("script"), { text: "1" })));
  await expect.poll(() => phone.problems.join()).toContain("script-src");
});

test("six computers share a relay over HTTP/2, and over HTTP/1.1 five go on and the sixth is explained", async () => {
  const relay = await startHttpsRelay();
  const all = await Promise.all([1, 2, 3, 4, 5, 6].map((number) => computerNamed(`box-${number}`, relay)));
  const answerAll = async ({ page }, computers) => {
    const asked = await Promise.all(computers.map((computer) => computer.ask("npm test")));
    for (let left = asked.length; left > 0; left--) {
      await expect.poll(() => page.title()).toBe(`(${left}) Code Compa`);
      await page.getByRole("button", { name: "Allow", exact: true }).first().tap();
    }
    for (const { settled } of asked) expect((await settled).answer.optionId).toBe("allow");
  };
  const phone = await pairedPhone(all[0]);
  for (const computer of all.slice(1)) await add(phone, computer);
  await status(phone.page).toBe("Connected");
  await answerAll(phone, all);
  await phone.button("Settings").tap();
  await phone.page.getByRole("switch", { name: "Away from all" }).tap();
  await expect.poll(() => phone.page.getByText("· Away").count()).toBe(6);
  await phone.button("box-2").tap();
  await phone.page.getByRole("switch", { name: "Away", checked: true }).tap();
  await phone.button("Back").tap();
  await expect.poll(() => phone.page.getByText("· Away").count()).toBe(5);

  const storageState = await phone.context.storageState();
  await phone.context.close();
  const older = await newPhone(all[1], { flags: ["--disable-http2"], storageState });
  await older.page.goto(relay.url);
  await status(older.page).toBe("5 of 6 connected");
  const leftOut = older.page.getByRole("button", { name: /^box-\d: / });
  const number = Number((await leftOut.textContent()).match(/\d/));
  await answerAll(
    older,
    all.filter((_, index) => index + 1 !== number),
  );
  await leftOut.tap();
  await see(older.page, "all that a browser can hold over HTTP/1.1");
});

test("S12: an iPhone is guided to the Home Screen, whose app starts empty with a spent code and pairs with one paste", async () => {
  const computer = newComputer();
  await computer.startBridge();
  const { url: spent } = await computer.json("pair");
  const safari = await newPhone(computer, IPHONE);
  await safari.page.goto(spent);
  await safari.button("Add to Home Screen").waitFor();
  await inspect(safari, "iphone-hint");
  await safari.button("Add to Home Screen").tap();
  await see(safari.page, "Tap Share");
  const manifest = await safari.page.evaluate(async () => document.querySelector('link[rel="manifest"]').href);
  expect((await (await safari.page.request.get(manifest)).json()).start_url).not.toMatch(/[#?]/);
  await safari.button("Copy a pairing link").tap();
  await see(safari.page, "Copied.");
  await inspect(safari, "iphone-guide");
  expect(safari.page.url()).not.toContain("#");

  // Storage of its own, and the same clipboard.
  const installed = await safari.context.browser().newContext({ ...IPHONE, viewport: safari.page.viewportSize() });
  await installed.addInitScript(() => Object.defineProperty(navigator, "standalone", { value: true }));
  const page = await installed.newPage();
  await page.goto(spent);
  await see(page, "Paste your pairing link");
  expect(await page.getByRole("alert").count()).toBe(0);
  expect(await page.evaluate(FIND_VIOLATIONS)).toEqual([]);
  await page.screenshot({ path: join(import.meta.dirname, "artifacts/computers-iphone-installed.png") });
  await page.getByRole("textbox", { name: "Pairing link" }).press("Control+V");
  await see(page, "Nothing is waiting");
  const [before, successor] = await computer.json("devices");
  expect(successor).toMatchObject({ scope: before.scope, successorOf: before.id });

  await page.goto("about:blank");
  await page.goto(spent);
  const { settled } = await askerOf(computer)("npm test");
  await page.getByRole("button", { name: "Allow", exact: true }).click();
  expect((await settled).answer.by.deviceId).toBe(successor.id);
  expect(await page.getByText(/has been used|Add to Home Screen/).count()).toBe(0);
  expect(safari.problems).toEqual([]);
});

test("a plain-HTTP page keeps what release 0.1.0 saved, stays with its computer, and moves to HTTPS once the desk agrees", async () => {
  const scene = await newScene();
  const { page, computer, button, ask } = scene;
  const socket = { CLAUDE_CODE_MESSAGING_SOCKET: join(computer.home, "inbox.sock"), CLAUDE_CODE_MESSAGING_TOKEN: "t" };
  await computer.hook(claudePayload("user-prompt-submit"), socket).done;
  const [{ id: session }] = await computer.json("sessions");
  await page.evaluate((session) => {
    const [id] = JSON.parse(localStorage.getItem("compa.computers"));
    const { bridgeKey, computer, secretKey, addresses } = JSON.parse(localStorage.getItem(`compa.pairing.${id}`));
    localStorage.clear();
    localStorage.setItem("compa.pairing", JSON.stringify({ bridgeKey, computer, secretKey, addresses }));
    localStorage.setItem("compa.outbox", JSON.stringify([{ key: "k", bridgeKey, session, text: "Now commit" }]));
  }, session);
  await page.goto(new URL(`/?screen=sessions&session=${encodeURIComponent(session)}`, page.url()).href);
  await see(page, "Queued until the turn ends");
  await expect.poll(() => page.evaluate(() => localStorage.getItem("compa.pairing"))).toBeNull();
  await page.goto(new URL(`/?request=${(await ask("npm test")).id}`, page.url()).href);
  await see(page, "npm test");

  const relay = await startHttpsRelay();
  const other = await computerNamed("build-box", relay);
  await page.goto(new URL("/?screen=pair", page.url()).href);
  await page.getByRole("textbox").fill((await other.json("pair")).url);
  await button("Pair").tap();
  await see(page, "can reach no other");
  await button("Close the message").tap();

  await computer.compa("stop");
  computer.env.NODE_EXTRA_CA_CERTS = relay.cert;
  await computer.startBridge();
  await computer.compa("remote", relay.url, "--token", relay.token);
  await button("Settings").tap();
  await status(page).toBe("Connected");
  await inspect(scene, "settings-one");
  await button("Move to the home screen or another browser").tap();
  await button(`Move to ${new URL(relay.url).host}`).tap();
  await see(page, "compa devices move");
  await inspect(scene, "move");
  await computer.compa("devices", "move", (await computer.json("devices"))[0].id);
  await button(`Move to ${new URL(relay.url).host}`).tap();
  await button("Allow").waitFor();
  expect(page.url()).toBe(`${relay.url}/`);
});

test("a pairing says when it is on another network, and when it has expired", async () => {
  const { page, computer, see } = await newScene();
  const phone = process.env.E2E_PHONE_NAMESPACE;
  cable([process.pid, "192.168.78.2"], [phone, "192.168.78.3"]);
  await computer.compa("stop");
  ipOn(phone, `route add ${COMPUTER_ADDRESS} via 192.168.78.2`);
  await computer.startBridge();
  await see("This pairing belongs to another network");
  await computer.compa("stop");
  ipOn(phone, `route delete ${COMPUTER_ADDRESS} via 192.168.78.2`);
  computer.env.NODE_OPTIONS = "--import=data:text/javascript,{const{now}=Date;Date.now=()=>now()+8*864e5}";
  await computer.startBridge();
  // With no device left, the bridge listens on the network only for an offer.
  const { url } = await computer.json("pair");
  await page.reload();
  await see("This pairing has expired");
  await page.goto(url);
  await see("Nothing is waiting");
});
