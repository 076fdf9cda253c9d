import { expect, test } from "vitest";
import { newScene } from "./app-scene.ts";
import { newComputer } from "./support/computer.ts";
import { setPhoneReachable } from "./support/network.ts";
import { newPhone } from "./support/phone.ts";

const deviceIds = async (computer) => (await computer.json("devices")).map(({ id }) => id);

test("S11: on plain HTTP a scan pairs with no click, leaves no secret behind, and answers", async () => {
  const { page, context, button, ask, see } = await newScene();
  const withheld = () => [
    isSecureContext,
    crypto.subtle,
    crypto.randomUUID,
    navigator.clipboard,
    navigator.mediaDevices,
  ];
  expect((await page.evaluate(withheld)).filter(Boolean)).toEqual([]);
  const { entries } = await (await context.newCDPSession(page)).send("Page.getNavigationHistory");
  expect(entries.filter(({ url }) => url.includes("#"))).toEqual([]);

  const { settled } = await ask("npm test");
  await expect.poll(() => page.title()).toBe("(1) Code Compa");
  expect(await page.locator('link[rel="icon"]').getAttribute("href")).toBe("./icon-waiting.svg");
  await page.reload();
  await button("Allow").tap();
  expect((await settled).answer.optionId).toBe("allow");
  await see("Delivered.");
  await expect.poll(() => page.title()).toBe("Code Compa");

  await button("Settings").tap();
  await page.reload();
  await see("This page came over plain HTTP");
  await button("Pair again").tap();
  await see("This page cannot use the camera");
  await page.goBack();
  await page.goBack();
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
});

test("a new offer replaces the device, in every tab, and a spent one changes nothing", async () => {
  const { page, context, computer, see, ask } = await newScene();
  const otherTab = await context.newPage();
  await otherTab.goto(page.url());
  // The first changes only the fragment; the second loads the page anew.
  for (const anew of [false, true]) {
    const [before] = await deviceIds(computer);
    const { url } = await computer.json("pair");
    if (anew) await page.goto("about:blank");
    await page.goto(url);
    await expect.poll(() => deviceIds(computer)).toEqual([expect.not.stringMatching(before)]);
    await see("Nothing is waiting");
    await page.goto(url);
    await see("This code has been used or has expired");
  }
  await ask("npm run lint");
  await see("npm run lint");
  await otherTab.getByText("npm run lint").waitFor();
});

test("another computer's offer asks first", async () => {
  const { page, computer, bridge, button, see } = await newScene();
  await computer.compa("stop");
  const other = newComputer();
  await other.startBridge("--port", String(bridge.port));
  const { url } = await other.json("pair");
  await page.goto(url);
  await see("Switch to another computer?");
  expect(await deviceIds(other)).toEqual([]);
  await button("Switch computer").tap();
  await see("Nothing is waiting");
  expect(await deviceIds(other)).toHaveLength(1);
});

test("a pasted link pairs where storage is blocked, and the app says that it will forget", async () => {
  const computer = newComputer();
  await computer.startBridge();
  const { page, context, button, problems } = await newPhone(computer);
  await context.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Access is denied.", "SecurityError");
      },
    }),
  );
  const { url } = await computer.json("pair");
  await page.goto(new URL(url).origin);
  const box = page.getByRole("textbox", { name: "Pairing link" });
  await box.fill("not a link");
  await button("Pair").tap();
  await page.getByRole("alert").waitFor();
  expect(await box.inputValue()).toBe("not a link");
  await box.fill(` ${url}\n`);
  await button("Pair").tap();
  await page.getByText("Nothing is waiting").waitFor();
  await page.getByText("Storage is blocked here").waitFor();
  expect(problems).toEqual([]);
});

test("S13: a revoked phone says that it was removed, and a new scan brings it back", async () => {
  const { page, computer, button, ask, see } = await newScene();
  await ask("npm test");
  await button("Allow").waitFor();
  await computer.compa("devices", "revoke", ...(await deviceIds(computer)));
  await see("removed from this computer");
  expect(await button("Allow").count()).toBe(0);
  expect(await page.title()).toBe("Code Compa");
  await page.reload();
  await see("removed from this computer");
  await page.goto((await computer.json("pair")).url);
  await button("Allow").waitFor();
  expect(await deviceIds(computer)).toHaveLength(1);

  await button("Settings").tap();
  await button("Unpair").tap();
  await button("Unpair this device").tap();
  await see("Pair with your computer");
  await expect.poll(() => deviceIds(computer)).toEqual([]);
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});

test("S10: back from a suspension that killed the link, the app is current within three seconds", async () => {
  const { page, context, ask, computer, see } = await newScene();
  const gone = await ask("echo settled meanwhile");
  await see("echo settled meanwhile");
  const session = await context.newCDPSession(page);
  await session.send("Page.setWebLifecycleState", { state: "frozen" });
  setPhoneReachable(false);
  try {
    // The old sockets end while nothing can tell the phone so.
    await computer.compa("stop");
    await computer.startBridge();
    await computer.compa("answer", gone.id, "deny");
    for (const command of ["echo one", "echo two", "echo three"]) await ask(command);
  } finally {
    setPhoneReachable(true);
  }
  const back = Date.now();
  await session.send("Page.setWebLifecycleState", { state: "active" });
  await see("echo three");
  expect(Date.now() - back).toBeLessThan(3000);
  expect(await page.getByText(/^echo \w+$/).allTextContents()).toEqual(["echo one", "echo two", "echo three"]);
  expect(await page.getByRole("status", { name: "Connection" }).textContent()).toBe("Connected");
  await see("Denied by the command line");
});

test("an answer goes through with seven tabs open, and every tab shows it", async () => {
  const { page, context, ask } = await newScene();
  const tabs = [page];
  while (tabs.length < 7) {
    const tab = await context.newPage();
    await tab.goto(page.url());
    await tab.getByText("Nothing is waiting").waitFor();
    tabs.push(tab);
  }
  const { settled } = await ask("npm test");
  await tabs[3].getByRole("button", { name: "Allow", exact: true }).tap();
  expect((await settled).answer.optionId).toBe("allow");
  await Promise.all(tabs.map((tab) => tab.getByText("Allowed by").first().waitFor()));
});
