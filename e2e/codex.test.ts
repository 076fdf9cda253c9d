import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codexAtDesk, DIALOG, headlessCodex, killDaemon, script } from "./support/codex.ts";
import { newComputer } from "./support/computer.ts";
import { GUARDED, guardStory } from "./support/guarded.ts";
import { pairedPhone } from "./support/phone.ts";
import { interrupt, openSession, sendFollowUp, timelineShows } from "./support/session-screen.ts";
import { watchOver } from "./support/watching.ts";

// The real Codex and real Chromium. Only the model is scripted.

const run = (cmd) => script("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "May I?" });
const patch = (...lines) => script("apply_patch", ["*** Begin Patch", ...lines, "*** End Patch"].join("\n"));

async function connected() {
  const computer = newComputer();
  const bridge = await computer.startBridge();
  const { code, stdout } = await computer.compa("connect", "codex");
  expect(code).toBe(0);
  expect(stdout).toContain("Hooks need review");
  return { computer, bridge, ...watchOver(computer) };
}

test("Codex is allowed, denied, watched, woken and interrupted from the phone, and the desk stays usable", async () => {
  const { computer, exists, texts, session, problems } = await connected();
  const phone = await pairedPhone(computer);
  const card = (text) => phone.page.getByRole("article").filter({ hasText: text });
  const codex = await codexAtDesk(computer, [
    run("touch allowed.txt"),
    script("update_plan", { plan: [{ step: "Create the markers", status: "in_progress" }] }),
    run("touch denied.txt"),
    { text: "Shall I go on?" },
    { text: "Going on, then" },
    { text: "Heard the desk" },
    run("echo $$ > hang.pid; exec sleep 120"),
  ]);
  await codex.shows(DIALOG);
  await card("touch allowed.txt").waitFor();
  expect(exists("allowed.txt")).toBe(false);
  await phone.button("Allow").click();
  await expect.poll(() => exists("allowed.txt")).toBe(true);
  await card("touch denied.txt").getByLabel("Open").click();
  await phone.page.getByRole("textbox", { name: "Note for the agent" }).fill("Put it in src/ instead");
  await phone.button("Deny").click();
  await codex.shows("Shall I go on?");
  expect(codex.model.heard()).toContain("Put it in src/ instead");
  expect(exists("denied.txt")).toBe(false);

  await openSession(phone);
  for (const text of ["Create the markers", "touch allowed.txt", "Shall I go on?"]) await timelineShows(phone, text);
  await expect.poll(session).toMatchObject({ state: "DONE" });
  await sendFollowUp(phone, "Yes, carry on");
  await codex.shows("Going on, then");
  await timelineShows(phone, "Going on, then");
  await codex.say("And from the desk");
  await timelineShows(phone, "Heard the desk");
  await phone.screenshot("codex-session");
  // The hooks are trusted and have run as well.
  expect(await texts("prompt")).toEqual(["go", "And from the desk"]);
  expect(await texts("reply")).toEqual(["Shall I go on?", "Going on, then", "Heard the desk"]);
  expect(await texts("tool")).toHaveLength(2);
  expect(await texts("request")).toHaveLength(2);

  await sendFollowUp(phone, "Wait a long time");
  await computer.inbox(1);
  await codex.answer("y");
  await computer.inbox(0);
  const hanging = () => readFileSync(join(computer.workspace, "hang.pid"), "utf8").trim();
  await expect.poll(hanging).toMatch(/\d/);
  await interrupt(phone);
  await expect.poll(session).toMatchObject({ state: "DONE", activity: "Interrupted." });
  await expect.poll(() => existsSync(`/proc/${hanging()}`)).toBe(false);
  expect(phone.problems).toEqual([]);
  expect(await problems()).toEqual([]);
});

test("S8, S21: a file change, an MCP tool, a question and a plan are answered, across a restart of the bridge", async () => {
  const { computer, bridge, exists, texts, card, answer, session, problems } = await connected();
  writeFileSync(join(computer.workspace, "price.js"), "export const TAX = 0.2;\n");
  const options = ["SQLite", "Postgres"].map((label) => ({ label, description: "A database" }));
  const codex = await codexAtDesk(computer, [
    patch("*** Update File: price.js", "@@", "-export const TAX = 0.2;", "+export const TAX = 0.21;"),
    patch("*** Update File: price.js", "@@", "-export const TAX = 0.21;", "+export const TAX = 0.22;"),
    script("mcp__tracker__create_issue", { title: "Tax rate is wrong" }),
    { text: "Filed" },
    { tool: "request_user_input", input: { questions: [{ id: "db", header: "Store", question: "Which?", options }] } },
    { text: "<proposed_plan>\n# First plan\n</proposed_plan>" },
    { text: "<proposed_plan>\n# Second plan\n</proposed_plan>" },
    run("touch built.txt"),
    { text: "Built" },
  ]);
  const edit = await card("Edit price.js");
  expect(edit.action.kind.value.hunks[0].lines).toContain("+export const TAX = 0.21;");
  bridge.child.kill("SIGKILL");
  await bridge.done;
  await computer.startBridge();
  await answer(edit, "allow-session");
  await answer(await card("Use create_issue from tracker"), "allow");
  await codex.shows("Filed");
  expect(readFileSync(join(computer.workspace, "price.js"), "utf8")).toContain("0.22");
  expect(codex.model.heard()).toContain("Created: Tax rate is wrong");
  await expect.poll(session).toMatchObject({ state: "DONE" });
  expect(await texts("prompt")).toEqual(["go"]);
  // The second edit was allowed by the session's rule.
  expect(await texts("request")).toHaveLength(3);

  await codex.say("/plan Pick a store");
  await answer(await card("Answer a question"), "Postgres");
  const first = await card("Approve a plan");
  expect(first.action.kind.value.markdown).toContain("First plan");
  expect(codex.model.heard()).toMatch(/answers[\\":[]+Postgres/);
  await answer(first, "deny", "Add a test step");
  const second = await card("Approve a plan");
  expect(second.action.kind.value.markdown).toContain("Second plan");
  expect(codex.model.heard()).toContain("Add a test step");
  expect(await session()).toMatchObject({ mode: "plan" });
  await answer(second, "allow");
  await answer(await card("Run a command"), "allow-always");
  await expect.poll(session).toMatchObject({ state: "DONE", mode: "on-request", activity: "Built" });
  expect(exists("built.txt")).toBe(true);
  expect((await computer.compa("rules")).stdout).toContain("touch built.txt");
  expect(await problems()).toEqual([]);

  await killDaemon(computer);
  await expect.poll(session).toMatchObject({ state: "GONE" });
});

test("without its daemon Codex waits at the desk, and is allowed and denied through hooks while away", async () => {
  const { computer, exists, texts, card, answer, session, send, problems } = await connected();
  const steps = [run("touch desk.txt"), run("touch allowed.txt"), run("touch denied.txt"), { text: "Finished" }];
  const codex = await codexAtDesk(computer, [...steps, { text: "One more done" }], ["--no-daemon", "go"]);
  expect((await card("Run a command")).options).toEqual([]);
  await codex.shows(DIALOG);
  await computer.compa("away", "on");
  await send("And one more");
  await codex.answer("y");
  await answer(await card("touch allowed.txt"), "allow");
  await answer(await card("touch denied.txt"), "deny", "Not that file");
  await codex.shows("One more done");
  expect(["desk.txt", "allowed.txt", "denied.txt"].map(exists)).toEqual([true, true, false]);
  expect(codex.model.heard()).toMatch(/Not that file.*And one more/s);
  await expect.poll(session).toMatchObject({ state: "DONE" });
  expect(await texts("reply")).toEqual(["Finished", "One more done"]);
  expect(await computer.json("inbox")).toEqual([]);
  expect(await problems()).toEqual([]);
});

test("the guard and a deny rule hold with approvals bypassed, and make one card where Codex asks too", async () => {
  for (const start of [headlessCodex, codexAtDesk]) {
    const { computer, problems } = await connected();
    const guard = await guardStory(computer);
    const step = start === codexAtDesk ? run : (cmd) => script("exec_command", { cmd });
    await guard((await start(computer, GUARDED.map(step))).model);
    expect(await problems()).toEqual([]);
  }
});

test("S34, S21, S4: codex exec is watch only; resumed in the daemon, it repeats nothing and its subagent can ask", async () => {
  const { computer, exists, texts, items, answer, session, send, problems } = await connected();
  const headless = await headlessCodex(computer, [
    script("exec_command", { cmd: "echo hi" }),
    { text: "Said hi", delayMs: 1500 },
  ]);
  const { code, stderr } = await headless.done;
  expect(code).toBe(0);
  await expect.poll(session).toMatchObject({ state: "GONE", watchOnly: expect.stringContaining("turned off") });

  const team = (tool, input) => ({ namespace: "collaboration", tool, input });
  const steps = [
    team("spawn_agent", { task_name: "look", message: "Look around", fork_turns: "none" }),
    // One goes to the agent and one to its subagent, whichever asks first.
    run("touch one.txt"),
    run("touch two.txt"),
  ];
  await codexAtDesk(computer, steps, [
    "resume",
    "-a",
    "on-request",
    "-s",
    "read-only",
    /session id: (\S+)/.exec(stderr)[1],
  ]);
  await expect.poll(session).toMatchObject({ state: "DONE", watchOnly: "" });
  expect(await texts("prompt")).toEqual(["go"]);
  expect(await texts("tool")).toEqual(["hi\n"]);
  expect(await texts("reply")).toEqual(["Said hi"]);

  await send("Delegate it");
  await computer.inbox(2);
  const cards = (await items("request")).map(({ kind }) => kind.value.request);
  expect(cards.filter(({ subagent }) => subagent)).toHaveLength(1);
  for (const shown of cards) await answer(shown, "allow");
  await expect.poll(() => ["one.txt", "two.txt"].map(exists)).toEqual([true, true]);
  await expect.poll(session).toMatchObject({ state: "DONE" });
  expect(await items("run")).toHaveLength(1);
  expect(await problems()).toEqual([]);
});
