import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isRunning } from "@compa/local/processes/running";
import { State } from "@compa/proto/request";
import { SessionState } from "@compa/proto/session";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openDesk } from "./support/desk.ts";
import { GUARDED, guardStory } from "./support/guarded.ts";
import { startModel } from "./support/model.ts";
import { pairedPhone } from "./support/phone.ts";
import { gist, pluginScene } from "./support/plugin-scene.ts";
import { interrupt, openSession, sendFollowUp, timelineShows } from "./support/session-screen.ts";

// The real OpenCode of both lines, and real Chromium. Only the model is scripted.

const DIALOG = "Permission required";
const ENV = { npm_config_offline: "true", OPENCODE_DISABLE_MODELS_FETCH: "1" };
const program = (name) => join(import.meta.dirname, "agents/node_modules", name, "bin/opencode.exe");

const LINES = [
  { name: "1.x", program: program("opencode-ai"), shell: "bash", path: "filePath", task: "task" },
  { name: "2.x", program: program("@opencode/cli"), shell: "shell", path: "path", task: "subagent" },
];

/** 2.x starts a service that outlasts its terminal. */
async function endService(computer) {
  const file = join(computer.home, ".local/state/opencode/service.json");
  if (!existsSync(file)) return;
  const { pid } = JSON.parse(readFileSync(file, "utf8"));
  if (isRunning(pid)) process.kill(pid, "SIGKILL");
  await vi.waitUntil(() => !isRunning(pid), 10_000);
}

async function prepare(steps) {
  const scene = await pluginScene();
  const { computer } = scene;
  const model = await startModel(computer, steps);
  const options = { baseURL: `${model.url}/v1`, apiKey: "mock" };
  const provider = { mock: { npm: "@ai-sdk/anthropic", models: { m: {} }, options } };
  mkdirSync(join(computer.home, ".config/opencode"), { recursive: true });
  writeFileSync(join(computer.home, ".config/opencode/opencode.json"), JSON.stringify({ model: "mock/m", provider }));
  await scene.connect("opencode", "--yes");
  onTestFinished(() => endService(computer));
  return { ...scene, model };
}

async function begin({ computer }, command, env = {}) {
  const desk = openDesk(computer, command, { env: { ...ENV, ...env }, dialog: DIALOG });
  await desk.shows("Ask anything");
  await desk.shows("m mock");
  await desk.say("Tidy the shop");
  return desk;
}

describe.each(LINES)("OpenCode $name", (line) => {
  const run = (command) => ({ tool: line.shell, input: { command, description: "Make a marker" } });

  test("is allowed, denied, watched, sent a follow-up and interrupted from the phone", async () => {
    const scene = await prepare([
      { text: "Let me look.", ...run("echo made > allowed.txt; cat allowed.txt") },
      run("touch denied.txt"),
      { text: "Shall I go on?" },
      run("touch late.txt"),
      { text: "Back at the desk" },
    ]);
    const phone = await pairedPhone(scene.computer);
    const desk = await begin(scene, [line.program]);
    await desk.shows(DIALOG);
    await phone.page.getByText("echo made > allowed.txt; cat allowed.txt").first().waitFor();
    expect(scene.exists("allowed.txt")).toBe(false);
    await phone.button("Allow").click();
    await expect.poll(() => scene.exists("allowed.txt")).toBe(true);

    await phone.page.getByRole("article").filter({ hasText: "touch denied.txt" }).getByLabel("Open").click();
    await phone.page.getByRole("textbox", { name: "Note for the agent" }).fill("Put it in src/ instead");
    await phone.button("Deny").click();
    await desk.shows("Shall I go on?");
    expect(scene.model.heard()).toContain("Put it in src/ instead");

    // The card closes by itself, which would undo a move to another screen.
    await phone.button("Sessions").waitFor();
    await openSession(phone);
    for (const text of ["Tidy the shop", "Let me look.", "Shall I go on?"]) await timelineShows(phone, text);
    await sendFollowUp(phone, "Yes, go on");
    await desk.shows(DIALOG);
    expect(scene.model.heard()).toContain("Yes, go on");
    await scene.request();
    await phone.screenshot(`opencode-${line.name}`);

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

  test("S21: edits, questions and subagents, across a desk answer, a bridge's crash and a compaction", async () => {
    const options = ["SQLite", "Postgres"].map((label) => ({ label, description: "A database" }));
    const questions = [
      { question: "Which database?", header: "Database", options },
      { question: "Which to test?", header: "Tests", options, multiple: true },
    ];
    const task = { description: "Look around", prompt: "SUBTASK", subagent_type: "general", agent: "general" };
    const scene = await prepare([
      run("touch secret.txt"),
      { tool: "edit", input: { [line.path]: "README.md", oldString: "hello", newString: "hello shop" } },
      run("echo at-the-desk"),
      { tool: "question", input: { questions } },
      { tool: line.task, input: task },
      { when: "SUBTASK", ...run("touch sub.txt") },
      { when: "SUBTASK", text: "Nothing odd" },
      { tool: "question", input: { questions: questions.slice(0, 1) } },
      { text: "All done" },
      { text: "Still here" },
    ]);
    // The order of a project's rules is what a careless global rule would upset.
    const permission = { "*": "ask", question: "allow", task: "allow", bash: { "touch secret*": "deny" } };
    writeFileSync(join(scene.computer.workspace, "opencode.json"), JSON.stringify({ permission }));
    const desk = await begin(scene, [line.program]);

    const edit = await scene.request();
    expect(edit.action.kind.value.hunks[0].lines).toEqual(["-hello", "+hello shop"]);
    await scene.killAndRestartBridge();
    await scene.answer(edit, "allow");

    const atDesk = await scene.request();
    await desk.shows("echo at-the-desk");
    await desk.answer("Enter");
    const withdrawn = { state: State.WITHDRAWN, reason: "Answered at the computer." };
    await expect.poll(() => scene.status(atDesk)).toMatchObject(withdrawn);

    const replies = [{ text: "Plain files" }, { choices: ["SQLite", "Postgres"] }];
    await scene.answer(await scene.request(), "reply", { replies });
    const fromSubagent = await scene.request();
    expect(fromSubagent).toMatchObject({ subagent: "general", session: edit.session });
    await scene.answer(fromSubagent, "allow");
    await scene.answer(await scene.request(), "deny", { text: "Choose for yourself" });
    await desk.shows("All done");
    for (const words of ["Plain files", "SQLite, Postgres", "Choose for yourself"])
      expect(scene.model.heard()).toContain(words);
    expect(scene.exists("secret.txt")).toBe(false);

    await expect.poll(scene.session).toMatchObject({ state: SessionState.DONE, announcement: { text: "All done" } });
    const items = await scene.items();
    expect(items.map(gist).filter((item) => !item.includes("request:"))).toEqual([
      "prompt: Tidy the shop",
      "tool: touch secret.txt",
      "tool: Edit README.md",
      "tool: echo at-the-desk",
      "run: Look around",
      "sub tool: touch sub.txt",
      "sub reply: Nothing odd",
      "reply: All done",
    ]);
    expect(items.find((item) => gist(item) === "tool: echo at-the-desk").text).toBe("at-the-desk\n");

    const lastTurnEnd = async () => (await scene.session()).announcement.at;
    const beforeCompaction = await lastTurnEnd();
    await desk.say("/compact");
    await expect.poll(lastTurnEnd).toBeGreaterThan(beforeCompaction);
    await scene.send("Anything else?");
    await expect
      .poll(async () => (await scene.items()).slice(items.length).map(gist))
      .toEqual(["followUp: Anything else?", expect.stringMatching(/^reply: (Still here|done)$/)]);

    process.kill(-desk.pid, "SIGKILL");
    await endService(scene.computer);
    await expect.poll(scene.sessions).toMatchObject([{ state: SessionState.GONE }]);
  });

  test("our ask rules undo neither a denial written ahead of them nor a read-only agent, and the guard makes one card", async () => {
    const write = (name) => ({ tool: "write", input: { [line.path]: name, content: "x" } });
    const task = { description: "Look around", prompt: "SUBTASK", subagent_type: "explore", agent: "explore" };
    const scene = await prepare([
      run("echo hi && touch forbidden.txt"),
      write("secret.txt"),
      { tool: line.task, input: task },
      { when: "SUBTASK", ...write("explored.txt") },
      { when: "SUBTASK", text: "Nothing odd" },
      run("echo made > allowed.txt"),
      write("written.txt"),
      ...GUARDED.map(run),
      { text: "All done" },
    ]);
    const file = join(scene.computer.home, ".config/opencode/opencode.json");
    const settings = JSON.parse(readFileSync(file, "utf8"));
    const permission = {
      bash: { "touch *": "deny" },
      edit: { "*secret*": "deny" },
      external_directory: "allow",
      ...settings.permission,
    };
    writeFileSync(file, JSON.stringify({ ...settings, permission }));
    const guard = await guardStory(scene.computer);
    const desk = await begin(scene, [line.program]);
    for (const name of ["allowed.txt", "written.txt"]) {
      const request = await scene.request();
      expect(JSON.stringify(request.action)).toContain(name);
      await scene.answer(request, "allow");
      await expect.poll(() => scene.exists(name)).toBe(true);
    }
    await guard(scene.model);
    await desk.shows("All done");
    expect(scene.model.heard()).toContain("Nothing odd");
    expect(["forbidden.txt", "secret.txt", "explored.txt"].filter(scene.exists)).toEqual([]);
  });

  test("the Plan agent still refuses to edit, even while the plugin stands down", async () => {
    const scene = await prepare([
      { tool: "write", input: { [line.path]: "planned.txt", content: "x" } },
      run("echo looked"),
    ]);
    writeFileSync(join(scene.computer.workspace, "opencode.json"), JSON.stringify({ default_agent: "plan" }));
    const desk = await begin(scene, [line.program], { COMPA_STAND_DOWN: "1" });
    await desk.shows(DIALOG);
    await desk.shows("echo looked");
    expect([scene.exists("planned.txt"), await scene.sessions()]).toEqual([false, []]);
  });

  test("a run without a terminal ends by itself, and prints nothing of ours", async () => {
    const scene = await prepare([{ text: "All done" }]);
    const { code, stdout, stderr } = await scene.computer.start(line.program, ["run", "Tidy the shop"], "", ENV).done;
    expect({ code, stdout }).toEqual({ code: 0, stdout: "All done\n" });
    expect(stderr).not.toMatch(/compa\b(?!-)|Error/);
    await expect.poll(scene.session).toMatchObject({ announcement: { text: "All done" } });
  });
});

test("OpenCode 1.x: a plan is sent back with notes, in plan mode, and then approved", async () => {
  const todos = [{ content: "Write the plan", status: "in_progress", priority: "high" }];
  const steps = [{ tool: "todowrite", input: { todos } }, { tool: "plan_exit" }, { tool: "plan_exit" }];
  const scene = await prepare([...steps, { text: "Building now" }]);
  const desk = await begin(scene, [LINES[0].program, "--agent", "plan"], { OPENCODE_EXPERIMENTAL_PLAN_MODE: "1" });
  const first = await scene.request();
  const [, path] = /Plan at (\S+)/.exec(first.action.kind.value.markdown);
  mkdirSync(join(scene.computer.workspace, path, ".."), { recursive: true });
  writeFileSync(join(scene.computer.workspace, path), "# Tidy\n");
  await scene.answer(first, "deny", { text: "Write it down first" });
  const second = await scene.request();
  expect(scene.model.heard()).toContain("Write it down first");
  expect(second.action.kind.value.markdown).toBe("# Tidy\n");
  expect((await scene.session()).mode).toBe("plan");
  await scene.answer(second, "allow");
  await desk.shows("Building now");
  expect((await scene.items()).map(gist)).toContain("todos: Write the plan");
});

test("OpenCode 1.x: our rules come before a project's, in both of its notations", async () => {
  const { computer } = await prepare([]);
  const settings = { tools: { edit: false }, permission: { "*": "allow", bash: "deny" } };
  writeFileSync(join(computer.workspace, "opencode.json"), JSON.stringify(settings));
  const { stdout } = await computer.start(LINES[0].program, ["debug", "agent", "build"], "", ENV).done;
  const rules = JSON.parse(stdout).permission.map(({ permission, action }) => `${permission} ${action}`);
  expect(rules.filter((rule) => /^(\*|bash|edit)/.test(rule)).slice(1)).toEqual([
    "bash* ask",
    "edit deny",
    "* allow",
    "bash deny",
    "edit * allow",
  ]);
});
