import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { newEditor } from "./support.ts";

const KEY = "scripted-key";
const TOKEN = `ghp_${"Ab1".repeat(12)}`;
const STILL = { name: "none" };

/** Holds each request until the test answers it. */
async function scriptedModel() {
  const requests = [];
  const server = createServer(async (request, response) => {
    const say = (content) =>
      response.end(JSON.stringify({ choices: [{ message: { content } }], usage: { total_tokens: 321 } }));
    requests.push({ url: request.url, key: request.headers.authorization, body: await json(request), say });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, origin: `http://127.0.0.1:${server.address().port}` };
}

function animationOf(locator) {
  return locator.evaluate((element) => {
    const style = getComputedStyle(element);
    const count = Number(style.animationIterationCount.replace("infinite", "Infinity"));
    const totalMs = Math.round(count * Number.parseFloat(style.animationDuration) * 1000);
    return { name: style.animationName, count, totalMs, fill: style.animationFillMode };
  });
}

function restingTransform(locator) {
  return locator.evaluate((element) => {
    for (const animation of element.getAnimations()) animation.finish();
    return getComputedStyle(element).transform;
  });
}

test("typing makes the buddy speak, nothing leaves when a gate fails, and it moves as specified", async () => {
  const model = await scriptedModel();
  const editor = await newEditor({
    settings: {
      "compa.buddy.endpoint": `${model.origin}/v1`,
      "editor.quickSuggestions": { other: "off" },
      "security.workspace.trust.enabled": true,
      "security.workspace.trust.startupPrompt": "never",
    },
  });
  const { computer } = editor;
  mkdirSync(join(computer.workspace, ".vscode"));
  const files = {
    ".env": "A=1\n",
    "cart.py": `gh = connect("${TOKEN}")\n\n`,
    ".vscode/settings.json": JSON.stringify({ "compa.buddy.endpoint": `${model.origin}/from-workspace` }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(computer.workspace, name), text);
  const win = await editor.open();
  const { page } = win;
  const view = win.webview();
  const [buddy, speech, avatar] = [view.getByTestId("buddy"), view.getByTestId("speech"), view.getByRole("img")];
  const footer = () => view.locator("footer").innerText();
  async function edit(name) {
    await page.locator(".command-center-center").click();
    await page.locator(".quick-input-box input").fill(join(computer.workspace, name));
    await page.locator(".quick-input-list .monaco-list-row", { hasText: name }).first().click();
    await page.locator(`.monaco-editor[data-uri$="/${name}"] .view-lines`).click();
    await page.keyboard.press("Control+End");
  }

  await win.run("Focus on Buddy View");
  await view.getByText("this workspace is not trusted").waitFor();
  await view.getByRole("button", { name: "Manage Trust" }).click();
  await page
    .locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ })
    .first()
    .click();

  // It asks for a key and names the endpoint, which the workspace could not change.
  await page.locator(".quick-input-message", { hasText: `${model.origin}/v1.` }).waitFor();
  await win.type(KEY);
  await page.locator(".monaco-modal-editor-block .codicon-close:visible").last().click();
  await expect.poll(footer).toContain("0 of 200 requests");
  const policy = await view.locator("meta[http-equiv]").getAttribute("content");
  expect(policy).toMatch(/^default-src 'none'; script-src 'nonce-[\w-]+';/);
  expect(policy).not.toContain("unsafe");

  await edit(".env");
  await page.keyboard.type("DATABASE=postgres-on-the-big-machine-in-the-basement-of-the-shop");
  await expect.poll(footer).toContain("a secret file");
  await edit("cart.py");
  await page.keyboard.type("total = 0\n");
  await expect.poll(footer).toContain("a small change");
  expect(model.requests).toEqual([]);

  // One pause in five is left to chance, so type on until one passes.
  await page.keyboard.type("total += sum(item.price * item.count for item in cart.items)");
  await expect
    .poll(
      async () => {
        if (model.requests.length === 0 && (await footer()).includes("sat this one out")) await page.keyboard.type(" ");
        return model.requests.length;
      },
      { interval: 3_500, timeout: 120_000 },
    )
    .toBe(1);
  const [request] = model.requests;
  expect(request).toMatchObject({ url: "/v1/chat/completions", key: `Bearer ${KEY}`, body: { model: "gpt-4o-mini" } });
  expect(request.body.messages.at(-1).content).toContain('connect("[hidden]")');
  expect(request.body.messages.at(-1).content).toContain("item.price * item.count");
  expect(request.body.messages[0].content).not.toContain("Mood: roasting");
  await expect.poll(() => animationOf(avatar)).toMatchObject({ name: "thinking", count: Number.POSITIVE_INFINITY });
  expect(await animationOf(buddy)).toMatchObject(STILL);

  const comment = "a <b>generator</b> inside sum?? ok she's efficient";
  request.say(comment);
  await expect.poll(() => speech.textContent()).toBe(comment);
  expect(await animationOf(avatar)).toMatchObject(STILL);
  expect(await footer()).toContain("1 of 200 requests · 321 tokens");

  // Agents get a reaction with no request.
  const session = { session_id: "s1", cwd: computer.workspace };
  const before = await buddy.elementHandle();
  await computer.hook({ ...session, hook_event_name: "UserPromptSubmit", prompt: "Add a cart" }).done;
  await expect.poll(() => computer.json("sessions")).toHaveLength(1);
  await computer.hook({ ...session, hook_event_name: "Stop" }).done;
  await expect.poll(() => before.evaluate((element) => element.isConnected), { message: "remounted" }).toBe(false);
  expect(await animationOf(buddy)).toEqual({ name: "happy", count: 5, totalMs: 3000, fill: "forwards" });
  expect(await restingTransform(buddy)).toBe("matrix(1, 0, 0, 1, 0, 0)");
  await win.screenshot("buddy-happy");
  computer.spawnCompa(["ask", "--command", "git push --force origin main"]);
  await expect.poll(() => animationOf(buddy)).toEqual({ name: "angry", count: 8, totalMs: 3200, fill: "forwards" });
  expect(await restingTransform(buddy)).toBe("matrix(1, 0, 0, 1, 0, 0)");
  expect(await animationOf(avatar)).toMatchObject(STILL);
  await page.emulateMedia({ reducedMotion: "reduce", colorScheme: "dark" });
  await expect.poll(() => animationOf(buddy)).toMatchObject(STILL);
  await view.locator("body.vscode-dark").waitFor();
  await win.screenshot("buddy-angry");

  // The key was given for one endpoint, and another needs its own yes.
  editor.configure({ "compa.buddy.endpoint": `${model.origin}/other` });
  await view.getByRole("button", { name: "Set API Key" }).click();
  await page.locator(".quick-input-message", { hasText: `${model.origin}/other.` }).waitFor();
  await win.type("");
  await expect.poll(footer).toContain("1 of 200 requests");
  await win.run("Clear Buddy's API Key");
  await view.getByText("Buddy is off.").waitFor();
  await win.screenshot("buddy-off");
  expect(model.requests).toHaveLength(1);
});
