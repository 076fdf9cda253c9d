import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startTestBridge } from "../../bridge/test/harness.ts";
import { keepOffering } from "../src/offers.ts";
import { pairAs, printed, runningComputer } from "./running.ts";

const LINK = /http:\S+(?=\n)/;

test("a device pairs from the printed link, is listed with its scope, and can be renewed and revoked", async () => {
  const { compa, json, spawnCompa } = await runningComputer();
  const pairing = spawnCompa(["pair", "--host", "127.0.0.1", "--scope", "answer"]);
  await pairAs("Pixel 8", await printed(pairing.child.stdout, LINK));
  expect(await pairing.done).toMatchObject({ code: 0, stdout: expect.stringContaining("Paired with Pixel 8.") });
  const [device] = await json("devices");
  expect(device).toMatchObject({ name: "Pixel 8", scope: "answer" });
  expect((await compa("devices", "renew", device.id)).code).toBe(0);
  expect((await compa("devices", "revoke", device.id)).code).toBe(0);
  expect(await json("devices")).toEqual([]);
  expect(await compa("devices", "revoke", device.id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("compa devices"),
  });
});

test("open gives the browser a private file, not the secret, and deletes it afterwards", async () => {
  const { start, home } = await runningComputer();
  const browser = join(home, "browser");
  const seen = join(home, "arguments");
  writeFileSync(browser, `#!/bin/sh\nprintf %s "$*" >${seen}.new; mv ${seen}.new ${seen}`, { mode: 0o755 });
  const opening = start(process.execPath, [join(import.meta.dirname, "../../../dist/compa.cjs"), "open"], "", {
    BROWSER: browser,
  });
  await expect.poll(() => existsSync(seen), { timeout: 20_000 }).toBe(true);
  const page = readFileSync(seen, "utf8");
  expect(statSync(dirname(page)).mode & 0o077).toBe(0);
  await pairAs("Firefox", /url=(.*)"/.exec(readFileSync(page, "utf8"))[1]);
  expect((await opening.done).code).toBe(0);
  expect(existsSync(page)).toBe(false);
});

test("a code is replaced before it expires, and one that was scanned just before still counts", async () => {
  const bridge = await startTestBridge();
  // Offers now seem to have 20 s left when they are made.
  bridge.advance(-100_000);
  const views = [];
  const offering = keepOffering(bridge.owner, { host: "127.0.0.1" }, new AbortController().signal, (view) =>
    views.push(view),
  );
  await expect.poll(() => views.length, { timeout: 20_000 }).toBeGreaterThan(1);
  expect(views[1].url).not.toBe(views[0].url);
  await pairAs("Pixel", views[0].url);
  await offering;
  expect(views.at(-1)).toMatchObject({ kind: "paired", device: { name: "Pixel" } });
});
