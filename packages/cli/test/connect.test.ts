import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newComputer } from "../../../e2e/support/computer.ts";
import { AGENTS } from "../../bridge/src/agents/agents.ts";
import { documentedPayload } from "../../bridge/test/editor-player.ts";
import { runningComputer } from "./running.ts";

/** A computer with these agents' folders, and with no agent on its PATH. */
function computerWith(...folders) {
  const computer = newComputer();
  computer.env.PATH = computer.workspace;
  for (const folder of folders) mkdirSync(join(computer.home, folder), { recursive: true });
  return { ...computer, files: () => folders.flatMap((folder) => readdirSync(join(computer.home, folder))) };
}

test("one connect covers every tested agent found, mentions an untested one, and says nothing of the rest", async () => {
  const { compa, home, files } = computerWith(".claude", ".codex", ".cursor");
  const { code, stdout } = await compa("connect", "--yes");
  expect(code).toBe(0);
  expect(stdout.match(/^Connected .* in /gm)).toEqual(["Connected Claude Code in ", "Connected Codex in "]);
  expect(stdout).toContain('Found but untested: Cursor. To try, run "compa connect cursor".');
  expect(stdout).not.toMatch(/Windsurf|Gemini/);
  expect(existsSync(join(home, ".cursor", "hooks.json"))).toBe(false);
  expect((await compa("disconnect")).stdout).toMatch(/^Disconnected Claude Code .*\nDisconnected Codex .*\n$/);
  expect(files()).toEqual([]);
  expect((await compa("disconnect")).stdout).toBe("No agent was connected.\n");
});

test("an untested agent connects by name, and is marked so with its notes, in doctor too", async () => {
  const { compa, home } = computerWith(".claude");
  expect((await compa("connect", "cursor")).stdout).toMatch(/Connected Cursor.*\n {2}Untested.*\n {2}While Away is on/);
  expect(JSON.parse(readFileSync(join(home, ".cursor", "hooks.json"), "utf8"))).toMatchObject({
    version: 1,
    hooks: { stop: [{ loop_limit: null }] },
  });
  const findings = JSON.parse((await compa("doctor", "--json")).stdout);
  expect(findings.filter(({ check }) => AGENTS.some(({ name }) => name === check))).toMatchObject([
    { check: "claude-code", level: "warning" },
    { check: "cursor", level: "ok", text: expect.stringContaining("(untested)") },
  ]);
});

test("a suggested setting is printed, is changed only with --yes, and is undone by uninstall", async () => {
  const { compa, spawnCompa, home, files } = computerWith(".copilot");
  const settings = join(home, ".copilot", "settings.json");
  expect((await spawnCompa(["connect", "copilot"], "y\n").done).stdout).toContain('"compa connect copilot --yes"');
  expect(existsSync(settings)).toBe(false);
  await compa("connect", "copilot", "--yes");
  expect(JSON.parse(readFileSync(settings, "utf8"))).toEqual({ experimental: true });
  await compa("uninstall", "--delete-data");
  expect(files()).toEqual([]);
  expect(existsSync(join(home, ".compa"))).toBe(false);
});

test("the command in Windsurf's settings carries a denial as exit code 2, from the folder that it runs in", async () => {
  const computer = await runningComputer();
  await computer.compa("connect", "windsurf");
  await computer.compa("away", "on");
  const { hooks } = JSON.parse(readFileSync(join(computer.home, ".codeium/windsurf/hooks.json"), "utf8"));
  const payload = JSON.stringify(documentedPayload("windsurf", "gate"));
  const { done } = computer.start("sh", ["-c", hooks.pre_run_command[0].command], payload);
  const [request] = await computer.inbox(1);
  expect(request.workspace).toBe(computer.workspace);
  await computer.compa("answer", request.id, "deny", "--text", "Not now");
  expect(await done).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining("Not now") });
});
