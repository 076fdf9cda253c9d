import { join } from "node:path";
import { State } from "@compa/proto/request";
import { SessionState } from "@compa/proto/session";
import { expect, test } from "vitest";
import { copilotEnvironment } from "./support/copilot.ts";
import { agentCommand, openDesk } from "./support/desk.ts";
import { GUARDED, guardStory } from "./support/guarded.ts";
import { startModel } from "./support/model.ts";
import { pairedPhone } from "./support/phone.ts";
import { gist, pluginScene } from "./support/plugin-scene.ts";
import { interrupt, openSession, sendFollowUp, timelineShows } from "./support/session-screen.ts";

// The real Copilot CLI and real Chromium. Only the model is scripted.

const DIALOG = "Do you want to";
const CONSENT = "wants elevated permissions";

const run = (command) => ({ tool: "bash", input: { command, description: "Make a marker" } });

async function begin({ computer, connect }, steps, { args = [], consent = "Enter" } = {}) {
  await connect("copilot", "--yes");
  const model = await startModel(computer, steps);
  const env = copilotEnvironment(model.url);
  const desk = openDesk(computer, [agentCommand("copilot"), ...args], { env, dialog: DIALOG });
  await desk.answer("Enter", "Confirm folder trust");
  if (!args.includes("--allow-all")) await desk.answer(consent, CONSENT);
  await desk.say("Tidy the shop");
  return { desk, model };
}

test("Copilot is allowed, denied, watched, sent a follow-up and interrupted from the phone", async () => {
  const scene = await pluginScene();
  const phone = await pairedPhone(scene.computer);
  const { desk, model } = await begin(scene, [
    { text: "Let me look.", ...run("echo made > allowed.txt; cat allowed.txt") },
    run("touch denied.txt"),
    { text: "Shall I go on?" },
    run("touch late.txt"),
    { text: "Back at the desk" },
  ]);
  await desk.shows(DIALOG);
  await phone.page.getByText("echo made > allowed.txt; cat allowed.txt").first().waitFor();
  expect(scene.exists("allowed.txt")).toBe(false);
  await phone.button("Allow").click();
  await expect.poll(() => scene.exists("allowed.txt")).toBe(true);

  await phone.page.getByRole("article").filter({ hasText: "touch denied.txt" }).getByLabel("Open").click();
  await phone.page.getByRole("textbox", { name: "Note for the agent" }).fill("Put it in src/ instead");
  await phone.button("Deny").click();
  await desk.shows("Shall I go on?");
  expect(model.heard()).toContain("Put it in src/ instead");

  // The card closes by itself, which would undo a move to another screen.
  await phone.button("Sessions").waitFor();
  await openSession(phone);
  for (const text of ["Tidy the shop", "Let me look.", "Shall I go on?"]) await timelineShows(phone, text);
  await sendFollowUp(phone, "Yes, go on");
  await desk.shows(DIALOG);
  expect(model.heard()).toContain("Yes, go on");
  await scene.request();
  await phone.screenshot("copilot");

  await interrupt(phone);
  await timelineShows(phone, "Interrupted.");
  await expect.poll(desk.screen).not.toContain(DIALOG);
  await desk.say("Are you there");
  await desk.shows("Back at the desk");
  expect(["denied.txt", "late.txt"].filter(scene.exists)).toEqual([]);
  expect((await scene.items()).map(gist).filter((item) => item.includes("Yes, go on"))).toEqual([
    "followUp: Yes, go on",
  ]);
  expect(phone.problems).toEqual([]);
});

test("S21: a plan, an edit, a question and a subagent show once, across a desk answer and a bridge's crash", async () => {
  const scene = await pluginScene();
  const plan = { tool: "exit_plan_mode", input: { summary: "Greet the shop" } };
  const requestedSchema = { properties: { db: { type: "string", enum: ["SQLite", "Postgres"] } } };
  const task = {
    description: "Look around",
    name: "look",
    prompt: "SUBTASK",
    agent_type: "general-purpose",
    mode: "sync",
  };
  const query = "INSERT INTO todos (id, title, status) VALUES ('a', 'Greet', 'in_progress')";
  const steps = [
    plan,
    plan,
    run("rm README.md"),
    {
      tool: "edit",
      input: { path: join(scene.computer.workspace, "README.md"), old_str: "hello", new_str: "hello shop" },
    },
    run("touch desk.txt"),
    { tool: "ask_user", input: { message: "Which database?", requestedSchema } },
    { tool: "sql", input: { description: "To-dos", query } },
    { tool: "task", input: task },
    { when: "SUBTASK", ...run("touch sub.txt") },
    { when: "SUBTASK", text: "Nothing odd" },
    { text: "All done" },
  ];
  const { desk, model } = await begin(scene, steps, { args: ["--plan", "--deny-tool", "shell(rm)"] });

  const first = await scene.request();
  expect(first.action.kind.value.markdown).toContain("Greet the shop");
  await scene.answer(first, "deny", { text: "Keep it short" });
  await scene.answer(await scene.request(), "allow");

  const edit = await scene.request();
  expect(edit.action.kind.value.hunks[0].lines).toEqual(["-hello", "+hello shop", " "]);
  await scene.killAndRestartBridge();
  await scene.answer(edit, "allow");

  const atDesk = await scene.request();
  await desk.answer("Enter", "Do you want to run");
  const withdrawn = { state: State.WITHDRAWN, reason: "Answered at the computer." };
  await expect.poll(() => scene.status(atDesk)).toMatchObject(withdrawn);

  await scene.answer(await scene.request(), "Postgres");
  const fromSubagent = await scene.request();
  expect(fromSubagent).toMatchObject({ subagent: "general-purpose", session: edit.session });
  await scene.answer(fromSubagent, "allow");
  await expect.poll(scene.session).toMatchObject({ state: SessionState.DONE, announcement: { text: "All done" } });
  for (const words of ["Keep it short", "User responded: Postgres"]) expect(model.heard()).toContain(words);
  expect(["README.md", "desk.txt", "sub.txt"].every(scene.exists)).toBe(true);
  expect((await scene.items()).map(gist).filter((item) => !item.includes("request:"))).toEqual([
    "prompt: Tidy the shop",
    "tool: rm README.md",
    "tool: Edit README.md",
    "tool: touch desk.txt",
    "tool: Use sql",
    "todos: Greet",
    "run: Look around",
    "sub tool: touch sub.txt",
    "sub reply: Nothing odd",
    "reply: All done",
  ]);

  await desk.say("/exit");
  await expect.poll(scene.sessions).toMatchObject([{ state: SessionState.GONE, watchOnly: "" }]);
});

test("with everything allowed, the guard and a deny rule hold, and our allow leaves Copilot's own denial in force", async () => {
  const scene = await pluginScene();
  const guard = await guardStory(scene.computer);
  const steps = [...GUARDED.map(run), run("rm ~/.compa/allowed"), { text: "All done" }];
  const { desk, model } = await begin(scene, steps, { args: ["--allow-all", "--deny-tool", "shell(rm)"] });
  await guard(model);
  const removal = await scene.request();
  await scene.answer(removal, "allow");
  await desk.shows("All done");
  expect(scene.exists("../.compa/allowed")).toBe(true);
});

test("S34: after No to the extension, the session is watch only and its dialogs wait at the desk", async () => {
  const scene = await pluginScene();
  const steps = [run("touch desk.txt"), run("touch never.txt")];
  const { desk } = await begin(scene, steps, { consent: "Escape" });
  const first = await scene.request();
  expect(first.options).toEqual([]);
  expect(first.action.kind.value.items[0].text).toContain("touch desk.txt");
  const sentence = expect.stringMatching(/\.$/);
  expect(await scene.session()).toMatchObject({ watchOnly: sentence, cannotSend: sentence, cannotInterrupt: sentence });

  await desk.shows(DIALOG);
  await expect.poll(() => scene.exists("desk.txt") || void desk.press("Enter"), { interval: 3000 }).toBe(true);
  await expect.poll(() => scene.status(first)).toMatchObject({ state: State.WITHDRAWN });
  await scene.request();
  await desk.answer("Escape");
  await expect.poll(desk.screen).not.toContain("waiting on extensions");
  await scene.computer.inbox(0);
  await expect.poll(scene.session).toMatchObject({ state: SessionState.DONE });
  expect((await scene.items()).map(gist)).toEqual(
    expect.arrayContaining(["prompt: Tidy the shop", "tool: touch desk.txt"]),
  );
});
