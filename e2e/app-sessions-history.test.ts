import { expect, test } from "vitest";
import { newScene } from "./app-scene.ts";
import { frames, playClaude, timelineOf } from "./app-session-scene.ts";
import { openSession, timelineShows } from "./support/session-screen.ts";

const MOST_NODES = 2500;

const nodes = (page) => page.evaluate(() => document.querySelectorAll("*").length);

/** The numbers of the steps that are drawn, top to bottom. */
const steps = async (page) =>
  [...(await timelineOf(page).innerText()).matchAll(/step[- ](\d+)\./g)].map(([, number]) => Number(number));

/** Scrolls by some pixels in each frame. Gives the frames' times, the most nodes, and the furthest that a row jumped. */
function scroll(page, pixels, count) {
  return timelineOf(page).evaluate(
    async (list, [by, left]) => {
      const result = { times: [], nodes: 0, jump: 0 };
      const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      const { top, height } = list.getBoundingClientRect();
      for (let last = performance.now(); left > 0; left--) {
        const before = list.scrollTop;
        list.scrollTop += by;
        const row = document.elementFromPoint(100, top + height / 2).closest("[data-key]");
        const [moved, drawn, y] = [list.scrollTop !== before, row?.childElementCount, row?.getBoundingClientRect().top];
        await frame();
        if (moved && drawn) result.jump = Math.max(result.jump, Math.abs(row.getBoundingClientRect().top - y));
        result.times.push(performance.now() - last);
        last = performance.now();
        result.nodes = Math.max(result.nodes, document.querySelectorAll("*").length);
      }
      return result;
    },
    [pixels, count],
  );
}

test("S20: 100,000 entries with a 10 MB output open at the newest, and scroll both ways with a bounded page", {
  timeout: 240_000,
}, async () => {
  const scene = await newScene();
  const { page, button, computer } = scene;
  const agent = playClaude(computer);
  agent.prompt("Build it all");
  await agent.fill(1, 99_997);
  agent.run("cat build.log", "0123456789 a line of the log\n".repeat(362_000));
  agent.reply("That was the last one.");
  await agent.flush();
  await button("Sessions").tap();
  const row = page.getByRole("button", { name: /^Build it all/ });
  await row.waitFor();
  const opening = await row.evaluate(async (element) => {
    const start = performance.now();
    element.click();
    const shown = () => document.querySelector('[aria-label="Timeline"]')?.textContent.includes("the last one");
    do await new Promise(requestAnimationFrame);
    while (!shown());
    return performance.now() - start;
  });
  expect(opening).toBeLessThan(1000);
  const list = await timelineOf(page).boundingBox();
  const last = await timelineOf(page).getByText("That was the last one.").boundingBox();
  expect(last.y).toBeGreaterThan(list.y + list.height / 2);
  expect(last.y + last.height).toBeLessThanOrEqual(list.y + list.height);
  await button("cat build.log").tap();
  await timelineShows(scene, /Cut here · 10,49\d,\d{3} characters/);

  const times = [];
  let most = 0;
  const devtools = await scene.context.newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const travel = async (pixels, arrived) => {
    while (!arrived(await steps(page))) {
      const result = await scroll(page, pixels, 30);
      most = Math.max(most, result.nodes);
      expect(most).toBeLessThan(MOST_NODES);
      expect(result.jump).toBeLessThanOrEqual(1);
      times.push(...result.times);
    }
    await frames(page);
    const drawn = await steps(page);
    expect(drawn).toEqual(drawn.map((_, index) => drawn[0] + index));
  };
  // Further than the window holds, so that the way back is loaded again.
  await travel(-150, ([first]) => first < 99_200);
  await travel(150, (drawn) => drawn.includes(99_997));
  const { metrics } = await devtools.send("Performance.getMetrics");
  const busy = (1000 * metrics.find(({ name }) => name === "TaskDuration").value) / times.length;
  agent.reply("And it follows again.");
  await scroll(page, 500, 10);
  await timelineShows(scene, "And it follows again.");
  const [p50, p95] = [0.5, 0.95].map((part) => times.sort((a, b) => a - b)[Math.floor(part * times.length)].toFixed(1));
  console.log(
    `open: ${opening.toFixed(0)} ms; ${times.length} frames: p50 ${p50} ms, p95 ${p95} ms; CPU ${busy.toFixed(1)} ms each; most nodes: ${most}`,
  );

  await button("Search this session").tap();
  await page.getByRole("textbox", { name: "Search for" }).fill("STEP-50001.");
  await page.getByRole("region", { name: "Results" }).getByRole("button").tap();
  await timelineShows(scene, "make step-50003.");
  const hit = await timelineOf(page)
    .locator("[aria-current]")
    .getByRole("button", { name: "make step-50001." })
    .boundingBox();
  expect(hit.y).toBeGreaterThan(list.y);
  expect(hit.y).toBeLessThan(list.y + list.height / 2);
  await button("Go to the newest").tap();
  await timelineShows(scene, "And it follows again.");
});

test("the timeline follows a streamed reply, and holds still while it is read further up", async () => {
  const scene = await newScene();
  const { page, button, computer } = scene;
  const agent = playClaude(computer);
  agent.prompt("Go");
  await agent.fill(1, 60);
  await openSession(scene);
  const add = agent.reply("## Plan\n\n", false);
  for (let line = 1; line <= 40; line++) {
    add(`- point ${line}.\n`);
    if (line % 10 === 0) await timelineShows(scene, `point ${line}.`);
  }
  await page.getByRole("heading", { name: "Plan" }).waitFor();
  const gap = () => timelineOf(page).evaluate((list) => list.scrollHeight - list.clientHeight - list.scrollTop);
  await expect.poll(gap).toBeLessThan(1);

  const read = button("make step-58.");
  await read.scrollIntoViewIfNeeded();
  await button("Go to the newest").waitFor();
  await frames(page, 10);
  const place = await read.boundingBox();
  add("\nMore words.\n", true);
  await agent.fill(61, 1500);
  await agent.stop("All done.");
  await page.getByRole("status", { name: "Session state" }).getByText("Done").waitFor();
  await frames(page, 10);
  expect(await read.boundingBox()).toEqual(place);
  await read.tap();
  await timelineShows(scene, "No output");
  expect(await read.boundingBox()).toEqual(place);
  await button("Go to the newest").tap();
  await timelineShows(scene, "make step-1499.");
});

test("S19: a 50 MB output is cut with a mark and read in pages, and a card does not wait for history", async () => {
  const scene = await newScene();
  const { page, context, button, computer, see, ask } = scene;
  const agent = playClaude(computer);
  agent.prompt("Look at the screens");
  for (let shot = 1; shot <= 24; shot++) {
    const file = { base64: "iVBO".repeat(50_000), type: "image/png" };
    agent.tool("Read", { file_path: `/home/dev/shop/shot-${shot}.png` }, { type: "image", file });
  }
  await agent.flush();
  const line = (number) => `line ${number} ${"語".repeat(40)}\n`;
  const start = Array.from({ length: 4000 }, (_, index) => line(index + 1)).join("");
  agent.run("cat huge.log", start.padEnd(50_000_000, "and so on\n"));
  await agent.flush();
  const links = [];
  page.on("request", (request) => request.url().includes("TunnelService/Open") && links.push(request));
  await openSession(scene);
  await button("cat huge.log").tap();
  await timelineShows(scene, "Cut here");
  expect((await timelineOf(page).innerText()).length).toBeLessThan(10_000);
  await button("Read all").tap();
  await see("Characters 1 to 64,000 of");
  await button("Next page").tap();
  await see("Characters 64,001 to 128,000 of");
  await page.getByRole("region", { name: "Whole text" }).getByText("line 1300 ").waitFor();
  expect(await nodes(page)).toBeLessThan(MOST_NODES);
  await button("Back").tap();
  await timelineShows(scene, "Cut here");
  expect(links).toEqual([]);

  // About 2 MB of history is then due, on a link that needs some 20 seconds for it.
  const devtools = await context.newCDPSession(page);
  await devtools.send("Network.enable");
  const slow = { offline: false, latency: 20, downloadThroughput: 100_000, uploadThroughput: -1 };
  await devtools.send("Network.emulateNetworkConditions", slow);
  await page.reload();
  await timelineShows(scene, "cat huge.log");
  for (let part = 1; part <= 70; part++) agent.reply(`Part ${part}. ${"word ".repeat(6000)}`);
  await agent.flush();
  await ask("npm publish");
  await button("Inbox, 1 from other sessions").waitFor();
  expect(await timelineOf(page).locator("[data-key]").count()).toBeLessThan(26 + 35);
  expect(links).toHaveLength(1);
});
