import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { linkSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Buddy, type Pause } from "../src/buddy/buddy.ts";
import type { Message } from "../src/buddy/memory.ts";
import { privacyOf } from "../src/buddy/private-files.ts";
import type { Usage } from "../src/buddy/usage.ts";
import type { ViewState } from "../src/buddy/view-state.ts";

const KEY = "scripted-key";
const CODE = "const total = items.reduce((sum, item) => sum + item.price, 0);";

function folderWith(files: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), "buddy-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

function say(response: ServerResponse, content: string): void {
  response.end(JSON.stringify({ choices: [{ message: { content } }], usage: { total_tokens: 100 } }));
}

async function scene(answer: (response: ServerResponse, count: number) => void, dailyCap = 200) {
  const requests: { key: string | undefined; messages: Message[] }[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ key: request.headers.authorization, ...JSON.parse(await text(request)) });
    answer(response, requests.length);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const folder = folderWith({ "cart.ts": "", ".env": "" });
  const world = { now: new Date(2026, 0, 7, 9).getTime(), roll: 0, isVisible: true };
  const states: ViewState[] = [];
  let usage: Usage | undefined;
  const buddy = new Buddy({
    now: () => world.now,
    dice: () => world.roll,
    usage: { get: () => usage, set: (next) => (usage = next) },
    isVisible: () => world.isVisible,
    show: (state) => states.push(state),
  });
  const setup = { grant: { endpoint, key: KEY }, model: "gpt-4o-mini", dailyCap };
  buddy.configure(setup);
  function pauseAfter(ms: number, more: Partial<Pause> = {}): Promise<void> {
    world.now += ms;
    const file = { path: join(folder, "cart.ts"), folder, name: "cart.ts", language: "typescript", errors: [] };
    const edit = { before: "", text: CODE, offset: 0, typedAt: world.now - 3_000 };
    return buddy.consider({ ...file, ...edit, markSent() {}, isStillBroken: () => true, ...more });
  }
  return { buddy, setup, world, folder, requests, pauseAfter, view: () => states.at(-1) };
}

test("a request holds the persona, ten remembered messages and only the newest code", async () => {
  const { requests, pauseAfter, view } = await scene((response, count) => say(response, `take ${count}`));
  for (let count = 0; count < 7; count++) await pauseAfter(10_000);
  const messages = requests[6]?.messages ?? [];
  expect(requests[6]?.key).toBe(`Bearer ${KEY}`);
  expect(messages).toHaveLength(12);
  expect(messages.filter(({ content }) => content.includes(CODE))).toEqual([messages[11]]);
  expect(view()).toMatchObject({ speech: { text: "take 7" }, isThinking: false, requests: 7, tokens: 700 });
});

test("the model receives nothing when any one gate fails", async () => {
  const { buddy, setup, world, folder, requests, pauseAfter, view } = await scene((reply) => say(reply, "W"), 2);
  await pauseAfter(0);
  await pauseAfter(9_999);
  await pauseAfter(1, { before: CODE.slice(50) });
  await pauseAfter(0, { typedAt: world.now - 2_999 });
  await pauseAfter(0, { path: join(folder, ".env") });
  await pauseAfter(0, { folder: undefined });
  await pauseAfter(0, { language: "dotenv" });
  world.roll = 0.8;
  await pauseAfter(0);
  Object.assign(world, { roll: 0, isVisible: false });
  await pauseAfter(0);
  world.isVisible = true;
  const underWay = pauseAfter(0);
  buddy.configure({ model: "m", dailyCap: 2, notice: { text: "Off", remedy: "key" } });
  await underWay;
  expect(requests).toHaveLength(1);

  buddy.configure(setup);
  await pauseAfter(0);
  await pauseAfter(10_000);
  expect(requests).toHaveLength(2);
  expect(view()?.notice?.text).toContain("today's cap");
  await pauseAfter(24 * 3_600_000);
  expect(view()).toMatchObject({ notice: undefined, requests: 1 });
});

test("a repeat is not shown, nor asked for again", async () => {
  const { requests, pauseAfter, view } = await scene((response) => say(response, "W code fr."));
  await pauseAfter(0);
  await pauseAfter(10_000);
  expect(view()).toMatchObject({ speech: { id: 1, isOld: true }, aside: "Nothing new to say." });
  expect(requests).toHaveLength(2);
});

test.each([true, false])("a roast cites the editor's error, and shows only if still broken: %s", async (isBroken) => {
  const { world, requests, pauseAfter, view } = await scene((response) => say(response, "NOOO"));
  world.roll = 0.5;
  await pauseAfter(0, { errors: ["')' expected."], isStillBroken: () => isBroken });
  expect(requests[0]?.messages[0]?.content).toContain("Mood: roasting");
  expect(requests[0]?.messages[1]?.content).toContain("Editor error: ')' expected.");
  expect(view()?.speech?.mood).toBe(isBroken ? "roasting" : undefined);
});

test.each([
  [401, { error: { message: "Incorrect API key provided", code: "invalid_api_key" } }, "refused the key"],
  [429, { error: { message: "You exceeded your current quota", type: "insufficient_quota" } }, "out of credit"],
  [404, { error: { message: `No such model for ${KEY}` } }, "404: No such model for [hidden]"],
  [307, {}, "does not follow"],
  [200, { choices: [{ message: { content: null } }] }, "sent no comment"],
])("a %i gets one message, and no more requests until the person acts", async (status, body, words) => {
  const { buddy, requests, pauseAfter, view } = await scene((response) =>
    response.writeHead(status, { location: "/elsewhere" }).end(JSON.stringify(body)),
  );
  await pauseAfter(0);
  await pauseAfter(3_600_000);
  expect(requests).toHaveLength(1);
  expect(view()?.notice?.text).toContain(words);
  buddy.forgive();
  await pauseAfter(0);
  expect(requests).toHaveLength(2);
});

test("a rate limit and a lost network are waited out, for longer each time", async () => {
  const { requests, pauseAfter, view } = await scene((response, count) => {
    if (count === 1) response.writeHead(429, { "retry-after": "90" }).end("{}");
    else if (count === 2) response.destroy();
    else say(response, "back");
  });
  await pauseAfter(0);
  await pauseAfter(89_999);
  expect([requests.length, view()?.notice?.text]).toEqual([1, expect.stringContaining("rate limiting")]);
  await pauseAfter(1);
  await pauseAfter(119_999);
  expect([requests.length, view()?.notice?.text]).toEqual([2, expect.stringContaining("Cannot reach")]);
  await pauseAfter(1);
  expect(view()).toMatchObject({ notice: undefined, speech: { text: "back" } });
});

test("an agent gets a reaction with no request, and a new setup ends the thinking", async () => {
  const { buddy, setup, requests, pauseAfter, view } = await scene(() => {});
  const asked = pauseAfter(0);
  await expect.poll(() => requests.length).toBe(1);
  buddy.hear({ kind: "risky", agentLabel: "Codex" });
  expect(view()).toMatchObject({ isThinking: true, speech: { mood: "roasting" }, requests: 1 });
  buddy.configure(setup);
  await asked;
  expect(view()).toMatchObject({ isThinking: false, notice: undefined });
});

test("secret, ignored and settings files stay in, and so do links to them", async () => {
  const expected = {
    "src/cart.ts": undefined,
    "src/keep.log": undefined,
    ".env.example": undefined,
    ".env.local": "secret",
    "certs/server.key": "secret",
    "out/a.js": "ignored",
    "src/debug.log": "ignored",
    "plans.md": "ignored",
    "mine.ts": "ignored",
    ".vscode/settings.json": "settings",
  };
  const root = folderWith({
    ...Object.fromEntries(Object.keys(expected).map((name) => [`shop/${name}`, ""])),
    "shop/.gitignore": "\uFEFFout/\r\n# logs\r\n*.log\r\n",
    "shop/src/.gitignore": "!keep.log",
    "shop/.cursorignore": "plans.md",
    "plain/.gitignore": "a.ts",
    "plain/a.ts": "",
    "plain/.env": "",
  });
  const shop = join(root, "shop");
  execFileSync("git", ["init", "-q", "--template=", shop]);
  mkdirSync(join(shop, ".git/info"));
  writeFileSync(join(shop, ".git/info/exclude"), "mine.ts");
  const links = { "a.ts": ".env.local", built: "out", "b.ts": "../plain/a.ts", "c.ts": "src/cart.ts" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(shop, name));
  linkSync(join(root, "plain/.env"), join(shop, "d.ts"));
  const linked = { "a.ts": "secret", "built/a.js": "ignored", "b.ts": "outside", "c.ts": undefined, "d.ts": "unknown" };
  for (const [name, privacy] of Object.entries({ ...expected, ...linked, "gone.ts": "unknown" }))
    expect(await privacyOf(join(shop, name), shop), name).toBe(privacy);
  expect(await privacyOf(join(root, "plain/a.ts"), join(root, "plain"))).toBe("ignored");
});
