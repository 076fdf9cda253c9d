import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ownerClient } from "@compa/client/node";
import { findHome } from "@compa/local/home";
import { expect, test } from "vitest";
import { terminalPage } from "../apps/mobile-expo/terminal-page.cjs";
import { FIND_VIOLATIONS } from "../apps/mobile-expo/test/axe.ts";
import { startProxy } from "../packages/bridge/test/devices-rig.ts";
import { WIDE } from "./app-scene.ts";
import { newComputer } from "./support/computer.ts";
import { newPhone } from "./support/phone.ts";

const rowsOf = (page) => async () =>
  (await page.locator(".xterm-rows > div").allTextContents())
    .map((row) => row.replaceAll("\u00a0", " ").trimEnd())
    .join("\n")
    .trimEnd();

test("a phone is granted the terminal, types, loses its link and finds the same screen", async () => {
  const computer = newComputer();
  computer.env.SHELL = "/bin/bash";
  writeFileSync(join(computer.home, ".profile"), "unset HISTFILE; PS1='\\[\\e[1;34m\\]\\W\\[\\e[m\\] $ '\n");
  const bridge = await computer.startBridge();
  const owner = ownerClient(findHome(join(computer.home, ".compa")));
  await owner.workspaces.addRoot({ folder: computer.workspace });
  // As "compa open" pairs, but through a proxy that can fail.
  const proxy = await startProxy(bridge.port);
  const { url, offerId } = await owner.devices.createOffer({ thisComputer: true });
  const { page, context, button, problems, screenshot } = await newPhone(computer, {}, process.pid);
  await page.goto(url.replace(`127.0.0.1:${bridge.port}`, proxy.host));
  const { id } = (await owner.devices.awaitPairing({ offerId })).device;
  await page.getByText("Nothing is waiting").waitFor();
  const rows = rowsOf(page);
  const shows = (text) => expect.poll(rows, { timeout: 20_000 }).toMatch(text);
  const run = (command: string) => page.keyboard.insertText(command).then(() => page.keyboard.press("Enter"));

  await computer.compa("devices", "terminal", id, "off");
  await page.goto(`http://${proxy.host}/?screen=terminal&workspace=${encodeURIComponent(computer.workspace)}`);
  await page.getByText(`compa devices terminal ${id} on`).waitFor();
  await screenshot("terminal-off");
  await computer.compa("devices", "terminal", id, "on");
  expect(await computer.json("devices")).toMatchObject([{ id, terminal: true }]);
  await shows("shop $");

  // The key row, which leaves the focus and so the keyboard where they are.
  await page.keyboard.type("echo one two ");
  await button("Pipe").tap();
  await run(" rev");
  await shows("owt eno");
  await button("Up").tap();
  await button("Ctrl").tap();
  await page.keyboard.type("w");
  await run("wc -w");
  await shows(/\n2\n/);

  // S26: the Enter that picks a candidate runs nothing.
  const touch = await context.newCDPSession(page);
  await page.keyboard.type("echo ");
  await touch.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await touch.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await touch.send("Input.insertText", { text: "日本" });
  await touch.send("Input.dispatchKeyEvent", { type: "keyUp", key: "Enter" });
  await shows(/echo 日本$/);
  await run("!");
  await shows("\n日本!\n");

  // Output stays on the screen: no title, link or clipboard. A query is answered once.
  const title = await page.title();
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText("echo pasted-$((1+1))"));
  await run(String.raw`clear; printf '\e]0;x\a\e]52;c;eA==\a\e]8;;http://127.0.0.1/\alink\e]8;;\a\n\e[6n'; read -sdR`);
  await shows(/^link\nshop \$$/);
  page.on("dialog", (dialog) => problems.push(dialog.message()));
  await page.locator(".xterm-screen").tap({ position: { x: 10, y: 8 } });
  await button("Paste").tap();
  await shows("shop $ echo pasted");
  await page.keyboard.press("Enter");
  await shows("\npasted-2");
  expect([await page.title(), context.pages().length]).toEqual([title, 1]);

  await run("yes");
  await shows(/^(y\n){20}/);
  await button("Control C").tap();
  await shows(/shop \$$/);

  await run("clear; seq 200; ls --color -A1 ~ /usr | head");
  await shows(/\n200\n.*shop \$$/s);
  for (const [type, y] of Object.entries({ touchStart: 200, touchMove: 600 })) {
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: 200, y }] });
  }
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await expect.poll(rows).not.toContain("shop $");
  await run("echo $((6*7))");
  await shows("\n42\n");
  expect(await page.evaluate(FIND_VIOLATIONS)).toEqual([]);
  await screenshot("terminal-light");
  await page.emulateMedia({ colorScheme: "dark" });
  await screenshot("terminal-dark");

  // A full-screen program, across a cut link and a reload.
  await run("seq -f 'row %g' 500 | less");
  await shows(/^row 1\n/);
  proxy.cut();
  await page.keyboard.type("jj");
  await button("Down").tap();
  await shows(/^row 4\n.*:$/s);
  const before = await rows();
  await page.reload();
  await expect.poll(rows).toBe(before);
  await page.keyboard.type("q");
  await shows("\n42\n");

  // The keyboard takes height, and the program is told. The keys stay in view.
  await page.setViewportSize({ width: 390, height: 480 });
  await expect.poll(() => page.locator(".xterm-rows > div").count()).toBeLessThan(20);
  await run("clear; tput lines");
  await shows(`${await page.locator(".xterm-rows > div").count()}\nshop`);
  const { y, height } = await button("Esc").boundingBox();
  expect(y + height).toBeLessThanOrEqual(480);

  await page.setViewportSize(WIDE.viewport);
  await expect.poll(() => page.locator(".xterm-rows > div").count()).toBeGreaterThan(25);
  await page.keyboard.press("Escape");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  await button("Keep it").click();
  await button("New terminal").click();
  await button("2 bash").waitFor();
  await shows(/^shop \$$/);
  await run("nohup sleep 600 >/dev/null 2>&1 & echo pids $$,$!.");
  await shows(/pids [\d,]+\./);
  await button("Screen reader mode").click();
  await page.getByRole("listitem").filter({ hasText: "pids" }).first().waitFor();
  expect(await page.evaluate(FIND_VIOLATIONS)).toEqual([]);
  await screenshot("terminal-wide");

  const [, pids] = /pids ([\d,]+)\./.exec(await rows());
  const living = () => spawnSync("ps", ["-o", "stat=", "-p", pids], { encoding: "utf8" }).stdout.match(/^[^Z\s]/gm);
  expect(living()).toHaveLength(2);
  bridge.child.kill("SIGKILL");
  await expect.poll(living).toBeNull();
  await computer.startBridge();
  await button("Start another").click();
  await shows(/^shop \$$/);

  // The native app's page, with the WebView's one function stood in for.
  const webView = await context.newPage();
  await webView.evaluate(
    "reports = []; ReactNativeWebView = { postMessage: (text) => reports.push(JSON.parse(text)) }; 0",
  );
  await webView.setContent(terminalPage());
  await webView.evaluate(`emulator.take({ kind: "output", text: "hello", size: { columns: 40, rows: 9 } })`);
  await expect.poll(rowsOf(webView)).toBe("hello");
  await webView.keyboard.type("a");
  expect(await webView.evaluate("reports")).toContainEqual({ kind: "input", text: "a" });
  expect(problems).toEqual([]);
});
