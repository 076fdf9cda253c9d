import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newPhone } from "../support/phone.ts";
import { newEditor } from "./support.ts";

const EDIT = join(import.meta.dirname, "../../packages/bridge/test/payloads/claude-code/permission-request-edit.json");

test("S33: three windows share a bridge, pair a phone, answer their own requests, and heal one crash", async () => {
  const editor = await newEditor();
  const { computer } = editor;
  const [blog, wiki] = ["blog", "wiki"].map((name) => join(computer.home, name));
  for (const folder of [blog, wiki]) mkdirSync(folder);
  const [shop, other, third] = await Promise.all([editor.open(), editor.open(blog), editor.open(wiki)]);
  const shows = (window, text) => expect.poll(() => window.status.innerText()).toContain(text);
  const pid = async () => (await computer.json("status")).pid;
  for (const window of [shop, other, third]) await shows(window, "0 waiting");
  const first = await pid();
  expect((await computer.json("status")).port).toBe(8765);

  await shop.run("Code Compa: Pair a Phone");
  const picture = join(computer.home, "code.png");
  await shop.webview().getByRole("img", { name: "QR code" }).screenshot({ path: picture });
  await shop.screenshot("editor-pair");
  const phone = await newPhone(computer);
  await phone.page.goto(
    execFileSync("zbarimg", ["--quiet", "--raw", picture], { encoding: "utf8", stdio: "pipe" }).trim(),
  );
  await shows(shop, "1/1 device");

  await shop.run("Code Compa: Connect Agents");
  const agents = shop.page.locator(".quick-input-widget");
  await agents.locator("input[type=text]").fill("Claude Code");
  const claude = agents.locator(".monaco-list-row", { hasText: "Claude Code" });
  if ((await claude.getAttribute("aria-checked")) !== "true") await claude.click();
  await agents.getByRole("button", { name: "OK" }).click();
  const settings = join(computer.home, ".claude/settings.json");
  await expect.poll(() => existsSync(settings) && readFileSync(settings, "utf8")).toContain("compa-hook");

  writeFileSync(join(computer.workspace, "price.js"), "export const tax = 0.2;\n");
  const payload = readFileSync(EDIT, "utf8").replaceAll("/home/dev", computer.home);
  const launcher = join(computer.home, ".compa/bin/compa-hook");
  const hook = computer.start(launcher, ["claude-code"], payload);
  await shows(shop, "1 waiting");
  expect(await other.status.innerText()).toContain("0 waiting");
  await shop.status.click();
  await shop.row("Risk:").click();
  await shop.page.locator(".monaco-diff-editor .modified .view-line", { hasText: "0.21" }).waitFor();
  await shop.screenshot("editor-diff-light");
  await shop.page.emulateMedia({ colorScheme: "dark" });
  await shop.page.locator(".monaco-workbench.vs-dark").waitFor();
  await shop.screenshot("editor-diff-dark");
  await shop.allow(() => hook.child.exitCode !== null);
  expect((await hook.done).stdout).toContain('"behavior":"allow"');
  expect((await computer.compa("log")).stdout).toContain("the editor");

  const asked = computer.spawnCompa(["ask", "--command", "npm test"]);
  await shows(shop, "1 waiting");
  await phone.button("Allow").click();
  expect((await asked.done).code).toBe(0);
  await shows(shop, "0 waiting");
  await phone.context.close();

  const critical = computer.spawnCompa(["ask", "--command", "rm -rf ~"]);
  await shop.row("Risk: critical").click();
  await shop.allow(() => shop.page.getByText("This is critical").isVisible());
  await computer.inbox(1);
  await shop.type("allow");
  expect((await critical.done).code).toBe(0);

  // Whichever of the three started the bridge, the two that did not stay last are closed in turn.
  await third.page.goto("about:blank");
  expect(await pid()).toBe(first);
  process.kill(first, "SIGKILL");
  await expect.poll(async () => ![null, first].includes(await pid())).toBe(true);
  const second = await pid();
  const waiting = computer.spawnCompa(["ask", "--command", "npm test"]);
  await shows(shop, "1 waiting");
  await shows(other, "0 waiting");
  process.kill(second, "SIGKILL");
  await other.page.bringToFront();
  await other.toast("crashed again").getByRole("button", { name: "Restart Bridge" }).click();
  await shows(other, "0 waiting");
  await other.page.goto("about:blank");
  await shop.page.bringToFront();
  await shop.row("Run a command").hover();
  await shop.row("Run a command").getByRole("button", { name: "Deny" }).click();
  expect((await waiting.done).code).toBe(1);

  await shop.run("Code Compa: Disconnect Agents");
  await agents.locator("input[type=text]").fill("Claude Code");
  await claude.click();
  await agents.getByRole("button", { name: "OK" }).click();
  await shop.toast("Disconnected Claude Code").waitFor();
  expect(existsSync(settings) ? readFileSync(settings, "utf8") : "").not.toContain("compa-hook");

  // An update deletes the extension's folder.
  rmSync(editor.extensions, { recursive: true });
  const later = computer.start(launcher, ["claude-code"], payload);
  const [request] = await computer.inbox(1);
  await computer.compa("answer", request.id, "deny");
  expect((await later.done).stdout).toContain('"behavior":"deny"');
});
