import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium, devices } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { TRUST_FLAG } from "./certificate.ts";

const ARTIFACTS = join(import.meta.dirname, "../artifacts");
const PHONE = { ...devices["Pixel 7"], viewport: { width: 390, height: 844 }, deviceScaleFactor: 2 };

/**
 * Real Chromium in the phone's network namespace, closed when the test ends. `problems` collects the pages' uncaught
 * errors and breaches of the content security policy. `options` are those of a Playwright context, and `flags`
 * for Chromium.
 */
export async function newPhone(computer, { flags = [], ...options } = {}, namespace = process.env.E2E_PHONE_NAMESPACE) {
  if (!namespace) throw new Error('Run these tests with "npm run test:e2e".');
  const executablePath = join(computer.home, "chromium");
  writeFileSync(executablePath, `#!/bin/sh\nexec nsenter --target=${namespace} --net chromium "$@"\n`, { mode: 0o755 });
  const browser = await chromium.launch({
    executablePath,
    env: computer.env,
    args: ["--disable-gpu", TRUST_FLAG, ...flags],
  });
  onTestFinished(() => browser.close());
  const context = await browser.newContext({ ...PHONE, screen: options.viewport ?? PHONE.viewport, ...options });
  context.setDefaultTimeout(20_000);
  const problems = [];
  context.on("weberror", (error) => problems.push(String(error.error())));
  context.on("console", (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()));
  const page = await context.newPage();
  return {
    context,
    page,
    problems,
    button: (name) => page.getByRole("button", { name, exact: true }),
    /** Keeps a finger on a control until it is gone, as Allow on a critical card needs. A name means that button. */
    async hold(target = "Allow") {
      const control = typeof target === "string" ? page.getByRole("button", { name: target, exact: true }) : target;
      await control.click({ trial: true });
      const [element, box] = [await control.elementHandle(), await control.boundingBox()];
      const touch = await context.newCDPSession(page);
      const touchPoints = [{ x: box.x + box.width / 2, y: box.y + box.height / 2 }];
      await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
      await element.waitForElementState("hidden");
      await touch.send("Input.dispatchTouchEvent", { type: "touchCancel", touchPoints: [] });
    },
    /** Saves the screen in e2e/artifacts, for a person to look at. */
    async screenshot(name) {
      mkdirSync(ARTIFACTS, { recursive: true });
      await page.screenshot({ path: join(ARTIFACTS, `${name}.png`) });
    },
  };
}

/** A phone that has opened the link in a new QR code, and is connected. `pairArgs` go to `compa pair`. */
export async function pairedPhone(computer, options = {}, pairArgs = []) {
  const phone = await newPhone(computer, options);
  const connected = async () => (await computer.json("devices")).filter((device) => device.connected).length;
  const before = await connected();
  const { url } = await computer.json("pair", ...pairArgs);
  await phone.page.goto(url);
  await expect.poll(connected).toBe(before + 1);
  return phone;
}
