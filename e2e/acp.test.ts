// Real agents behind `compa acp`, with the protocol's own SDK as the editor and Chromium as the phone.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { newComputer } from "./support/computer.ts";
import { copilotEnvironment } from "./support/copilot.ts";
import { agentCommand } from "./support/desk.ts";
import { openEditor } from "./support/editor.ts";
import { startModel } from "./support/model.ts";
import { pairedPhone } from "./support/phone.ts";
import { gist, pluginScene } from "./support/plugin-scene.ts";
import { interrupt, openSession, sendFollowUp, timelineShows } from "./support/session-screen.ts";

const SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
  model: { name: "gemini-2.5-flash" },
};

const shell = (command) => ({ tool: "run_shell_command", input: { command } });

/** Gemini is connected both by its own hooks and through the editor's entry, which is what the editor then starts. */
async function scene(steps) {
  const computer = newComputer();
  const model = await startModel(computer, steps);
  mkdirSync(join(computer.home, ".gemini"));
  writeFileSync(join(computer.home, ".gemini/settings.json"), JSON.stringify(SETTINGS));
  computer.env.PATH = [dirname(agentCommand("gemini")), computer.env.PATH].join(delimiter);
  await computer.startBridge("--port", "0");
  expect(await computer.compa("connect", "gemini", "jetbrains")).toMatchObject({ code: 0 });
  const { agent_servers: entries } = JSON.parse(readFileSync(join(computer.home, ".jetbrains/acp.json"), "utf8"));
  const { command, args } = entries["Gemini via Compa"];
  const env = { ...computer.env, GEMINI_API_KEY: "x", GOOGLE_GEMINI_BASE_URL: model.url };
  const start = () => openEditor([command, ...args], { cwd: computer.workspace, env });
  const [editor, phone] = await Promise.all([start(), pairedPhone(computer)]);
  const made = (name) => existsSync(join(computer.workspace, name));
  return { computer, model, editor, phone, start, made, sessions: () => computer.json("sessions") };
}

test("a real agent is allowed, denied, watched and steered from the phone, with one card for each action", async () => {
  const { computer, model, editor, phone, made, sessions } = await scene([
    { text: "First a file.", ...shell("touch a.txt") },
    shell("touch b.txt"),
    { text: "I did not make it." },
    shell("touch c.txt"),
    { text: "Shall I go on?" },
    shell("touch started.txt && sleep 600"),
  ]);
  await editor.open();
  const turn = editor.prompt("Make some files");

  expect(await computer.inbox(1)).toMatchObject([{ agent: "acp", command: "touch a.txt" }]);
  await phone.page.getByText("Gemini CLI").first().waitFor();
  await phone.button("Allow").click();
  await expect.poll(() => made("a.txt")).toBe(true);
  expect(editor.dialogs[0].signal.aborted).toBe(true);

  await expect.poll(() => computer.json("inbox")).toMatchObject([{ command: "touch b.txt" }]);
  await phone.page.getByText("touch b.txt").first().waitFor();
  await phone.button("Deny").last().click();
  expect(await turn).toMatchObject({ stopReason: "end_turn" });
  expect(made("b.txt")).toBe(false);

  await openSession(phone);
  for (const text of ["Make some files", "First a file.", "touch a.txt", "I did not make it."]) {
    await timelineShows(phone, text);
  }
  await sendFollowUp(phone, "Make the third instead");
  await expect.poll(() => computer.json("inbox")).toMatchObject([{ command: "touch c.txt" }]);
  expect(model.heard()).toContain("Make the third instead");
  expect(editor.words("user")).toBe("Make the third instead");
  editor.dialogs[2].choose("allow_once");
  await timelineShows(phone, "Answered at the computer");
  await timelineShows(phone, "Shall I go on?");
  expect(made("c.txt")).toBe(true);

  await expect.poll(sessions).toMatchObject([{ state: "done" }]);
  const last = editor.prompt("Go on");
  await expect.poll(() => editor.dialogs).toHaveLength(4);
  editor.dialogs[3].choose("allow_once");
  await expect.poll(() => made("started.txt")).toBe(true);
  await interrupt(phone);
  expect(await last).toMatchObject({ stopReason: "cancelled" });
  await timelineShows(phone, "Interrupted.");
  await phone.screenshot("acp-timeline");

  await editor.close();
  await expect.poll(sessions).toMatchObject([{ agent: "acp", state: "gone" }]);
  expect(phone.problems).toEqual([]);
});

test("S21: a denial's note reaches the model, and a session that is loaded again shows nothing twice", async () => {
  const { computer, model, editor, phone, start, sessions } = await scene([
    shell("touch a.txt"),
    { text: "Refused, then." },
    { text: "Understood." },
    { text: "Back again." },
  ]);
  const id = await editor.open();
  editor.prompt("Make a file");
  const [card] = await computer.inbox(1);
  await computer.compa("answer", card.id, "deny", "--text", "No files today");
  await expect.poll(() => editor.words("agent")).toContain("Understood.");
  expect(model.heard()).toContain("No files today");
  await expect.poll(sessions).toMatchObject([{ state: "done" }]);
  await editor.close();

  const again = await start();
  await again.open(id);
  await expect.poll(() => again.words("agent")).toContain("Understood.");
  await again.prompt("Hello again");
  await openSession(phone);
  await timelineShows(phone, "Back again.");
  const shown = await phone.page.getByRole("region", { name: "Timeline", exact: true }).innerText();
  expect(shown.match(/Make a file|Refused, then|Understood/g)).toEqual(["Make a file", "Refused, then", "Understood"]);
  expect(await sessions()).toHaveLength(1);
});

function opencode(folder, tool) {
  return {
    name: "opencode",
    command: [join(import.meta.dirname, "agents/node_modules", folder, "bin/opencode.exe"), "acp"],
    tool,
    env(url) {
      const mock = { npm: "@ai-sdk/anthropic", models: { m: {} }, options: { baseURL: `${url}/v1`, apiKey: "mock" } };
      const OPENCODE_CONFIG_CONTENT = JSON.stringify({ model: "mock/m", provider: { mock } });
      return { OPENCODE_CONFIG_CONTENT, npm_config_offline: "true", OPENCODE_DISABLE_MODELS_FETCH: "1" };
    },
  };
}

const OTHERS = {
  "OpenCode 1.x": opencode("opencode-ai", "bash"),
  "Copilot CLI": {
    name: "copilot",
    command: [agentCommand("copilot"), "--acp"],
    tool: "bash",
    env: copilotEnvironment,
  },
};

test.for(Object.keys(OTHERS))(
  "S8: %s, also connected natively, makes one card, which outlives a killed bridge",
  async (label) => {
    const { name, command, tool, env } = OTHERS[label];
    const { computer, ...bridge } = await pluginScene();
    const model = await startModel(computer, [
      { tool, input: { command: "echo made | tee a.txt", description: "Make a file" } },
      { text: "Shall I go on?" },
      { text: "Went on." },
    ]);
    await bridge.connect(name, "--yes");
    const editor = await openEditor([join(computer.home, ".compa/bin/compa"), "acp", "--", ...command], {
      cwd: computer.workspace,
      env: { ...computer.env, ...env(model.url) },
    });
    await editor.open();
    editor.prompt("Make a file");
    const card = await bridge.request();
    expect(card).toMatchObject({ agent: "acp", action: { kind: { value: { command: "echo made | tee a.txt" } } } });
    await expect.poll(async () => (await bridge.items()).map(gist)).toContain("prompt: Make a file");
    await bridge.killAndRestartBridge();
    await bridge.answer(card, "allow");
    await bridge.send("Yes");
    await expect
      .poll(async () => (await bridge.items()).map(gist))
      .toEqual([
        "prompt: Make a file",
        "tool: echo made | tee a.txt",
        "request: echo made | tee a.txt",
        "reply: Shall I go on?",
        "followUp: Yes",
        "reply: Went on.",
      ]);
    expect((await bridge.items())[1].text).toContain("made");
    expect([bridge.exists("a.txt"), (await bridge.sessions()).length]).toEqual([true, 1]);
  },
);
