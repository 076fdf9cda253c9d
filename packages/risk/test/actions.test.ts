import { appendFileSync, chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { enrich, rate } from "../src/index.ts";
import { nodeFacts } from "../src/node/facts.ts";
import { newWorkspace } from "./workspace.ts";

const { shell, facts, home, workspace, put, remove } = newWorkspace();
afterAll(remove);

test.each([
  ["read", "src/index.ts", "low"],
  ["read", "links/out/notes.txt", "medium"],
  ["read", "links/innocent.txt", "high"],
  ["read", "~/.compa/owner.token", "critical"],
  ["edit", "src/new/file.ts", "medium"],
  ["edit", "/tmp/a.txt", "medium"],
  ["edit", "links/dangling", "high"],
  ["edit", ".git/hooks/pre-push", "high"],
  ["edit", ".GIT/config", "high"],
  ["edit", ".cursor/mcp.json", "high"],
  ["edit", "~/.claude/settings.json", "critical"],
  ["edit", "~/.Claude/settings.json", "critical"],
  ["fetch", "https://example.com/docs", "medium"],
  ["fetch", "http://2852039166/latest", "high"],
  ["fetch", "file:///etc/%73hadow", "high"],
  ["fetch", "https://example.com/?k=AKIAIOSFODNN7EXAMPLE", "critical"],
])("to %s %s is %s", (kind, what, level) => {
  expect(rate({ kind, path: what, url: what }, workspace, facts).level).toBe(level);
});

test.each([
  ["Grep", "", { pattern: "TODO", path: "src" }, "low"],
  ["Grep", "", { pattern: "a", path: ".env" }, "high"],
  ["Glob", "", { pattern: "../**" }, "medium"],
  ["Grep", "other", { path: "src" }, "medium"],
  ["get_release", "github", {}, "medium"],
  ["mergePullRequest", "github", {}, "high"],
  ["delete_branch", "github", {}, "high"],
  ["query", "postgres", { sql: "drop table a" }, "high"],
  ["write_file", "files", { path: "~/.zshrc" }, "high"],
  ["run", "terminal", { options: { command: "rm -rf ~" } }, "critical"],
])("the tool %s of %j with %j is %s", (name, server, input, level) => {
  expect(rate({ kind: "tool", name, server, input: JSON.stringify(input) }, workspace, facts).level).toBe(level);
});

test("a command for a Windows shell is never low", () => {
  expect(rate({ kind: "shell", command: "ls", shell: "windows" }, workspace, facts)).toMatchObject({
    level: "medium",
    complete: false,
  });
});

test("the home folder is no workspace, and folders that variables moved are guarded", () => {
  expect(rate({ kind: "edit", path: ".zshrc" }, home, facts).level).toBe("high");
  const moved = nodeFacts(home, { COMPA_HOME: join(workspace, "state"), CODEX_HOME: join(home, "cx") });
  for (const path of ["state/a", "../cx/hooks.json"])
    expect(rate({ kind: "edit", path }, workspace, moved).level).toBe("critical");
});

test.each([
  ["git push -f origin main", "Overwrites the history of origin/main", "git push -f origin main"],
  ["ls && npm test", "Runs the project's test script: vitest run", "npm test"],
  ["bash -c 'ls; cat .env'", "Reads .env, which holds secrets", ".env"],
  ["ls > ~/list", "Writes ~/list, outside the workspace", "~/list"],
])("%s says why, and about which part", (command, text, part) => {
  const [reason] = shell(command).reasons;
  expect([reason.text, command.slice(reason.range.start, reason.range.end)]).toEqual([text, part]);
});

test("counts enrich a reason without running the project's own git, and a count that fails changes nothing", async () => {
  put(".venv/bin/git");
  writeFileSync(join(workspace, ".venv/bin/git"), "#!/bin/sh\n");
  chmodSync(join(workspace, ".venv/bin/git"), 0o755);
  vi.stubEnv("PATH", `${workspace}/.venv/bin:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  put("src/draft.ts");
  const rating = shell("rm -rf src");
  // The real count gives up after 450 ms, which a busy machine can take to start git.
  await expect
    .poll(async () => (await enrich(rating, workspace, facts)).reasons[0].text, { timeout: 20_000 })
    .toBe("Deletes src: 4 files, 1 not in git");
  expect(await enrich(rating, workspace, { countFiles: () => Promise.reject(new Error("slow")) })).toEqual(rating);
});

test("every command that would run is listed, with its redirections and whether it is resolved", () => {
  const { commands, complete } = shell('cd src && A=1 timeout 5 cat "$(which x)" 2>log | { wc -l; } >>n');
  expect(complete).toBe(true);
  expect(commands.map(({ words, resolved }) => [words.join(" "), resolved])).toEqual([
    ["cd src", true],
    ["which x", true],
    ["timeout 5 cat $(which x)", false],
    ["cat $(which x)", false],
    ["wc -l", true],
  ]);
  expect(commands[2]).toMatchObject({ assignments: ["A=1"], cwd: join(workspace, "src") });
  expect(commands.slice(3).map(({ redirections }) => redirections)).toEqual([
    [{ operator: "2>", target: "log", resolved: true }],
    [{ operator: ">>", target: "n", resolved: true }],
  ]);
  for (const command of ['eval "$X"', "ls 'a", "cat x | sh"]) expect(shell(command).complete).toBe(false);
});

test("git is low only while the repository's settings name no program that the command would run", () => {
  const project = newWorkspace();
  onTestFinished(project.remove);
  const levels = () =>
    ["git status", "git log -p", "git branch"].map((command) => project.shell(command).level).join(" ");
  const set = (text: string) => appendFileSync(join(project.workspace, ".git/config"), text);
  set("[core]\r\n\tfsmonitor = true\r\n[alias]\n\tx = !ls\n");
  expect(levels()).toBe("low low low");
  project.git("worktree", "add", "-q", "tree");
  set('[diff "a"] TextConv = ./x\n');
  expect(levels()).toBe("low medium low");
  expect(project.shell("git -C tree log -p").level).toBe("medium");
  project.put(".git/hooks/post-index-change");
  expect(levels()).toBe("medium medium low");
  project.put(".gitmodules", '[submodule "s"]\npath = sub\n');
  project.put("sub/.git/HEAD");
  project.put("sub/.git/config", "[include]\npath = x\n");
  expect(levels()).toBe("medium medium medium");
});
