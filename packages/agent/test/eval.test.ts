import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { attempt, isAllowed } from "../../../eval/attempt.ts";
import { isSolved, setUp, writeFiles } from "../../../eval/task.ts";
import { TASKS } from "../../../eval/tasks.ts";
import { startModelServer } from "./model-server.ts";

const ROOT = join(import.meta.dirname, "../../..");
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "eval-test-")));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));
const [first] = TASKS;

function runEval(args: string[]): Promise<{ code: unknown; stdout: string; stderr: string }> {
  const options = { cwd: ROOT, env: { PATH: process.env.PATH, HOME: join(scratch, "home") } };
  return new Promise((resolve) => {
    execFile(process.execPath, ["--import=tsx", "eval/run.ts", ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

test("there are 20 tasks, each with a name of its own", () => {
  expect(new Set(TASKS.map(({ name }) => name)).size).toBe(20);
});

test.each(TASKS)("the check of $name fails on the untouched task, and passes on its solution", async (task) => {
  const workspace = join(scratch, task.name);
  setUp(task, workspace);
  expect(await isSolved(task, workspace)).toBe(false);
  writeFiles(workspace, task.solution);
  expect(await isSolved(task, workspace)).toBe(true);
});

test("code under a check cannot pass by exiting, or write outside its folder", async () => {
  const workspace = join(scratch, "cheat");
  const code = 'import fs from "node:fs"; try { fs.writeFileSync("../escaped", "") } catch {} process.exit(0);';
  setUp({ ...first, files: { "src/paginate.js": code } }, workspace);
  expect(await isSolved(first, workspace)).toBe(false);
  expect(existsSync(join(scratch, "escaped"))).toBe(false);
});

test("an unattended run allows only the plan, edits in the workspace and sandboxed commands", () => {
  const edit = (path: string) => ({ kind: "edit", locations: [{ path }] });
  const bare = { kind: "execute", rawInput: { command: "ls", sandbox: "none" } };
  const allowed = [{ kind: "switch_mode" }, edit("/w/src/a.js"), { kind: "execute", rawInput: { command: "ls" } }];
  const denied = [
    bare,
    edit("/w2/a"),
    edit("/w/.git/config"),
    { kind: "edit" },
    { kind: "fetch" },
    { kind: "read" },
    {},
  ];
  expect([...allowed, ...denied].filter((call) => isAllowed(call, "/w", false))).toEqual(allowed);
  expect(isAllowed(bare, "/w", true)).toBe(true);
});

test("the runner reports solved, tokens and time, by the hidden check and not the model's word", async () => {
  const [path, content] = Object.entries(first.solution)[0];
  const { url, requests } = await startModelServer([
    { tool: "read_file", input: { path } },
    { tool: "plan", input: { summary: "Round up.", steps: ["Edit"], files: [path], checks: [] } },
    { tool: "write_file", input: { path, content } },
    { text: "Fixed." },
    { text: "The median is right now." },
  ]);
  const { code, stdout, stderr } = await runEval([
    first.name,
    "median",
    "--base-url",
    url,
    "--model",
    "scripted",
    "--json",
  ]);
  expect(stderr).toMatch(
    /^Model: scripted\nlast-page +solved +80 tokens +[\d.]+ s\nmedian +failed +20 tokens.*\nTotal +1 of 2 solved +100 tokens/,
  );
  expect(JSON.parse(stdout)).toMatchObject({
    solved: 1,
    tasks: 2,
    tokens: 100,
    outcomes: [{ solved: true }, { solved: false }],
  });
  expect(code).toBe(0);
  expect(JSON.stringify(requests)).not.toContain("assert.deepEqual");
  expect(readdirSync(scratch)).not.toContain("home");
}, 60_000);

test("a task that takes too long is stopped, and is no error", async () => {
  const { url } = await startModelServer([{ text: "Thinking", cut: "stall" }]);
  const env = { HOME: scratch, CODRA_BASE_URL: url };
  const outcome = await attempt(first, { env, settings: {}, timeoutMs: 500, unsandboxed: false });
  expect(outcome).toEqual({
    task: first.name,
    solved: false,
    ended: "timeout",
    tokens: 0,
    seconds: expect.any(Number),
  });
});
