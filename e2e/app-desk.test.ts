// The workbench as `compa open` gives it, in a browser with a profile of its own.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { WIDE } from "./app-scene.ts";
import { playClaude } from "./app-session-scene.ts";
import { newShop } from "./shop-scene.ts";

const FIRST_LOAD_BUDGET = 250_000;
const SECRET = "hunter2hunter2";

/** Keeps the browser's real notifications for the test to read, and lets it say when the window is behind another. */
function watchNotifications() {
  window.shown = [];
  window.Notification = new Proxy(Notification, {
    construct(Real, args) {
      const notification = new Real(...args);
      const close = notification.close.bind(notification);
      notification.close = () => close(Object.assign(notification, { closed: true }));
      window.shown.push(notification);
      return notification;
    },
  });
  document.hasFocus = () => !window.behind;
}

test("compa open gives a workbench that installs, keeps its place and sizes, notifies, and takes no stray key for an answer", async () => {
  const { computer } = await newShop([]);
  const opened = join(computer.home, "opened");
  computer.env.BROWSER = join(computer.home, "browser");
  writeFileSync(computer.env.BROWSER, `#!/bin/sh\nprintf %s "$1" > "${opened}"\n`, { mode: 0o755 });
  writeFileSync(opened, "");
  await computer.startBridge();
  const context = await chromium.launchPersistentContext(join(computer.home, "profile"), {
    ...WIDE,
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    env: computer.env,
    args: ["--disable-gpu"],
  });
  onTestFinished(() => context.close());
  await context.addInitScript(watchNotifications);
  const page = await context.newPage();
  const { keyboard } = page;
  const button = (name) => page.getByRole("button", { name, exact: true });
  const see = (text) => page.getByText(text).first().waitFor();

  const opening = computer.compa("open");
  await expect.poll(() => readFileSync(opened, "utf8")).not.toBe("");
  await page.goto(`file://${readFileSync(opened, "utf8")}`, { waitUntil: "commit" });
  await see("Nothing is waiting");
  expect((await opening).code).toBe(0);
  const bytes = await page.evaluate(() =>
    performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0),
  );
  console.log(`A wide screen's first load: ${bytes} bytes`);
  expect(bytes).toBeGreaterThan(FIRST_LOAD_BUDGET / 2);
  expect(bytes).toBeLessThan(FIRST_LOAD_BUDGET);
  const devtools = await context.newCDPSession(page);
  expect((await devtools.send("Page.getAppManifest")).errors).toEqual([]);
  expect(await devtools.send("Page.getInstallabilityErrors")).toEqual({ installabilityErrors: [] });

  // The palette finds a session and a file, and the address alone brings both back.
  const agent = playClaude(computer, computer.workspace);
  await agent.listen();
  agent.prompt("Fix the tax rate");
  for (const [name, text] of [
    ["Fix the tax", "Interrupt"],
    ["tax.ts", "RATES"],
  ]) {
    await keyboard.press("Control+k");
    await keyboard.type(name);
    await page.getByRole("option", { name, selected: true }).waitFor();
    await keyboard.press("Enter");
    await see(text);
  }
  const width = async (name) => (await page.locator(`#pane-${name}`).boundingBox()).width;
  const before = { navigator: await width("navigator"), agent: await width("agent") };
  await page.getByRole("separator", { name: "Size of the navigator" }).press("ArrowRight");
  const edge = await page.getByRole("separator", { name: "Size of the agent" }).boundingBox();
  await page.mouse.move(edge.x + 4, 400);
  await page.mouse.down();
  await page.mouse.move(edge.x - 96, 400, { steps: 3 });
  await page.mouse.up();
  await page.reload();
  await see("RATES");
  await page.getByRole("treeitem", { name: "checkout.ts" }).waitFor();
  expect([await width("navigator"), await width("agent")]).toEqual([before.navigator + 16, before.agent + 100]);

  // The terminal opens under the file, keeps Ctrl+K for its shell, and gives up F6.
  const focusedPane = () => page.evaluate(() => document.activeElement.closest('[id^="pane-"]')?.id);
  await keyboard.press("Control+Backquote");
  await expect.poll(() => page.evaluate(() => document.activeElement.ariaLabel)).toBe("Terminal input");
  await keyboard.press("Control+k");
  await keyboard.press("F6");
  expect(await focusedPane()).toBe("pane-agent");
  await keyboard.press("Control+Backquote");
  await expect.poll(focusedPane).toBe("pane-centre");

  // A card comes while the person types. No key of a sentence, no shortcut and no held Enter answers it.
  const message = page.getByRole("textbox", { name: "Message for the agent" });
  await keyboard.type("ga");
  await expect.poll(() => message.evaluate((box) => box === document.activeElement)).toBe(true);
  const asked = await agent.ask("npm run build");
  await button("Allow").click({ trial: true });
  await keyboard.type("y a c gi gr ? /\n ");
  expect(await message.inputValue()).toBe("y a c gi gr ? /\n ");
  await message.blur();
  await keyboard.type("gr");
  await expect.poll(() => page.evaluate(() => document.activeElement.role)).toBe("article");
  await keyboard.type("ya \n");
  await button("Allow").focus();
  await keyboard.press("Control+k");
  await keyboard.type("dark theme");
  for (let repeat = 0; repeat < 3; repeat++) await keyboard.down("Enter");
  await keyboard.up("Enter");
  await keyboard.press("?");
  await page.getByRole("dialog", { name: "Keyboard shortcuts" }).waitFor();
  await keyboard.press("Escape");
  expect(await computer.json("inbox")).toHaveLength(1);
  await button("Allow").click();
  expect((await asked.done).stdout).toContain('"allow"');

  const shown = () => page.evaluate(() => window.shown.map(({ title, body, closed }) => ({ title, body, closed })));
  await context.grantPermissions(["notifications"]);
  await button("Turn on desktop notifications").click();
  await button("Turn off desktop notifications").waitFor();
  await agent.ask("npm run lint");
  await see("npm run lint");
  expect(await shown()).toEqual([]);
  await page.evaluate(() => Object.assign(window, { behind: true }) && undefined);
  await agent.ask(`deploy --password ${SECRET}`);
  await expect.poll(shown).toMatchObject([{ title: "Claude Code needs you in shop", body: "High risk · 2 waiting" }]);
  await page.evaluate(() => window.shown[0].dispatchEvent(new Event("click")));
  await page.getByRole("article").getByText("deploy --password").first().waitFor();
  await agent.ask("npm run test");
  await expect.poll(shown).toHaveLength(2);
  const last = (await computer.inbox(3)).find(({ command }) => command === "npm run test");
  await computer.compa("answer", last.id, "deny");
  await expect.poll(async () => (await shown())[1].closed).toBe(true);
});
