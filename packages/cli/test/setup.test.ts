import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { COMPA } from "../../../e2e/support/computer.ts";
import { claudePayload } from "../../bridge/test/harness.ts";
import { idleComputer, runningComputer } from "./running.ts";

function writeSettings({ home }, text) {
  mkdirSync(join(home, ".claude"), { recursive: true });
  const file = join(home, ".claude", "settings.json");
  writeFileSync(file, text);
  return file;
}

async function problems({ compa }) {
  const { code, stdout } = await compa("doctor", "--json");
  // Whether this machine is on a network is not the test's to decide.
  const found = JSON.parse(stdout).filter(({ level, check }) => level === "problem" && check !== "addresses");
  if (found.length > 0) expect(code).toBe(1);
  return found.map(({ text }) => text).join("\n");
}

test("S15: with the bridge stopped, the command in the settings ends within a second and says nothing", async () => {
  const computer = await runningComputer();
  const file = writeSettings(computer, "{}");
  await computer.compa("connect", "claude-code");
  await computer.compa("stop");
  const { command } = JSON.parse(readFileSync(file, "utf8")).hooks.PermissionRequest[0].hooks[0];
  const startedAt = Date.now();
  const { done } = computer.start("sh", ["-c", command], JSON.stringify(claudePayload("permission-request-bash")));
  expect(await done).toEqual({ code: 0, stdout: "", stderr: "" });
  expect(Date.now() - startedAt).toBeLessThan(1000);
});

test("no agent is connected unless it is named or the person says yes", async () => {
  const computer = idleComputer();
  const file = writeSettings(computer, "{}");
  expect(await computer.spawnCompa(["connect"], "y\n").done).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("compa connect claude-code"),
  });
  expect(await computer.compa("connect", "claude-code", "codra")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is built in"),
  });
  expect(readFileSync(file, "utf8")).toBe("{}");
});

test("S14: connect exits 2 on a file that does not parse, and warns of one that the agent will ignore", async () => {
  const computer = idleComputer();
  const file = writeSettings(computer, "{\n oops }");
  expect(await computer.compa("connect", "claude-code")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`${file}, line 2`),
  });
  writeSettings(computer, "{} // mine");
  expect(await computer.compa("connect", "claude-code")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("holds comments"),
  });
});

test("uninstall disconnects and stops, and deletes our data, and only ours, when told to", async () => {
  const computer = await runningComputer();
  const data = join(computer.home, ".compa");
  const file = writeSettings(computer, '{ "model": "opus" }');
  await computer.compa("connect", "claude-code");
  expect(await computer.compa("uninstall")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("npm uninstall"),
  });
  expect(readFileSync(file, "utf8")).toBe('{ "model": "opus" }');
  expect(computer.bridge.child.exitCode).toBe(0);
  expect(existsSync(join(data, "journal.db"))).toBe(true);
  for (const name of ["notes.txt", "bridge.jpg"]) writeFileSync(join(data, name), "");
  const worktree = join(computer.home, "compa-work", "unmerged");
  mkdirSync(worktree, { recursive: true });
  const copy = join(data, "editor-copies", "1", "dist");
  for (const name of ["compa.cjs", "cli.bundle"]) cpSync(join(dirname(COMPA), name), join(copy, name));
  const { stdout } = await computer.start(process.execPath, [join(copy, "compa.cjs"), "uninstall", "--delete-data"])
    .done;
  expect(stdout).toContain("uninstall the Code Compa extension");
  expect(existsSync(worktree)).toBe(true);
  expect(readdirSync(data).sort()).toEqual(["bridge.jpg", "notes.txt"]);
});

test("doctor names each break between an agent and the bridge, and none once they are mended", async () => {
  const computer = await runningComputer();
  const launcher = join(computer.home, ".compa", "bin", "compa-hook");
  const file = writeSettings(computer, "{}");
  expect(await problems(computer)).toContain(`Not connected in ${file}`);
  await computer.compa("connect", "claude-code");
  expect(await problems(computer)).toBe("");

  writeFileSync(launcher, readFileSync(launcher, "utf8").replace("hook.cjs", "moved.cjs"));
  expect(await problems(computer)).toContain("did not reach the bridge");
  rmSync(launcher);
  writeFileSync(file, readFileSync(file, "utf8").replace("{", '{"disableAllHooks": true,'));
  chmodSync(join(computer.home, ".compa", "owner.token"), 0o644);
  await computer.compa("stop");
  expect(await problems(computer)).toMatch(/open to other users.*Not running.*disableAllHooks.*It fails/s);

  await computer.startBridge("--port", "0");
  await expect.poll(() => existsSync(launcher), { timeout: 20_000 }).toBe(true);
});

test("doctor repeats what the bridge has refused lately", async () => {
  const { compa, spawnCompa } = await runningComputer();
  await spawnCompa(["hook", "claude-code"], "not JSON").done;
  expect((await compa("doctor")).stdout).toMatch(/^warning +refused .*JSON/m);
});
