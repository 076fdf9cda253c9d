// A computer with Node on its PATH.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findHome } from "@compa/local/home";
import { platformOf } from "@compa/local/platform";
import { expect, test } from "vitest";
import { hookCommand, refreshLauncher } from "../../packages/bridge/src/agents/install/launcher.ts";
import { idleToolsFor, inhibitorsFor } from "../../packages/bridge/src/upkeep/desktop-tools.ts";
import { claudePayload } from "../../packages/bridge/test/harness.ts";
import { logonTask } from "../../packages/cli/src/service/logon-task.ts";
import { COMPA, SHELLS, wineComputer } from "./wine.ts";

const NAMES = ["Test Üser", "o'brien $x 100%TEMP% `a!"];
const WINDOWS = platformOf("win32");
const { scratch, env, run, users } = wineComputer({ WINEPATH: `Z:${process.env.WINDOWS_NODE_DIR}` });

test.each(NAMES)("S16: in C:\\Users\\%s, the hook command starts under cmd and brings back an answer", async (name) => {
  const profile = { COMPA_HOME: `C:\\Users\\${name}\\.compa`, CLAUDE_CONFIG_DIR: `C:\\Users\\${name}\\.claude` };
  const compa = (...args) => run("wine", ["node", `Z:${COMPA}`, ...args], profile);
  await compa("connect", "claude-code");
  await compa("restart");
  const settings = JSON.parse(readFileSync(join(users, name, ".claude/settings.json"), "utf8"));
  const { command } = settings.hooks.PermissionRequest[0].hooks[0];

  // As an agent on Node would start it: `shell` means cmd /d /s /c.
  const agent = 'child_process.spawnSync(process.env.HOOK, { shell: true, stdio: "inherit" })';
  const input = JSON.stringify(claudePayload("permission-request-bash"));
  const hook = run("wine", ["node", "-e", agent], { HOOK: command, input });
  const inbox = async () => JSON.parse(await compa("inbox", "--json"));
  await expect.poll(inbox).toHaveLength(1);
  await compa("answer", (await inbox())[0].id, "allow");
  expect(await hook).toContain('"behavior":"allow"');
  await compa("stop");
});

test.each(NAMES)("S16: in a home named %s, the Windows command starts under PowerShell and bash", async (name) => {
  const home = findHome(join(scratch, name, ".compa"));
  const hook = join(scratch, name, "hook.cjs");
  mkdirSync(join(scratch, name));
  await refreshLauncher(home, { node: process.execPath, hook }, WINDOWS);
  const command = hookCommand(home, "agent", WINDOWS);
  for (const [shell, ...flags] of SHELLS) {
    writeFileSync(
      hook,
      'console.log(process.env.COMPA_HOME, process.argv.at(-1), require("fs").readFileSync(0, "utf8"))',
    );
    expect(await run(shell, [...flags, command], { input: "payload" })).toBe(`${home.dir} agent payload\n`);
    rmSync(hook);
    expect(await run(shell, [...flags, command], { input: "payload" })).toBe("");
  }
});

test("under cmd, the logon task's script finds a Node, restarts a bridge that fails, and ends with one that stops", async () => {
  const home = findHome(join(scratch, "Üser & (o'brien) 5% a!"));
  const launcher = join(home.bin, "compa.cjs");
  mkdirSync(home.bin, { recursive: true });
  const files = logonTask({ name: "n", home, launcher, node: "C:\\gone (x86)\\node.exe", env: {} }).contents();
  for (const [path, content] of Object.entries(files)) writeFileSync(path, content);
  const failOnce = `const fs = require("fs");
    fs.appendFileSync("runs", process.argv[2]);
    process.exit(fs.readFileSync("runs", "utf8") === "bridge" ? 3 : 0);`;
  writeFileSync(launcher, failOnce);
  await run("sh", ["-c", 'cd "$1" && wine cmd.exe /d /v:off /c ".\\service.cmd"', "sh", home.bin]);
  expect(readFileSync(join(home.bin, "runs"), "utf8")).toBe("bridgebridge");
});

test.each([
  ["Hold", inhibitorsFor],
  ["Idle", idleToolsFor],
])("PowerShell compiles our %s, and gets as far as its call into Windows", (method, toolsFor) => {
  const [{ command }] = toolsFor({ platform: "win32", env });
  const { stderr } = spawnSync("pwsh", command.slice(1), { env, input: "\n", encoding: "utf8" });
  expect(stderr).toContain(`Exception calling "${method}" with "0" argument(s)`);
});
