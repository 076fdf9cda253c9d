// The real agents as the bridge runs them for `compa run`. Only the model is scripted.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { isRunning } from "@compa/local/processes/running";
import { SessionState } from "@compa/proto/session";
import { expect, test } from "vitest";
import { copilotEnvironment } from "./support/copilot.ts";
import { agentCommand } from "./support/desk.ts";
import { startModel } from "./support/model.ts";
import { gist, pluginScene } from "./support/plugin-scene.ts";

function opencode(folder, tool) {
  return {
    name: "opencode",
    program: join(import.meta.dirname, "agents/node_modules", folder, "bin/opencode.exe"),
    shell: (command) => ({ tool, input: { command, description: "Run it" } }),
    settings: (url) => {
      const mock = { npm: "@ai-sdk/anthropic", models: { m: {} }, options: { baseURL: `${url}/v1`, apiKey: "mock" } };
      return [
        ".config/opencode",
        "opencode.json",
        { model: "mock/m", provider: { mock }, permission: { bash: "allow" } },
      ];
    },
    env: () => ({ npm_config_offline: "true", OPENCODE_DISABLE_MODELS_FETCH: "1" }),
  };
}

const AGENTS = {
  "Gemini CLI": {
    name: "gemini",
    program: agentCommand("gemini"),
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    settings: () => [
      ".gemini",
      "settings.json",
      {
        security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
        privacy: { usageStatisticsEnabled: false },
        model: { name: "gemini-2.5-flash" },
      },
    ],
    env: (url) => ({ GEMINI_API_KEY: "x", GOOGLE_GEMINI_BASE_URL: url }),
  },
  "Copilot CLI": {
    name: "copilot",
    program: agentCommand("copilot"),
    shell: (command) => ({ tool: "bash", input: { command, description: "Run it" } }),
    env: (url) => ({
      COPILOT_ALLOW_ALL: "true",
      ...copilotEnvironment(url),
    }),
  },
  "OpenCode 1.x": opencode("opencode-ai", "bash"),
  "OpenCode 2.x": opencode("@opencode/cli", "shell"),
};

/** A computer on which the agent is installed and connected, and its model. */
async function drivenScene({ name, program, settings, env }, turns) {
  const { computer, ...bridge } = await pluginScene();
  const model = await startModel(computer, turns);
  const bin = join(computer.home, "bin");
  mkdirSync(bin);
  symlinkSync(program, join(bin, name));
  const [folder, file, content] = settings?.(model.url) ?? [];
  if (folder) {
    mkdirSync(join(computer.home, folder), { recursive: true });
    writeFileSync(join(computer.home, folder, file), JSON.stringify(content));
  }
  // The bridge is running already, so the agent and its key are known from the shell of `compa run` alone.
  Object.assign(computer.env, env(model.url), { PATH: bin + delimiter + computer.env.PATH });
  await bridge.connect(name);
  return { ...bridge, computer, model };
}

test("S34: Gemini CLI runs no hook before a tool over ACP, so in a mode that approves by itself the session says so", async () => {
  const agent = AGENTS["Gemini CLI"];
  const { computer, ...bridge } = await drivenScene(agent, [agent.shell("touch a.txt"), { text: "Done." }]);
  await computer.json("run", agent.name, "Make a file", "--mode", "yolo");
  const ended = { state: SessionState.DONE, activity: "Done.", watchOnly: expect.stringContaining("Pause miss them") };
  await expect.poll(bridge.sessions).toMatchObject([ended]);
  expect(bridge.exists("a.txt")).toBe(true);
});

test.for(Object.keys(AGENTS))(
  "S23: %s asks, is interrupted in a command that hangs, and resumes after a killed bridge",
  async (label) => {
    const { name, shell } = AGENTS[label];
    const { computer, model, ...bridge } = await drivenScene(AGENTS[label], [
      { text: "Starting.", ...shell("sh -c 'echo $$ > pid; exec sleep 600'") },
      { text: "Went on." },
      shell("touch b.txt"),
    ]);
    const { id } = await computer.json("run", name, "Make a file");

    await bridge.answer(await bridge.request(), "allow");
    const pidFile = join(computer.workspace, "pid");
    await expect.poll(() => existsSync(pidFile) && readFileSync(pidFile, "utf8")).toMatch(/\n/);
    await bridge.interrupt();
    await expect.poll(bridge.session).toMatchObject({ state: SessionState.DONE, activity: "Interrupted." });
    await expect.poll(() => isRunning(Number(readFileSync(pidFile, "utf8")))).toBe(false);
    await bridge.send("Go on");
    await expect.poll(bridge.session).toMatchObject({ state: SessionState.DONE, activity: "Went on." });

    await bridge.killAndRestartBridge();
    const heardBefore = model.heard().length;
    expect(await computer.compa("send", id, "Once more")).toMatchObject({ code: 0 });
    expect(await bridge.request()).toMatchObject({ action: { kind: { value: { command: "touch b.txt" } } } });
    expect(model.heard().slice(heardBefore)).toContain("Went on.");
    const said = (await bridge.items()).map(gist).filter((line) => /^(reply|followUp|prompt)/.test(line));
    expect(said).toEqual([
      "followUp: Make a file",
      "reply: Starting.",
      "followUp: Go on",
      "reply: Went on.",
      "followUp: Once more",
    ]);
    expect(await computer.compa("sessions", "stop", id)).toMatchObject({ code: 0 });
    expect([await computer.json("inbox"), (await bridge.sessions()).length, bridge.exists("b.txt")]).toEqual([
      [],
      1,
      false,
    ]);
  },
);
