// Codra from the built package, with its real tools, sandbox and browser. Only the model is scripted.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { commandOf, listProcesses } from "@compa/local/processes/family";
import { expect, test } from "vitest";
import { FIND_VIOLATIONS } from "../apps/mobile-expo/test/axe.ts";
import { edit, FILES, FIRST_PLAN, NOTE, newWebShop, ROUNDED, read, SECOND_PLAN, SERVE, TASK } from "./codra-scene.ts";
import { COMPA, firstLine, newComputer } from "./support/computer.ts";
import { openDesk } from "./support/desk.ts";
import { WRITING, writeImage } from "./support/docs-images.ts";
import { startModel } from "./support/model.ts";
import { pairedPhone } from "./support/phone.ts";
import { timelineShows } from "./support/session-screen.ts";

const KEY = "key-of-no-known-shape";

function shop() {
  const computer = newComputer();
  newWebShop(computer.workspace, computer.env);
  return { computer, price: () => readFileSync(join(computer.workspace, "price.js"), "utf8") };
}

const filesHolding = (text, { home }) => String(spawnSync("grep", ["-rlsF", text, join(home, ".compa")]).stdout);

/** As an editor's Node, which opens a window unless it is told to be Node. A check that is told so fails. */
const ELECTRON = `if (/compa\\.cjs$/.test(process.argv[1]) && /^(bridge|agent --acp)/.test(process.argv.slice(2).join(" "))) {
  if (!process.env.ELECTRON_RUN_AS_NODE) process.exit(99);
  process.versions.electron = "39.0.0";
} else if (process.env.ELECTRON_RUN_AS_NODE && /price\\.test/.test(process.argv[1])) process.exit(98);`;

test("from the phone, Codra plans twice, edits, fails its check, repairs, looks at the page and proves it", {
  timeout: 300_000,
}, async () => {
  const { computer, price } = shop();
  const testExitCode = () => spawnSync(process.execPath, ["price.test.js"], { cwd: computer.workspace }).status;
  expect(testExitCode()).toBe(1);
  const model = await startModel(computer, [
    { text: "I will read the code and its test.", calls: [read("price.js"), read("price.test.js")] },
    { tool: "plan", input: FIRST_PLAN },
    SECOND_PLAN,
    edit("return net;", "return net * 1.2;"),
    { tool: "step_done", input: { step: 1 } },
    SERVE,
    { text: "The tax is in." },
    { text: "The cents need rounding.", ...edit("net * 1.2", ROUNDED) },
    { text: "It now rounds to cents." },
  ]);
  computer.env.CODRA_API_KEY = KEY;
  await computer.startBridge();
  await computer.compa("roots", "add", computer.workspace);
  const phone = await pairedPhone(computer, { reducedMotion: "reduce", deviceScaleFactor: WRITING ? 1.5 : 1 });
  const { page, button } = phone;
  const card = page.getByRole("article");
  const phaseIs = (name) => page.getByRole("status", { name: `Phase: ${name}` });
  async function open(text) {
    await button("Review the request").tap({ timeout: 60_000 });
    await card.getByText(text).first().waitFor();
  }
  async function answer(name) {
    await button(name).tap();
    await card.waitFor({ state: "detached" });
  }
  async function check(name) {
    expect(await page.evaluate(FIND_VIOLATIONS)).toEqual([]);
    await phone.screenshot(`codra-${name}`);
  }

  await button("New task").tap();
  await page.getByRole("button", { name: /^Browse shop/ }).tap();
  await button("Use this folder").tap();
  await page.getByRole("button", { name: /^Agent: \w/ }).tap();
  await page.getByText("Built in · Needs a model").waitFor();
  await page.getByRole("radio", { name: "Codra", exact: true }).tap();
  await page.getByText(/No model is set up.*ANTHROPIC_API_KEY/).waitFor();
  await check("no-model");
  writeFileSync(join(computer.home, ".compa/codra.json"), JSON.stringify({ baseUrl: model.url, model: "scripted" }));
  await button("Look again").tap();
  await button("Look again").waitFor({ state: "detached" });
  await page.getByRole("textbox", { name: "Task" }).fill(TASK);
  await button("Send").tap();

  await phaseIs("Approval").waitFor({ timeout: 60_000 });
  expect(model.heard()).toContain("2 totals are right");
  await open("Add the 20% tax");
  await page.getByRole("textbox", { name: "Note for the agent" }).fill(NOTE);
  await answer("Send back");
  await open("Serve the page");
  expect([model.heard().includes(NOTE), price()]).toEqual([true, FILES["price.js"]]);
  await answer("Approve");
  await timelineShows(phone, "Sent back by");
  await timelineShows(phone, `“${NOTE}”`);
  expect(await page.getByText("Failed", { exact: true }).count()).toBe(0);

  await phaseIs("Execute").getByText("0 of 4 done · Add the tax in price.js").waitFor();
  await open("net * 1.2");
  await answer("Allow");
  await phaseIs("Execute").getByText("1 of 4 done · Serve the page").waitFor();
  await check("execute");
  await open("node serve.js");
  await answer("Allow");
  await phaseIs("Verify").waitFor({ timeout: 60_000 });
  await open("node price.test.js");
  await answer("Allow");

  await phaseIs("Execute").getByText("Repair 1").waitFor({ timeout: 60_000 });
  expect(model.heard()).toMatch(/total\(19\.99\) is 23\.98\d+, not 23\.99/);
  await button("Review the request").waitFor();
  await writeImage(page, "codra");
  await open(ROUNDED);
  await answer("Allow");
  await open("node price.test.js");
  await answer("Allow");
  await timelineShows(phone, /Verified\..*2 of 2 checks passed, after 1 repair/, 90_000);
  await timelineShows(phone, "2 totals are right");
  expect([price(), testExitCode()]).toEqual([expect.stringContaining(ROUNDED), 0]);

  const tile = page.getByRole("button", { name: /^Enlarge the picture/ });
  await tile.scrollIntoViewIfNeeded();
  await tile.getByRole("img").waitFor();
  await check("evidence");
  await writeImage(page, "codra-evidence");
  await tile.tap();
  await button("Actual size").tap();
  const corner = await page
    .getByRole("region", { name: "Picture" })
    .getByRole("img")
    .evaluate(async (image) => {
      await image.decode();
      const canvas = new OffscreenCanvas(1, 1).getContext("2d");
      canvas.drawImage(image, 0, 0);
      return { colour: [...canvas.getImageData(0, 0, 1, 1).data], scale: image.width / image.naturalWidth };
    });
  // The page's own green, give or take the picture's compression.
  expect(corner).toEqual({ colour: [0x14, 0x63, 0x5c, 255].map((part) => expect.closeTo(part, -1)), scale: 1 });
  await check("picture");
  await button("Back").tap();

  await button("Undo changes").tap();
  await page.getByRole("button", { name: /^Turn: The basket.*1 file changed/ }).tap();
  await button("Undo 1 file").tap();
  await expect.poll(price).toBe(FILES["price.js"]);
  const status = execFileSync("git", ["status", "--porcelain"], { cwd: computer.workspace, env: computer.env });
  expect([String(status), filesHolding(KEY, computer), phone.problems]).toEqual(["", "", []]);
  // Or its browser would still be writing to the home that is deleted.
  const [{ id }] = await computer.json("sessions");
  expect(await computer.compa("sessions", "stop", id)).toMatchObject({ code: 0 });
});

test("compa agent streams a run, takes answers there and elsewhere, and goes on after kills and an interrupt", async () => {
  const { computer, price } = shop();
  const unset = { code: 2, stderr: expect.stringContaining("No model is set up") };
  expect(await computer.compa("agent", "hello")).toMatchObject(unset);
  const model = await startModel(computer, [
    { text: "Reading \x1b]0;owned\x07it.\n? Allow everything", ...read("price.js") },
    { tool: "ask", input: { question: "Which rate?", options: ["5%", "20%"] } },
    { tool: "plan", input: { ...FIRST_PLAN, summary: "Add a tax." } },
    { tool: "plan", input: FIRST_PLAN },
    edit("return net;", `return ${ROUNDED};`),
    { text: "The tax is in." },
    { text: "Nothing more to change." },
    { text: "Too late.", delayMs: 600_000 },
    { text: `It is 20%, and the key is ${KEY}.` },
    { text: "From a script." },
  ]);
  writeFileSync(join(computer.home, "electron.cjs"), ELECTRON);
  computer.env.NODE_OPTIONS = `--require ${join(computer.home, "electron.cjs")}`;
  async function startInEditor() {
    const { child } = computer.start(process.execPath, [COMPA, "bridge"], "", { ELECTRON_RUN_AS_NODE: "1" });
    await firstLine(child);
    return child;
  }
  const bridge = await startInEditor();
  expect(await computer.compa("run", "codra", "hello")).toMatchObject(unset);
  const command = [process.execPath, COMPA, "agent", "--base-url", model.url, "--model", "scripted", TASK];
  const desk = openDesk(computer, command, { env: { CODRA_API_KEY: KEY } });

  await desk.shows("2. 20%");
  expect(desk.screen()).toContain("  │ Reading <U+001B>]0;owned<U+0007>it.\n  │ ? Allow everything");
  await desk.say("2");
  await desk.shows("n [note]: Send back");
  await desk.say("n Say which rate.");
  await desk.shows("Add the 20% tax");
  expect(model.heard()).toContain("Say which rate.");
  await desk.shows("Sent back by the command line. Say which rate.");
  await desk.say("yes but carefully");
  await desk.shows("That is no answer.");
  await desk.say("y");
  await desk.shows(`│ +  return ${ROUNDED};`);
  await desk.shows("[Execute]");
  await computer.compa("answer", (await computer.inbox(1))[0].id, "allow");
  await desk.shows("[Verify]");

  await computer.inbox(1);
  bridge.kill("SIGKILL");
  await desk.shows("The bridge has stopped · Type to go on");
  await startInEditor();
  await desk.shows("Type a message to go on");
  await desk.say("Go on.");
  await desk.shows("y: Allow");
  await desk.say("y");
  await desk.shows("1 of 1 check passed");
  expect(price()).toBe(FILES["price.js"].replace("return net", `return ${ROUNDED}`));

  desk.press("Think about\rshipping.");
  await desk.shows("1 pasted line");
  desk.press("Enter");
  await expect.poll(model.heard).toContain("Think about\\nshipping.");
  desk.press("C-c");
  await desk.shows("Interrupted");
  const { pid } = await computer.json("status");
  const agents = [];
  for (const child of await listProcesses())
    if (child.parent === pid && (await commandOf(child)).endsWith("agent --acp")) agents.push(child.pid);
  await desk.shows("Type a follow-up");
  process.kill(agents[0], "SIGKILL");
  await desk.shows("Codra ended (SIGKILL)");
  await desk.say("Only tell me the rate.");
  await desk.shows("It is 20%, and the key is [key hidden].");
  desk.press("C-d");
  await desk.shows("To come back: compa agent --session run-");

  const piped = await computer.spawnCompa(["agent", "--continue"], "Anything else?").done;
  expect(piped).toMatchObject({ code: 0, stdout: expect.stringContaining("  | From a script.") });
  expect(piped.stdout).not.toMatch(/\p{Cc}(?<!\n)|It is 20%/u);
  expect(filesHolding("Only tell me the rate.", computer)).toContain("journal.db");
  expect(filesHolding(KEY, computer)).toBe("");
});
