import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findHome } from "@compa/local/home";
import { platformOf } from "@compa/local/platform";
import { expect, test } from "vitest";
import { gateCommand } from "../src/agents/antigravity/gate-command.ts";
import { hookBatch } from "../src/agents/install/batch-launcher.ts";
import {
  compaCommand,
  guardedHookCommand,
  holdsCompaCommand,
  hookCommand,
  isHookCommand,
  launcherPath,
  needsNodeOnPath,
  refreshLauncher,
} from "../src/agents/install/launcher.ts";
import { scratchFolder } from "./harness.ts";

const ODD_NAMES = ["Test Üser", "o'brien", 'say "hi"', "$HOME `id` 100%!"];
const PLATFORMS = [platformOf("linux"), platformOf("win32")];
const ECHO = `console.log(JSON.stringify([process.env.COMPA_HOME, process.argv.at(-1), require("fs").readFileSync(0, "utf8"), process.pid]))`;

/** A home whose launcher starts a program that reports what it was given. Node is linked, so that it can be removed. */
async function install(name = "plain", source = ECHO) {
  const folder = join(scratchFolder(), name);
  mkdirSync(folder);
  const target = { node: join(folder, "node"), hook: join(folder, "hook.cjs") };
  symlinkSync(process.execPath, target.node);
  writeFileSync(target.hook, source);
  const home = findHome(join(folder, ".compa"));
  await refreshLauncher(home, target);
  const run = (env = {}, shell = "/bin/sh") =>
    spawnSync(shell, ["-c", hookCommand(home, "agent")], {
      env: { PATH: process.env.PATH, ...env },
      input: "payload",
      encoding: "utf8",
    });
  return { home, target, run };
}

test.each(ODD_NAMES)("S16: the hook command starts under sh and bash in a home named %s", async (name) => {
  const { home, run } = await install(name);
  for (const shell of ["sh", "bash"]) {
    expect(JSON.parse(run({}, shell).stdout).slice(0, 3)).toEqual([home.dir, "agent", "payload"]);
  }
});

test("each command that we write is known as ours, and other tools' are not", () => {
  for (const name of ODD_NAMES) {
    for (const platform of PLATFORMS) {
      for (const make of [hookCommand, guardedHookCommand]) {
        for (const called of ["agent", "agent:Event"]) {
          const command = make(findHome(`/home/${name}`), called, platform);
          expect(isHookCommand(command, "agent"), command).toBe(true);
          expect(isHookCommand(`~/audit.sh | ${command}`, "agent"), command).toBe(false);
          expect(isHookCommand(command, "other"), command).toBe(false);
        }
      }
    }
  }
  expect(isHookCommand("/usr/bin/my-compa-hook agent", "agent")).toBe(false);
});

test("after a Node version switch the launcher takes the Node on PATH", async () => {
  const { target, run } = await install();
  rmSync(target.node);
  expect(run().stdout).toContain("payload");
});

test("with no Node, or with our package removed, the launcher exits 0 and prints nothing", async () => {
  const silent = { status: 0, stdout: "", stderr: "" };
  const { target, run } = await install();
  rmSync(target.node);
  expect(run({ PATH: "/nowhere" })).toMatchObject(silent);
  rmSync(target.hook);
  expect(run()).toMatchObject(silent);
});

test("the project's NODE_OPTIONS do not reach the hook", async () => {
  const { run } = await install();
  expect(run({ NODE_OPTIONS: "--require ./missing.js" }).stdout).toContain("payload");
});

test("the launcher becomes the hook, so SIGTERM reaches it", async () => {
  const { home } = await install(
    "plain",
    'process.on("SIGTERM", () => process.exit(7)); console.log(process.pid); process.stdin.resume()',
  );
  const child = spawn(launcherPath(home), ["agent"], { env: {} });
  expect(Number(await once(child.stdout, "data"))).toBe(child.pid);
  child.kill();
  expect(await once(child, "exit")).toEqual([7, null]);
});

test.each(PLATFORMS)(
  "the guarded command for $name keeps exit code 2, and exits 0 once the launcher is gone",
  async (platform) => {
    const { home, target } = await install("Test Üser", "process.exitCode = 2");
    await refreshLauncher(home, target, platform);
    const run = () => spawnSync("sh", ["-c", guardedHookCommand(home, "agent", platform)], { encoding: "utf8" });
    expect(run().status).toBe(2);
    rmSync(home.dir, { recursive: true });
    expect(run()).toMatchObject({ status: 0, stdout: "", stderr: "" });
  },
);

test.each(PLATFORMS)(
  "Antigravity's gate for $name says ask whenever the hook is silent or gone, and only then",
  async (platform) => {
    const { home, target } = await install("plain", 'process.stdout.write(require("fs").readFileSync(0))');
    await refreshLauncher(home, target, platform);
    const decide = (input) =>
      JSON.parse(spawnSync("sh", ["-c", gateCommand(home, platform)], { input }).stdout).decision;
    expect(decide('{"decision":"deny"}')).toBe("deny");
    expect(decide("")).toBe("ask");
    rmSync(home.dir, { recursive: true });
    expect(decide("")).toBe("ask");
  },
);

test.each(PLATFORMS)(
  "an editor's entry for $name runs the command line with its arguments and our home",
  async (platform) => {
    const { home, target } = await install("o'brien");
    await refreshLauncher(home, target, platform);
    writeFileSync(
      join(target.hook, "../compa.cjs"),
      "console.log(JSON.stringify([process.env.COMPA_HOME, ...process.argv.slice(2)]))",
    );
    const entry = compaCommand(home, ["acp", "two words"], platform);
    expect(holdsCompaCommand(entry)).toBe(true);
    const { stdout } = spawnSync(entry.command, entry.args, { env: { PATH: process.env.PATH } });
    expect(JSON.parse(stdout)).toEqual([home.dir, "acp", "two words"]);
  },
);

const WINDOWS = platformOf("win32");
const EDITOR = { node: "C:\\Code.exe", env: { ELECTRON_RUN_AS_NODE: "1" } };

test("on Windows an editor's entries need no Node, are known as ours, and stay as they are under an npm copy", async () => {
  const { home, target } = await install("Test Üser");
  const entries = () => [guardedHookCommand(home, "agent", WINDOWS), compaCommand(home, ["mcp"], WINDOWS)];
  await refreshLauncher(home, target, WINDOWS);
  expect(needsNodeOnPath(home, WINDOWS)).toBe(true);
  await refreshLauncher(home, { ...target, ...EDITOR }, WINDOWS);
  const [command, entry] = entries();
  expect(command).toMatch(/^\/.*\/"Test Üser"\/\.compa\/bin\/compa-hook\.cmd agent$/);
  expect([isHookCommand(command, "agent"), holdsCompaCommand(entry)]).toEqual([true, true]);
  expect(isHookCommand(`audit.exe | ${command}`, "agent")).toBe(false);
  await refreshLauncher(home, target, WINDOWS);
  expect(entries()).toEqual([command, entry]);
  expect(readFileSync(join(home.bin, "compa-hook.cmd"), "utf8")).not.toContain(EDITOR.node);
});

test("on Windows a home that no shell can name keeps the command that needs Node", async () => {
  const { home, target } = await install("R&D 100%");
  await refreshLauncher(home, { ...target, ...EDITOR }, WINDOWS);
  expect(needsNodeOnPath(home, WINDOWS)).toBe(true);
  expect(hookCommand(home, "agent", WINDOWS)).toMatch(/^node -e /);
});

test.each([
  ["C:\\100%\\Code.exe", 'set "node=C:\\100%%\\Code.exe"', false],
  ["C:\\Users\\Üser\\AppData\\Code.exe", 'set "node=%~dp0..\\..\\AppData\\Code.exe"', false],
  ["D:\\Bücher\\Code.exe", 'set "node=D:\\Bücher\\Code.exe"', true],
])("the batch file names %s, and changes the code page only if it must", (node, line, changes) => {
  const text = hookBatch("C:\\Users\\Üser\\.compa\\bin\\compa-hook.cjs", { node, hook: "" });
  expect(text.split("\r\n")).toContain(line);
  expect(text.includes("chcp")).toBe(changes);
});
