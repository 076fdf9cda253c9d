// A computer with an editor and no Node. A copy of node.exe stands in for the editor, and is told that it is Electron.
import { once } from "node:events";
import { copyFileSync, cpSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findHome } from "@compa/local/home";
import { platformOf } from "@compa/local/platform";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { hookCommand, launcherPath, refreshLauncher } from "../../packages/bridge/src/agents/install/launcher.ts";
import { claudePayload } from "../../packages/bridge/test/harness.ts";
import { scriptedServer } from "../support/model-script.mjs";
import { COMPA, SHELLS, wineComputer } from "./wine.ts";

const PROFILE = "C:\\users\\Test Üser";
const EDITOR = `${PROFILE}\\AppData\\Local\\Programs\\VS Code\\Code.exe`;
const PROGRAM = `${PROFILE}\\program\\dist\\compa.cjs`;
const NODE_OPTIONS = `--require ${JSON.stringify(`${PROFILE}\\electron.cjs`)}`;
const ROOT = join(COMPA, "../..");
const { scratch, run, users } = wineComputer({});
const profile = join(users, "Test Üser");
const inProfile = (path) => join(profile, path.replace(PROFILE, "").replaceAll("\\", "/"));
const read = (path) => readFileSync(inProfile(path), "utf8");

/** Wine sets USERPROFILE itself, so each program that the test starts moves it. */
const PRELUDE = `Object.assign(process.env, ${JSON.stringify({ USERPROFILE: PROFILE, APPDATA: `${PROFILE}\\AppData\\Roaming` })});`;
const TESTER = `Z:${process.env.WINDOWS_NODE_DIR}/node.exe`;

/** Starts a command as an agent or an editor on Node would, with pipes. A string goes to cmd /d /s /c. */
async function start(entry, { input = "", cwd, ...env } = {}) {
  const call = typeof entry === "string" ? [entry, [], { shell: true, input }] : [entry.command, entry.args, { input }];
  const script = `${PRELUDE}
    const [command, args, options] = JSON.parse(process.env.CALL);
    const { status, stdout, stderr } = child_process.spawnSync(command, args, { ...options, encoding: "utf8" });
    console.log(JSON.stringify({ status, stdout, stderr }))`;
  return JSON.parse(await run("wine", [TESTER, "-e", script], { CALL: JSON.stringify(call), cwd, ...env }));
}

async function compa(...args) {
  const result = await start(
    { command: EDITOR, args: [PROGRAM, ...args] },
    { NODE_OPTIONS, cwd: inProfile("my shop") },
  );
  expect(result.status, result.stdout + result.stderr).toBe(0);
  return result.stdout;
}

async function allowNext() {
  const inbox = async () => JSON.parse(await compa("inbox", "--json"));
  await expect.poll(inbox).toHaveLength(1);
  await compa("answer", (await inbox())[0].id, "allow");
}

const claudeHook = () => JSON.parse(read(".claude/settings.json")).hooks.PermissionRequest[0].hooks[0].command;
const gate = () => JSON.parse(read(".gemini/config/hooks.json")).compa.PreToolUse[0].hooks[0].command;
const lines = (...messages) => messages.map((each) => `${JSON.stringify({ jsonrpc: "2.0", ...each })}\n`).join("");
const inBash = (line) => ({ command: `Z:${process.env.WINDOWS_BASH}`, args: ["-c", line] });
const ASKING = { input: JSON.stringify(claudePayload("permission-request-bash")) };

beforeAll(async () => {
  for (const folder of [dirname(inProfile(EDITOR)), inProfile("my shop"), inProfile("tools"), inProfile(".claude")])
    mkdirSync(folder, { recursive: true });
  copyFileSync(join(process.env.WINDOWS_NODE_DIR, "node.exe"), inProfile(EDITOR));
  cpSync(dirname(COMPA), dirname(inProfile(PROGRAM)), { recursive: true, filter: (path) => !path.endsWith(".vsix") });
  symlinkSync(join(ROOT, "node_modules"), inProfile("program/node_modules"));
  writeFileSync(inProfile("electron.cjs"), 'process.versions.electron = "1.0.0";');
  copyFileSync(join(ROOT, "bench/feed-agent.cjs"), inProfile("tools/agent.cjs"));
  writeFileSync(inProfile("tools/gemini.cmd"), `@"${TESTER}" "%~dp0agent.cjs"\r\n`);
  await compa("restart");
});

test("an entry from 0.2.0 works while Node is on the PATH, and is replaced or removed", async () => {
  const old = `node "C:/users/Test Üser/.compa/bin/compa-hook.cjs" claude-code`;
  const hooks = { PermissionRequest: [{ hooks: [{ type: "command", command: old }] }] };
  const write = () => writeFileSync(inProfile(".claude/settings.json"), JSON.stringify({ hooks }));
  expect((await start(old)).status).not.toBe(0);
  const hook = start(old, { ...ASKING, WINEPATH: dirname(TESTER) });
  await allowNext();
  expect((await hook).stdout).toContain('"behavior":"allow"');
  for (const command of ["disconnect", "connect"]) {
    write();
    await compa(command, "claude-code");
    expect(read(".claude/settings.json")).not.toContain("compa-hook.cjs");
  }
});

test.each([
  ["cmd", (line) => line],
  ["the bash of MSYS2, which Git Bash is", inBash],
])("S16: with no Node, the hook starts under %s, and brings back an answer", async (_shell, entryFor) => {
  expect(claudeHook()).toBe('C:/users/"Test Üser"/.compa/bin/compa-hook.cmd claude-code');
  const hook = start(entryFor(claudeHook()), ASKING);
  await allowNext();
  expect(await hook).toMatchObject({ status: 0, stdout: expect.stringContaining('"behavior":"allow"') });
});

test("with no Node, an editor's entry starts the proxy and the MCP server", async () => {
  const WINEPATH = `${PROFILE}\\tools`;
  const own = (...args) => ({
    command: "cmd.exe",
    args: ["/d", "/c", "call", `${PROFILE}\\.compa\\bin\\compa.cmd`, ...args],
  });
  expect(await start(own("connect", "zed"), { WINEPATH, NODE_OPTIONS })).toMatchObject({ status: 0, stderr: "" });
  const [entry] = Object.values(JSON.parse(read("AppData/Roaming/Zed/settings.json")).agent_servers);
  expect(entry).toMatchObject(own("acp", "--", `${WINEPATH}\\gemini.cmd`, "--acp"));
  const proxy = await start(entry, {
    NODE_OPTIONS,
    input: lines({ id: 1, method: "initialize", params: { protocolVersion: 1 } }),
  });
  expect(proxy.stdout, proxy.stderr).toContain('"agentInfo"');

  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const server = await start(own("mcp"), { NODE_OPTIONS, input: lines({ id: 1, method: "initialize", params }) });
  expect(server.stdout, server.stderr).toContain('"serverInfo"');
});

test("doctor follows the batch file to the bridge", async () => {
  const { stdout } = await start({ command: EDITOR, args: [PROGRAM, "doctor"] }, { NODE_OPTIONS });
  expect(stdout).toContain("A test call as claude-code reached the bridge");
  expect(stdout).toContain("is in your profile");
});

test("the bridge drives an agent and keeps its log", async () => {
  const following = compa("run", "--command", `"${PROFILE}\\tools\\gemini.cmd"`, "1 times.json");
  await allowNext();
  await following;
  expect(JSON.parse(read("my shop/times.json"))).toEqual([expect.any(Number)]);
  const [{ id, workspace }] = JSON.parse(await compa("sessions", "--json"));
  expect(workspace).toBe(`${PROFILE}\\my shop`);
  await compa("sessions", "stop", id);
  expect(await compa("log")).toContain("left-pad");
});

test("with no Node, `compa agent` in the editor's terminal has Codra read, plan and edit", async () => {
  writeFileSync(inProfile("my shop/price.js"), "return net;\r\n");
  const plan = { summary: "Add the tax.", steps: ["Edit"], files: ["price.js"], checks: [] };
  const steps = [
    { tool: "read_file", input: { path: "price.js" } },
    { tool: "plan", input: plan },
    { tool: "edit_file", input: { path: "price.js", oldText: "net", newText: "net * 1.2" } },
    { text: "The tax is in." },
  ];
  const model = scriptedServer(steps, () => {}).listen(0, "127.0.0.1");
  onTestFinished(() => void model.close());
  await once(model, "listening");
  const terminal = { WINEPATH: `${PROFILE}\\.compa\\bin`, NODE_OPTIONS, cwd: inProfile("my shop") };
  const running = start(`compa agent --base-url http://127.0.0.1:${model.address().port}/v1 "Add the tax"`, terminal);
  await allowNext();
  await allowNext();
  expect(await running).toMatchObject({ status: 0, stdout: expect.stringContaining("The tax is in.") });
  expect(read("my shop/price.js")).toBe("return net * 1.2;\r\n");
});

test("the hook gets the editor's variable and its exit code is kept; with no package or no editor it has no opinion", async () => {
  await compa("connect", "antigravity");
  await compa("stop");
  const hook = inProfile("program/dist/hook.cjs");
  writeFileSync(hook, "process.stdout.write(process.env.ELECTRON_RUN_AS_NODE); process.exitCode = 2");
  expect(await start(gate())).toEqual({ status: 2, stdout: "1", stderr: "" });
  const expectNoOpinion = async () => {
    expect(await start(claudeHook(), ASKING)).toEqual({ status: 0, stdout: "", stderr: "" });
    expect(await start(inBash(claudeHook()), ASKING)).toMatchObject({ status: 0, stdout: "" });
    expect(JSON.parse((await start(gate(), ASKING)).stdout)).toEqual({ decision: "ask" });
  };
  renameSync(hook, `${hook}.gone`);
  await expectNoOpinion();
  renameSync(`${hook}.gone`, hook);
  rmSync(inProfile(EDITOR));
  await expectNoOpinion();
  writeFileSync(hook, "console.log(process.env.ELECTRON_RUN_AS_NODE)");
  expect((await start(claudeHook(), { WINEPATH: dirname(TESTER) })).stdout).toBe("undefined\n");
});

test.each(["Test Üser", "o'brien (x86) #1"])("S16: in %s, PowerShell and bash start the batch file", async (name) => {
  const [home, windows] = [findHome(join(scratch, name, ".compa")), platformOf("win32")];
  await refreshLauncher(home, { node: EDITOR, hook: "", env: { ELECTRON_RUN_AS_NODE: "1" } }, windows);
  // On Windows both hand the file to cmd, whose part is tested above.
  writeFileSync(launcherPath(home, windows).replace(".cjs", ".cmd"), '#!/bin/sh\necho "$1 $(cat)"');
  for (const [shell, ...flags] of SHELLS) {
    expect(await run(shell, [...flags, hookCommand(home, "agent", windows)], { input: "payload" })).toBe(
      "agent payload\n",
    );
  }
});
