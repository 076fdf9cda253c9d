// Starting and steering work from the app, with the scripted ACP agent in Gemini CLI's place.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { FIND_VIOLATIONS } from "../apps/mobile-expo/test/axe.ts";
import { WIDE } from "./app-scene.ts";
import { timelineOf } from "./app-session-scene.ts";
import { newComputer } from "./support/computer.ts";
import { setPhoneReachable } from "./support/network.ts";
import { newPhone, pairedPhone } from "./support/phone.ts";
import { sendFollowUp, timelineShows } from "./support/session-screen.ts";

const AGENT = join(import.meta.dirname, "../packages/bridge/test/driven-agent.mjs");
/** Stands in for the registry. It ends when the test says so. */
const NPM = `until [ -e "$HOME/downloaded" ]; do sleep 0.1; done
mkdir -p node_modules/@agentclientprotocol/codex-acp/dist && touch node_modules/@agentclientprotocol/codex-acp/dist/index.js`;

async function computerWithAgent() {
  const computer = newComputer();
  const { home, workspace, env } = computer;
  mkdirSync(join(home, "bin"));
  // Codex's adapter is offered only where there is a recent Node. It is never run here.
  const programs = { gemini: `exec "${process.execPath}" "${AGENT}"`, npm: NPM, node: "echo v24.0.0" };
  for (const [name, script] of Object.entries(programs))
    writeFileSync(join(home, "bin", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  env.PATH = [join(home, "bin"), "/usr/bin", "/bin"].join(delimiter);
  mkdirSync(join(workspace, "src"));
  for (const name of ["price.js", "prices.test.js"]) writeFileSync(join(workspace, "src", name), "// 20%\n");
  const git = (words) => execFileSync("git", words.split(" "), { cwd: workspace, env });
  for (const words of ["init -qb main", "add .", "-c user.name=Dev -c user.email=dev@example.com commit -qm first"])
    git(words);
  await computer.startBridge();
  return computer;
}

function toolsOf({ page, problems, screenshot }) {
  onTestFinished(() => expect(problems).toEqual([]));
  return {
    see: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    row: (start) => page.getByRole("button", { name: new RegExp(`^${start}`) }),
    radio: (name) => page.getByRole("radio", { name, exact: true }),
    task: page.getByRole("textbox", { name: "Task" }),
    stateIs: (words) => page.getByRole("status", { name: "Session state" }).getByText(words).waitFor(),
    async check(name) {
      expect(await page.evaluate(FIND_VIOLATIONS)).toEqual([]);
      await screenshot(`start-${name}`);
    },
  };
}

const promptsIn = (folder) =>
  readFileSync(join(folder, ".agent-log"), "utf8")
    .trim()
    .split("\n")
    .flatMap((line) => JSON.parse(line).params?.prompt ?? []);

/** A wide JPEG whose EXIF says that it is to be turned, followed by a word that must not travel. */
async function cameraPhoto(page) {
  const drawn = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 3136, height: 2000 });
    Object.assign(canvas.getContext("2d"), { fillStyle: "teal" }).fillRect(0, 0, 3136, 2000);
    return canvas.toDataURL("image/jpeg").split(",")[1];
  });
  const jpeg = Buffer.from(drawn, "base64");
  const exif = Buffer.from(
    "ffe10027457869660000" + "4d4d002a00000008" + "0001011200030000000100060000" + "00000000",
    "hex",
  );
  return Buffer.concat([jpeg.subarray(0, 2), exif, Buffer.from("Paris"), jpeg.subarray(2)]);
}

test("S23, S25: a task starts from the phone, keeps its mode, is forced to stop, resumes and goes to the desk", async () => {
  const computer = await computerWithAgent();
  const phone = await pairedPhone(computer, { reducedMotion: "reduce" });
  const { page, context, button } = phone;
  const { see, row, radio, task, stateIs, check } = toolsOf(phone);

  await see("Nothing is waiting");
  await check("inbox");
  await button("New task").tap();
  await see(/compa.roots.add/);
  await check("no-folder");
  await computer.compa("roots", "add", computer.workspace);
  await button("Check again").tap();
  await row("Browse shop").tap();
  await button("src").waitFor();
  await check("browse");
  await button("Use this folder").tap();

  await row("Agent: Gemini").tap();
  await check("agents");
  await radio("Codex").tap();
  await button("Install").tap();
  await see(/^Installing .*codex-acp/);
  await check("install");
  writeFileSync(join(computer.home, "downloaded"), "");
  await row("Model: ").waitFor();
  await row("Agent: Codex").tap();
  await radio("Gemini CLI").tap();
  await row("Model: ").tap();
  await radio("LARGE").tap();
  await page.getByRole("switch", { name: "Own worktree" }).tap();

  await task.pressSequentially("Fix @pri");
  await page.getByRole("menuitem", { name: "price.js src" }).waitFor();
  await check("files");
  await page.getByRole("menuitem", { name: "price.js src" }).tap();
  await page.keyboard.type("as in the photo");
  const attach = async () => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Attach a photo").tap()]);
    await chooser.setFiles({ name: "a.jpg", mimeType: "image/jpeg", buffer: await cameraPhoto(page) });
    await button("Remove photo 1").waitFor();
  };
  await attach();
  await page.reload();
  const size = () =>
    page.getByRole("img", { name: "photo 1" }).evaluate((img) => [img.naturalWidth, img.naturalHeight]);
  await expect.poll(size).toEqual([1000, 1568]);
  await row("Model: LARGE").waitFor();
  await button("Dictate").tap();
  await see("microphone on the keyboard");
  await check("form");
  const program = join(computer.home, "bin/gemini");
  renameSync(program, `${program}.away`);
  await button("Send").tap();
  await page.getByRole("alert").getByText("Gemini CLI is not installed").waitFor();
  renameSync(`${program}.away`, program);
  await button("Send").tap();
  await timelineShows(phone, "heard Fix @src/price.js as in the photo");
  await see("DEFAULT mode · $0.25");
  const [{ workspace }] = await computer.json("sessions");
  expect(workspace).toContain("compa-work");
  const [, photo, file] = promptsIn(workspace);
  expect(Buffer.from(photo.data, "base64").toString("latin1")).not.toMatch(/Exif|Paris/);
  // Beside a photo, this agent is given the file as text.
  expect(file.text).toBe(`\n@${workspace}/src/price.js`);

  const box = page.getByRole("textbox", { name: "Message for the agent" });
  expect(await box.inputValue()).toBe("");
  await box.pressSequentially("/co");
  await page.getByRole("menuitem", { name: /^\/compact/ }).tap();
  await page.keyboard.insertText("and keep this line\n".repeat(12));
  await button("Send").tap();
  await timelineShows(phone, "heard /compact");
  await sendFollowUp(phone, "run touch made");
  await button("Review the request").waitFor();
  await check("session");
  await timelineOf(page).evaluate((list) => list.scrollTo(0, 20));
  await button("Review the request").tap();
  await button("Allow").waitFor();
  await page.goBack();
  expect(await timelineOf(page).evaluate((list) => list.scrollTop)).toBe(20);
  await button("Review the request").tap();
  await button("Allow").tap();
  await stateIs("Done");
  expect(existsSync(join(workspace, "made"))).toBe(true);

  await button("Session details").tap();
  await row("Mode: DEFAULT").tap();
  await radio("PLAN").tap();
  await row("Mode: PLAN").waitFor();
  await see("50 of 1k");
  await check("details");
  await button("Back").tap();
  await sendFollowUp(phone, "hang deaf");
  await timelineShows(phone, /pids \d+ \d+/);
  const pids = (
    await timelineOf(page)
      .getByText(/pids \d+/)
      .textContent()
  ).match(/\d+/g);
  await button("Interrupt").tap();
  await stateIs("Stopping");
  await button("Force stop").waitFor({ timeout: 5000 });
  await check("force");
  await button("Force stop").tap();
  await timelineShows(phone, "Forced to stop");
  const runs = (pid) => existsSync(`/proc/${pid}/cwd`);
  await expect.poll(() => pids.filter(runs)).toEqual([]);
  await button("Resume session").tap();
  await sendFollowUp(phone, "state");
  await timelineShows(phone, /^plan large/);
  await sendFollowUp(phone, "switch yolo");
  await see("YOLO mode");
  await check("yolo");

  await button("Session details").tap();
  await button("Continue at the desk").tap();
  await see("Run this in a terminal");
  await see(/gemini --resume \S+ --approval-mode yolo/);
  await button("Copy").tap();
  await see("Copied.");
  await check("desk");
  await button("Back").tap();
  await button("Continue here").tap();
  await button("Session details").tap();
  await button("Stop session").tap();
  await stateIs("Stopped");

  // The second task: one tap, a sentence and Send. Its reply is lost, and the page is closed.
  await page.goto(new URL("/?screen=sessions", page.url()).href);
  await row("Tools for").tap();
  await check("sessions");
  await button("New task").tap();
  await row("Model: LARGE").waitFor();
  await page.keyboard.type("state");
  await button("Send").tap({ trial: true });
  const form = page.url();
  setPhoneReachable(false);
  try {
    await button("Send").tap();
    await expect.poll(() => computer.json("sessions")).toHaveLength(2);
    await page.goto("about:blank");
  } finally {
    setPhoneReachable(true);
  }
  await page.goto(form);
  await expect.poll(() => task.inputValue()).toBe("state");
  await task.fill("state, please");
  await button("Send").tap();
  await timelineShows(phone, /^default large/);
  expect(await box.inputValue()).toBe("state, please");
  expect(await computer.json("sessions")).toHaveLength(2);

  // A follow-up waits in the outbox with its photo.
  const session = page.url();
  await attach();
  await context.setOffline(true);
  await button("Send").tap();
  await timelineShows(phone, "1 photo");
  await page.goto("about:blank");
  await context.setOffline(false);
  await page.goto(session);
  await timelineShows(phone, "heard state, please");
  const second = (await computer.json("sessions")).find((listed) => listed.workspace !== workspace);
  expect(promptsIn(second.workspace).map(({ type }) => type)).toEqual(["text", "text", "image"]);

  await page.goto((await computer.json("pair", "--scope", "answer")).url);
  await button("New task").tap();
  await see("so it cannot start tasks");
}, 180_000);

test("S26: at the desk a task is dictated after a warning, and sent by keys that an IME does not own", async () => {
  const computer = await computerWithAgent();
  await computer.compa("roots", "add", computer.workspace);
  // On the computer itself, where a page from localhost is secure.
  const desk = await newPhone(computer, { ...WIDE, colorScheme: "dark", reducedMotion: "reduce" }, `${process.pid}`);
  const { page, context, button } = desk;
  const { see, row, radio, task, check } = toolsOf(desk);
  await context.addInitScript(() => {
    globalThis.SpeechRecognition = class {
      start() {
        globalThis.say = (transcript) => this.onresult({ results: [[{ transcript }]] });
      }
      abort() {}
    };
  });
  await page.goto((await computer.json("pair", "--host", "localhost")).url);
  await see("Nothing is waiting");
  await page.goto(new URL(`/?screen=start&workspace=${computer.workspace}`, page.url()).href);
  await row("Mode: ").press("Enter");
  await radio("YOLO").press("Space");
  await see("Rules may not see those");
  await button("Dictate").press("Enter");
  await see("may send what you say to its maker");
  expect(await page.evaluate(() => typeof globalThis.say)).toBe("undefined");
  await check("wide-form");
  await button("Dictate").press("Enter");
  await page.evaluate(() => globalThis.say("Tidy"));
  await task.press("End");
  await page.keyboard.type(" @pri");
  await page.getByRole("menuitem").nth(1).waitFor();
  await button("Dictate").waitFor();

  const devtools = await context.newCDPSession(page);
  const imeEnter = { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 };
  for (const modifiers of [0, 2]) await devtools.send("Input.dispatchKeyEvent", { ...imeEnter, modifiers });
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await task.evaluate(async (box) => {
    const canvas = new OffscreenCanvas(40, 30);
    canvas.getContext("2d");
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], "shot.png", { type: "image/png" }));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await button("Remove photo 1").waitFor();
  await button("Send").click({ trial: true });
  await page.keyboard.press("Control+Enter");
  await timelineShows(desk, "heard Tidy @src/prices.test.js");
  await timelineShows(desk, "1 photo");
  await see("YOLO mode");
  await check("wide-session");
  await button("Session details").press("Enter");
  await row("Mode: YOLO").waitFor();
  await check("wide-details");

  await page.goto(new URL("/?screen=start", page.url()).href);
  await row("Mode: Asks first").waitFor();
});
