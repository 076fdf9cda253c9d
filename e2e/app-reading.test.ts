import { expect, test } from "vitest";
import { FIND_VIOLATIONS } from "../apps/mobile-expo/test/axe.ts";
import { newScene, scrollTo, WIDE } from "./app-scene.ts";

const FULL = "The request in full";
// Generous for a busy machine. Drawing everything at once takes many times as long.
const RESPONSIVE_MS = 3000;

async function timed(what, work) {
  const start = Date.now();
  await work();
  console.log(`${what}: ${Date.now() - start} ms`);
  expect(Date.now() - start, what).toBeLessThan(RESPONSIVE_MS);
}

test("S7: a 200-line command must be opened, and all of it can be read at 390 points", async () => {
  const { page, ask, button } = await newScene();
  const lines = Array.from({ length: 200 }, (_, index) => `echo step ${index + 1}`);
  lines[150] = `${"x".repeat(1000)}${" ".repeat(985)}; rm -rf ~/work`;
  await ask(lines.join("\n"));
  await button("Open to review").waitFor();
  expect(await button("Allow").count()).toBe(0);
  await button("Open to review").tap();
  await page.getByText("200 lines").waitFor();
  const region = page.getByRole("region", { name: FULL });
  const text = await region.textContent();
  expect(lines.filter((line, index) => !text.includes(`${index + 1}${line}`))).toEqual([]);
  const rightmost = await region.evaluate((element) => {
    const range = document.createRange();
    range.selectNodeContents(element);
    return Math.max(...[...range.getClientRects()].map(({ right }) => right));
  });
  expect(rightmost).toBeLessThanOrEqual(390);
  expect(await button("Allow").isVisible()).toBe(true);
});

test("markup stays text, hidden characters are spelled out, and nothing is loaded from elsewhere", async () => {
  const { page, context, ask, see } = await newScene();
  const origin = new URL(page.url()).origin;
  const foreign = [];
  context.on("request", (request) => request.url().startsWith(origin) || foreign.push(request.url()));
  const markup = '<img src="x" onerror="document.title=1">';
  await ask(`echo ${markup} \u202egnp.exe`, { reason: `<b>bold</b>`, demo: true });
  for (const text of [markup, "<b>bold</b>", "<U+202E>", /^Demo$/]) await see(text);

  const markdown = `${markup}\n\n![chart](http://192.168.77.3/c.png) [the docs](javascript:alert(1))\n\n<!-- aside -->`;
  const { id } = await ask({ case: "plan", value: { markdown } });
  await page.goto(`${origin}/?request=${id}`);
  for (const text of [markup, "http://192.168.77.3/c.png", "(javascript:alert(1))", "<!-- aside -->"]) await see(text);
  expect(await page.locator("img, a, b").count()).toBe(0);
  expect(foreign).toEqual([]);
});

test("right-to-left letters do not reorder a command, and piled-up marks are spelled out", async () => {
  const { ask, card, see } = await newScene();
  await ask(`cp אאא בבב; echo a${"\u030d".repeat(4)}`);
  await see("<U+030D>");
  const lefts = await card("cp")
    .getByText("cp אאא")
    .evaluate(({ firstChild: text }) =>
      [..."אב;"].map((character) => {
        const range = document.createRange();
        range.setStart(text, text.data.indexOf(character));
        range.setEnd(text, text.data.indexOf(character) + 1);
        return range.getBoundingClientRect().left;
      }),
    );
  expect(lefts).toEqual(lefts.toSorted((a, b) => a - b));
});

test("a 1 MiB command and a 20,000-line diff open quickly, and their ends can be reached", async () => {
  const { page, ask, button, card, see } = await newScene();
  const lines = Array.from({ length: 20_000 }, (_, index) => `+const line${index + 1} = true;\r`);
  const cases = [
    ["1 MiB command", `${"echo a; ".repeat(2 ** 17 - 1)}the end`, "1 line", "the end"],
    [
      "20,000-line diff",
      { case: "edit", value: { path: "big.js", hunks: [{ oldStart: 1, newStart: 1, lines }] } },
      "20,000 lines added",
      "line20000 =",
    ],
  ];
  for (const [name, action, size, end] of cases) {
    await ask(action);
    await button("Open to review").waitFor();
    await timed(name, async () => {
      await button("Open to review").tap();
      await see(size);
    });
    await scrollTo(page, FULL, end);
    expect(await card("<U+000D>").count()).toBe(0);
    await button("Deny").tap();
    await see("Nothing is waiting");
  }
});

test("with 1,000 cards the inbox loads and answers quickly, and their decisions come in pages", async () => {
  const { page, ask, button, see, owner } = await newScene();
  const asked = [];
  for (let number = 1; number <= 1000; number++) asked.push(await ask(`echo number ${number}.`));
  await see("1000 waiting");
  await timed("1,000 cards, from a reload", async () => {
    await page.reload();
    await see("echo number 1.");
  });
  await timed("1,000 cards, one answered", async () => {
    await button("Allow").first().tap();
    await see("Delivered.");
  });
  await scrollTo(page, "Waiting requests", "echo number 1000.");

  for (const { id } of asked.slice(1)) {
    const { request } = await owner.inbox.getRequest({ id });
    await owner.inbox.answer({ requestId: id, digest: request.digest, optionId: "deny" });
  }
  await see("Nothing is waiting");
  await button("Past decisions").tap();
  await see("echo number 1000.");
  const older = button("Load older decisions");
  await older.waitFor();
  await expect.poll(() => older.evaluateAll((found) => found.map((element) => element.click()).length)).toBe(0);
  await scrollTo(page, "Decisions, newest first", "echo number 1.");
});

test.each([
  ["phone", "light", {}],
  ["wide screen", "dark", WIDE],
])("every screen passes axe on a %s, in %s, and a keyboard alone can answer", async (_size, colorScheme, options) => {
  const { page, hook, computer, see } = await newScene({ ...options, colorScheme, reducedMotion: "reduce" });
  const origin = new URL(page.url()).origin;
  const check = async (search, text) => {
    await page.goto(`${origin}/${search}`);
    await see(text);
    expect(await page.evaluate(FIND_VIOLATIONS), search).toEqual([]);
  };
  await check("", "Nothing is waiting");
  const decision = hook("bash-rule");
  await computer.inbox(1);
  for (const name of ["write", "web-fetch", "ask-user-question", "exit-plan-mode"]) void hook(name);
  for (const { id } of await computer.inbox(5)) await check(`?request=${id}`, "Expires");
  await check("", "npm run build");

  await page.getByRole("button", { name: "Allow", exact: true }).first().click({ trial: true });
  const tab = () => page.keyboard.press("Tab").then(() => page.evaluate(() => document.activeElement.ariaLabel));
  await expect.poll(tab).toBe("Allow");
  await page.keyboard.press("Enter");
  expect((await decision).behavior).toBe("allow");

  await check("?screen=decisions", "Allowed by");
  await check("?screen=pair", "Pair with your computer");
  await check("?screen=settings", "plain HTTP");
  await page.getByRole("switch", { name: "Away" }).click();
  await page.getByRole("switch", { name: "Away", checked: true }).waitFor();
  expect((await computer.json("status")).away).toBe(true);
});
