import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newComputer } from "./support/computer.ts";
import { agentCommand, openDesk } from "./support/desk.ts";
import { GUARDED, guardStory } from "./support/guarded.ts";
import { startModel } from "./support/model.ts";
import { pairedPhone } from "./support/phone.ts";
import { openSession, sendFollowUp, timelineShows } from "./support/session-screen.ts";
import { watchOver } from "./support/watching.ts";

// The real Gemini CLI and real Chromium. Only the model is scripted.

const DIALOG = "Allow execution";
const SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
};

const run = (command) => ({ tool: "run_shell_command", input: { command } });

async function geminiAtDesk(steps, args = []) {
  const computer = newComputer();
  mkdirSync(join(computer.home, ".gemini"));
  writeFileSync(join(computer.home, ".gemini/settings.json"), JSON.stringify(SETTINGS));
  await computer.startBridge();
  expect((await computer.compa("connect", "gemini")).code).toBe(0);
  const guard = await guardStory(computer);
  const model = await startModel(computer, steps);
  const env = { GEMINI_API_KEY: "mock", GOOGLE_GEMINI_BASE_URL: model.url };
  const command = [agentCommand("gemini"), "--model", "gemini-2.5-flash", ...args, "--prompt-interactive", "go"];
  return { computer, model, guard, desk: openDesk(computer, command, { env, dialog: DIALOG }), ...watchOver(computer) };
}

test("Gemini CLI waits at the desk; while away it is denied, watched and given a follow-up from the phone", async () => {
  const { computer, model, desk, exists, texts, session, problems } = await geminiAtDesk([
    { text: "First a marker", ...run("touch desk.txt") },
    run("touch denied.txt"),
    { text: "Shall I go on?" },
    { text: "Going on, then" },
    { text: "Heard the desk" },
  ]);
  const phone = await pairedPhone(computer);
  const card = (text) => phone.page.getByRole("article").filter({ hasText: text });
  await desk.shows(DIALOG);
  await card("touch desk.txt")
    .getByText(/waiting at the desk/i)
    .waitFor();
  expect(await phone.button("Allow").or(phone.button("Deny")).count()).toBe(0);
  await computer.compa("away", "on");
  await desk.answer("Enter");

  await card("touch denied.txt").getByLabel("Open").click();
  await phone.page.getByRole("textbox", { name: "Note for the agent" }).fill("Put it in src/ instead");
  expect(await phone.button("Allow").count()).toBe(0);
  await phone.button("Deny").click();
  await openSession(phone);
  for (const text of ["First a marker", "touch desk.txt", "Shall I go on?"]) await timelineShows(phone, text);
  expect(model.heard()).toContain("Put it in src/ instead");
  expect(["desk.txt", "denied.txt"].map(exists)).toEqual([true, false]);

  await expect.poll(session).toMatchObject({ state: "DONE", cannotSend: "" });
  await sendFollowUp(phone, "Yes, carry on");
  await timelineShows(phone, "Going on, then");
  expect(model.heard()).toContain("Yes, carry on");
  await phone.screenshot("gemini-session");

  // Esc takes the desk back from the hook that waits for another follow-up.
  await expect.poll(session).toMatchObject({ state: "DONE", cannotSend: "" });
  desk.press("Escape");
  await expect.poll(session).toMatchObject({ cannotSend: expect.stringContaining("cannot be woken") });
  await desk.say("And from the desk");
  await timelineShows(phone, "Heard the desk");
  expect(await texts("prompt")).toEqual(["go", "And from the desk"]);
  expect(await texts("reply")).toEqual(["First a marker", "Shall I go on?", "Going on, then", "Heard the desk"]);
  expect(phone.problems).toEqual([]);
  expect(await problems()).toEqual([]);
});

test("in yolo mode, the guard and a deny rule hold", async () => {
  const { model, desk, guard } = await geminiAtDesk([...GUARDED.map(run), { text: "All done" }], ["--yolo"]);
  await guard(model);
  await desk.shows("All done");
});

test("Esc closes a card, held or not, an interrupt ends the turn at the next hook, and a missing launcher denies nothing", async () => {
  const { computer, desk, exists, card, session, interrupt } = await geminiAtDesk([
    run("touch cancelled.txt"),
    { delayMs: 5000, ...run("touch interrupted.txt") },
    run("touch first.txt"),
    run("touch held.txt"),
    run("touch unwatched.txt"),
  ]);
  await card("touch cancelled.txt");
  await desk.answer("Escape");
  await expect.poll(session).toMatchObject({ state: "DONE", activity: "Interrupted." });

  await desk.say("Once more");
  await expect.poll(session).toMatchObject({ state: "WORKING" });
  await interrupt();
  await desk.shows("Interrupted from Code Compa.");
  await expect.poll(session).toMatchObject({ state: "DONE", stopping: false });

  await desk.say("While I am away");
  await card("touch first.txt");
  await computer.compa("away", "on");
  await desk.answer("Enter");
  expect((await card("touch held.txt")).options).toHaveLength(2);
  desk.press("Escape");
  await expect.poll(session).toMatchObject({ state: "DONE", activity: "Interrupted." });

  rmSync(join(computer.home, ".compa/bin"), { recursive: true });
  await desk.say("A last time");
  await desk.answer("Enter");
  await expect.poll(() => exists("unwatched.txt")).toBe(true);
  expect(["cancelled.txt", "interrupted.txt", "held.txt"].map(exists)).toEqual([false, false, false]);

  process.kill(-desk.pid, "SIGKILL");
  await expect.poll(session).toMatchObject({ state: "GONE" });
});
