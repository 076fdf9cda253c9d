import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeAtDesk, DIALOG, headlessClaude } from "./support/claude.ts";
import { newComputer } from "./support/computer.ts";
import { pairedPhone } from "./support/phone.ts";
import { interrupt, openSession, sendFollowUp, timelineShows } from "./support/session-screen.ts";

// Watching and steering the real Claude Code from real Chromium. Only the model is scripted.

const bash = (command) => ({ tool: "Bash", input: { command } });

async function watched() {
  const computer = newComputer();
  await computer.startBridge();
  await computer.compa("connect", "claude-code");
  const phone = await pairedPhone(computer);
  const exists = (file) => existsSync(join(computer.workspace, file));
  const reaches = (state) => expect.poll(async () => (await computer.json("sessions"))[0]?.state).toBe(state);
  return { computer, phone, exists, reaches };
}

test("a finished turn is watched, a reply from the phone starts the next, and the desk stays usable", async () => {
  const { computer, phone, reaches } = await watched();
  const claude = await claudeAtDesk(computer, [
    { text: "First I **look**.\n\nThen I report.", ...bash("echo listing") },
    { text: "All is well. Shall I go on?" },
    { text: "Went on." },
    { text: "Heard the desk." },
  ]);
  await claude.shows("Shall I go on?");
  await phone.page.getByText("Shall I go on?").first().waitFor();
  await phone.screenshot("claude-announced");
  await openSession(phone);
  for (const text of ["Then I report.", "echo listing", "Shall I go on?"]) await timelineShows(phone, text);

  await sendFollowUp(phone, "Yes, carry on");
  await timelineShows(phone, "Went on.");
  expect(claude.model.heard()).toContain("Yes, carry on");
  await reaches("done");
  await claude.say("And one from the desk");
  await timelineShows(phone, "Heard the desk.");
  await phone.screenshot("claude-timeline");
  const [{ id }] = await computer.json("sessions");
  const { stdout } = await computer.compa("sessions", "show", id);
  for (const once of ["Yes, carry on", "All is well.", "Went on."]) expect(stdout.split(once)).toHaveLength(2);

  process.kill(claude.pid, "SIGKILL");
  await reaches("gone");
  expect(phone.problems).toEqual([]);
});

test("an interrupt stops the next action, and the session goes on with a follow-up", async () => {
  const { computer, phone, exists, reaches } = await watched();
  const steps = [bash("until [ -e go-on ]; do sleep 0.1; done"), bash("touch never"), { text: "Changed course." }];
  const claude = await claudeAtDesk(computer, steps);
  await openSession(phone);
  await timelineShows(phone, "until [ -e go-on ]");
  await interrupt(phone);
  await phone.page
    .getByText(/stopping/i)
    .first()
    .waitFor();
  await sendFollowUp(phone, "Do it the other way");
  await timelineShows(phone, "Queued");
  writeFileSync(join(computer.workspace, "go-on"), "");
  await timelineShows(phone, "Changed course.");
  await reaches("done");
  expect(claude.model.heard()).toContain("Do it the other way");
  expect(exists("never")).toBe(false);
});

test("an interrupt closes an open dialog, and Esc at the desk ends the turn on the phone too", async () => {
  const { computer, exists, reaches } = await watched();
  const claude = await claudeAtDesk(computer, [bash("touch one"), bash("touch two")]);
  const [{ session }] = await computer.inbox(1);
  await claude.shows(DIALOG);
  await computer.compa("interrupt", session);
  await expect.poll(claude.screen).not.toContain(DIALOG);
  await reaches("done");

  await computer.compa("send", session, "Try again");
  await computer.inbox(1);
  await claude.answer("Escape");
  await reaches("done");
  expect([exists("one"), exists("two")]).toEqual([false, false]);
});

test("the diff on a card is the change that Claude Code then makes", async () => {
  const { computer, phone } = await watched();
  const file_path = join(computer.workspace, "app.js");
  writeFileSync(file_path, "setup(); // tidy\nrequireAdmin();\n");
  const edit = { tool: "Edit", input: { file_path, old_string: " tidy", new_string: "" } };
  const claude = await headlessClaude(computer, [{ tool: "Read", input: { file_path } }, edit]);
  await phone.page.getByText("setup(); //requireAdmin();").waitFor();
  await phone.button("Allow").click();
  await claude.done;
  expect(readFileSync(file_path, "utf8")).toBe("setup(); //requireAdmin();\n");
});
