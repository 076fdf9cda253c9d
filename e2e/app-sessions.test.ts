import { join } from "node:path";
import { findHome } from "@compa/local/home";
import { PluginLink } from "@compa/local/socket/plugin-link";
import { expect, test } from "vitest";
import { FIND_VIOLATIONS } from "../apps/mobile-expo/test/axe.ts";
import WINDSURF from "../packages/bridge/test/payloads/windsurf/from-docs.json" with { type: "json" };
import { newScene, WIDE } from "./app-scene.ts";
import { playClaude, timelineOf } from "./app-session-scene.ts";
import { setPhoneReachable } from "./support/network.ts";
import { interrupt, openSession, sendFollowUp, timelineShows } from "./support/session-screen.ts";

const stateIs = (page, words) => page.getByRole("status", { name: "Session state" }).getByText(words).waitFor();
const composer = (page) => page.getByRole("textbox", { name: "Message for the agent" });

/** A scene with a session that is working, and open. */
async function workingScene(...options) {
  const scene = await newScene(...options);
  const agent = playClaude(scene.computer);
  await agent.listen();
  agent.prompt("Fix the tax rate");
  await openSession(scene);
  await stateIs(scene.page, "Working");
  const session = new URL(scene.page.url()).searchParams.get("session");
  const followUps = async () =>
    (await scene.owner.sessions.listItems({ session })).items.flatMap(({ kind, text }) =>
      kind.case === "followUp" ? text : [],
    );
  return { ...scene, agent, followUps };
}

test("S2: a card from 500 entries ago shows at once, and a message says that it waits behind it", async () => {
  const scene = await newScene();
  const { page, computer, button, card } = scene;
  const address = page.url();
  await page.goto("about:blank");
  const agent = playClaude(computer);
  await agent.listen();
  agent.prompt("Release it");
  const asked = await agent.ask("npm publish");
  await computer.inbox(1);
  await agent.fill(1, 500);
  await page.goto(address);
  await card("npm publish").waitFor();

  await button("Open").tap();
  await button("Open session").tap();
  await stateIs(page, "Waiting for you");
  await sendFollowUp(scene, "Tag it too");
  await timelineShows(scene, "Waiting behind a request");
  await button("Review the request").tap();
  await button("Allow").tap();
  expect((await asked.done).stdout).toContain('"allow"');
  await timelineShows(scene, "Queued until the turn ends");
  await button("Cancel message").tap();
  await timelineShows(scene, "Not delivered");
  await agent.stop("Released.");
  await stateIs(page, "Done");
  await sendFollowUp(scene, "Announce it");
  await expect.poll(() => agent.received).toEqual(["Announce it"]);
});

test("S22: a message is delivered as the turn ends, and one written offline survives closing and arrives once", async () => {
  const scene = await workingScene();
  const { page, context, agent, followUps } = scene;
  const address = page.url();
  await sendFollowUp(scene, "Then run the tests");
  await timelineShows(scene, "Queued until the turn ends");
  await page.goto("about:blank");
  expect(agent.received).toEqual([]);
  await agent.stop("Fixed.");
  await expect.poll(() => agent.received).toEqual(["Then run the tests"]);
  await page.goto(address);
  await timelineShows(scene, "Delivered");

  setPhoneReachable(false);
  try {
    await sendFollowUp(scene, "And commit");
    await timelineShows(scene, "Unsent");
    await sendFollowUp(scene, "And commit");
    await expect.poll(() => timelineOf(page).getByText("Unsent").count()).toBe(2);
    await page.close();
  } finally {
    setPhoneReachable(true);
  }
  // Two tabs find the same two messages, and both send them.
  const tabs = [await context.newPage(), await context.newPage()];
  await Promise.all(tabs.map((tab) => tab.goto(address)));
  for (const tab of tabs) await expect.poll(() => timelineOf(tab).getByText("Queued until").count()).toBe(2);
  await expect.poll(() => tabs[0].evaluate(() => localStorage.getItem("compa.outbox"))).toBeNull();
  expect(await followUps()).toEqual(["Then run the tests", "And commit", "And commit"]);
});

test("S26: Enter in the composer sends nothing, during composition or after it", async () => {
  const scene = await workingScene(WIDE);
  const { page, context, button, followUps } = scene;
  const devtools = await context.newCDPSession(page);
  await composer(page).click();
  await devtools.send("Input.imeSetComposition", { text: "にほんご", selectionStart: 4, selectionEnd: 4 });
  await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await devtools.send("Input.insertText", { text: "日本語" });
  await page.keyboard.press("Enter");
  await page.keyboard.type("ok");
  await button("Send").click();
  await timelineShows(scene, "Queued");
  expect(await followUps()).toEqual(["日本語\nok"]);
});

test("S34: a session in an editor's panel is marked watch only, and says why it takes no message", async () => {
  const scene = await newScene();
  const { page, computer, button, see } = scene;
  const agent = playClaude(computer);
  await computer.hook(agent.payload("user-prompt-submit"), { CLAUDE_CODE_ENTRYPOINT: "claude-vscode" }).done;
  await button("Sessions").tap();
  await page
    .getByRole("button", { name: /^Fix the tax rate, .*Working, Claude Code.*Watch only\. It runs in an editor/ })
    .waitFor();
  await openSession(scene);
  await see(/^Watch only\. It runs in an editor/);
  await see("takes no follow-ups in this session");
  expect(await composer(page).count()).toBe(0);
});

test("a card offers only what its agent can honour, and says when an answer did not arrive", async () => {
  const { page, computer, owner, button, card, see } = await newScene();
  const home = findHome(join(computer.home, ".compa"));
  const opencode = new PluginLink(home, "opencode");
  const from = { session: "s1", workspace: computer.workspace, pid: process.pid, at: Date.now() };
  const leaving = new AbortController();
  void opencode.call({ ...from, kind: "ask", key: "1", event: { type: "a.new.dialog" } }, leaving.signal);
  await see("Waiting at the desk");
  expect(
    await card("a.new.dialog")
      .getByRole("button")
      .evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel)),
  ).toEqual(["Open"]);
  leaving.abort();
  await see("Nothing is waiting");

  const asking = opencode.call({
    ...from,
    kind: "ask",
    key: "2",
    event: {
      type: "permission.asked",
      data: {
        id: "p1",
        sessionID: "s1",
        permission: "bash",
        patterns: ["ls"],
        metadata: { command: "ls" },
        always: [],
      },
    },
  });
  await button("Allow").tap();
  const { request } = JSON.parse(await asking);
  await see("Not delivered yet");
  opencode.report({ ...from, kind: "delivered", request, failure: "It was answered at the desk first." });
  await see("but not delivered. It was answered at the desk first.");
  await see("Nothing is waiting");

  await owner.inbox.setAway({ away: true });
  const gate = { ...WINDSURF.common, ...WINDSURF.events.gate };
  const hook = computer.spawnCompa(["hook", "windsurf"], JSON.stringify(gate));
  await see("Allow at the desk");
  const { x, width } = await button("Deny").boundingBox();
  expect(x + width).toBeLessThan(page.viewportSize().width / 2);
  await button("Deny").tap();
  expect((await hook.done).code).toBe(2);
});

test("each scope gets its own controls, and an interrupt shows before the bridge has replied", async () => {
  const scene = await workingScene({}, ["--scope", "watch"]);
  const { page, computer, agent, button, see } = scene;
  await see("cannot send messages or interrupt");
  expect(await button("Interrupt").or(composer(page)).count()).toBe(0);

  await page.goto((await computer.json("pair", "--scope", "answer")).url);
  await see("Nothing is waiting");
  await openSession(scene);
  await see("but not send messages");
  expect(await composer(page).count()).toBe(0);
  setPhoneReachable(false);
  try {
    await interrupt(scene);
    await stateIs(page, "Stopping");
  } finally {
    setPhoneReachable(true);
  }
  const next = async () => (await computer.hook(agent.payload("pre-tool-use-bash")).done).stdout;
  await expect.poll(next).toContain('"continue":false');
  await stateIs(page, "Done");
});

test("a finished turn is announced with its last words, moves no card, and is not announced again on a reload", async () => {
  const { page, context, computer, button, ask, see } = await newScene();
  await context.addInitScript(() => {
    globalThis.rings = 0;
    navigator.vibrate = () => ++globalThis.rings;
  });
  const [old, agent] = [playClaude(computer), playClaude(computer)];
  await agent.listen();
  old.prompt("An old task");
  await old.stop("Long finished.");
  await ask("npm test");
  await page.reload();
  await page.getByRole("heading", { name: "Inbox" }).tap();
  await button("Allow").tap({ trial: true });
  const place = await button("Allow").boundingBox();
  agent.prompt("Fix the tax rate");
  await agent.stop("The rate is fixed. Shall I go on?");
  await see("Shall I go on?");
  expect(await page.getByRole("button", { name: /^Dismiss/ }).count()).toBe(1);
  expect(await page.evaluate(() => globalThis.rings)).toBe(1);
  expect(await button("Allow").boundingBox()).toEqual(place);
  expect(await page.evaluate(FIND_VIOLATIONS)).toEqual([]);
  await button("Reply to Fix the tax rate").tap();
  await stateIs(page, "Done");
  await button("Back").tap();
  await button("Allow").waitFor();
  expect(await page.getByRole("button", { name: /^Dismiss/ }).count()).toBe(0);
});

test.each([
  ["phone", "light", {}],
  ["wide screen", "dark", WIDE],
])("the session screens pass axe on a %s, in %s, and keep markup as text", async (_size, colorScheme, options) => {
  const scene = await workingScene({ ...options, colorScheme, reducedMotion: "reduce" });
  const { page, agent, button, see } = scene;
  const check = async () => expect(await page.evaluate(FIND_VIOLATIONS)).toEqual([]);
  const markup = '<img src="x" onerror="document.title=1">';
  agent.reply(`${markup} [a link](javascript:alert(1)) \u202e`);
  agent.report("post-tool-use-edit");
  agent.run("cat page.html", `${markup}\n`.repeat(200));
  await agent.ask("rm -r build");
  for (const text of [markup, "<U+202E>", "TAX = 0.21", "Waiting for an answer"]) await timelineShows(scene, text);
  await button("cat page.html").click();
  await timelineShows(scene, "Cut here");
  expect(await page.locator("img, a").count()).toBe(0);
  await check();
  await button("Read all").click();
  await see("Characters 1 to");
  await check();
  await button("Back").click();
  await page.getByRole("button", { name: /^Open request: Run a command/ }).click();
  await button("Deny").click();
  await see("Denied by");
  await page.goto(new URL("/?screen=sessions", page.url()).href);
  await see("Claude Code");
  await check();
  await button("Search").click();
  await page.getByRole("textbox", { name: "Search for" }).fill("RM -R");
  const hit = page.getByRole("region", { name: "Results" }).getByRole("button").first();
  await hit.waitFor();
  await check();
  await hit.click();
  await timelineShows(scene, "Denied by");
});
