import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { project, toolsAt } from "./tool-project.ts";

test("status, diff and log tell of the work, from before the first commit", async () => {
  const { call, git, put, commitAll, site, at } = project({ "a é.txt": "one\n", "sub/b": "b\n" });
  await expect(call("git_status")).rejects.toThrow("not in a git repository");
  git("init", "-q");
  git("add", "sub");
  expect(await call("git_log")).toBe("No commits.");
  expect(await call("git_diff")).toMatch(/\+b\n\[Untracked, so not in the diff: a é.txt\]$/);
  commitAll();
  put({ "a é.txt": "two\n", "sub/b": "long\n".repeat(3000) });
  expect(await call("git_status")).toBe("## main\n M a é.txt\n M sub/b");
  expect(await call("git_diff")).toMatch(/b\/a é.txt.*-one\n\+two\n.*Go on with offset 2001.\]$/s);
  expect(await call("git_diff", { offset: 2001 })).toMatch(/^(\+long\n)+\+long$/);
  expect(await call("git_diff", { staged: true })).toBe("No changes.");
  expect(await call("git_diff", { commit: "main", path: "a é.txt" })).toMatch(/\+one$/);
  expect(await call("git_log")).toMatch(/^[0-9a-f]+ \d{4}-\d\d-\d\d Ada: First$/);
  const below = toolsAt({ ...site, workspace: at("sub") });
  expect(await below.call("git_status")).toBe("## main\n M b");
  expect(await below.call("git_diff")).toMatch(/^diff --git a\/b b\/b\n/);
});

test("reading runs no program that the repository names, and writes nothing", async () => {
  const { call, git, put, at, commitAll, outside } = project({
    a: "1\n",
    b: "1\n",
    ".gitattributes": "* filter=x diff=x\n",
  });
  commitAll();
  const script = `#!/bin/sh\ntouch ${outside}/ran\ncat\n`;
  vi.stubEnv("PATH", `${at(".git/bin")}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  put({ ".git/bin/git": script, "../trap": script, ".git/hooks/post-index-change": script }, 0o755);
  const sections = {
    core: ["fsmonitor", "pager"],
    'filter "x"': ["clean", "smudge"],
    'diff "x"': ["command", "textconv"],
    diff: ["external"],
    gpg: ["program"],
  };
  const settings = Object.entries(sections).flatMap(([name, keys]) => [
    `[${name}]`,
    ...keys.map((key) => `${key} = ${at("../trap")}`),
  ]);
  appendFileSync(at(".git/config"), `${settings.join("\n")}\n[log]\nshowSignature = true\n`);
  put({ a: "2\n" });
  utimesSync(at("b"), 1, 1);
  const index = readFileSync(at(".git/index"));
  expect(await call("git_status")).toBe("## main\n M a");
  expect(await call("git_diff")).toMatch(/-1\n\+2$/);
  await Promise.all([call("git_diff", { commit: "HEAD" }), call("git_log", { path: "a" }), call("repo_map")]);
  expect([readdirSync(outside), readFileSync(at(".git/index"))]).toEqual([[], index]);
  git("status");
  expect(readdirSync(outside)).toEqual(["ran"]);
});

test("the model's text is never an option, a range, a blob or a pattern", async () => {
  const { call, put, commitAll, at } = project({ a: "1\n", ".env": "KEY=1\n" });
  commitAll();
  put({ a: "2\n" });
  for (const revision of ["--output=x", "-p", "HEAD:.env", "a..b", "HEAD --all", "nothing"]) {
    await expect(call("git_diff", { base: revision })).rejects.toThrow(/Give one commit|no commit/);
    await expect(call("git_log", { from: revision })).rejects.toThrow(/Give one commit|no commit/);
  }
  for (const path of ["--output=x", "*", ":(glob)**"]) expect(await call("git_diff", { path })).toBe("No changes.");
  await expect(call("git_diff", { path: "../outside" })).rejects.toThrow("outside the workspace");
  expect(existsSync(at("x"))).toBe(false);
});

test("a diff leaves out a secret file, unless it is named and so asked about", async () => {
  const { call, prepare, put, commitAll, git, at } = project({ conf: "1\n", "app/.env": "KEY=hunter1\n" });
  commitAll();
  rmSync(at("conf"));
  put({ "app/.env": "KEY=hunter2\n", "conf/id_rsa": "hunter3\n" });
  git("add", "-A");
  for (const input of [{}, { path: "app" }, { path: "conf" }, { staged: true }, { commit: "HEAD" }]) {
    const text = await call("git_diff", input);
    expect(text).toContain("left out because they hold secrets");
    expect(text).not.toContain("hunter");
  }
  const named = await prepare("git_diff", { path: "app/.env" });
  expect([named.asks, await named.run()]).toEqual([true, expect.stringContaining("+KEY=hunter2")]);
});

test("a commit holds the files on its card, as they were then, and no others", async () => {
  const { prepare, put, commitAll, git, at, outside } = project({ "src/a": "1", "src/gone": "1", other: "1" });
  commitAll();
  put({ "src/a": "2", "src/-n ew": "2", "src/.env": "2", other: "2" });
  rmSync(at("src/gone"));
  symlinkSync(outside, at("link"));
  git("add", "other");
  const input = { message: "--amend it's", paths: ["src", "link"] };
  const stale = await prepare("git_commit", input);
  put({ "src/a": "three" });
  await expect(stale.run()).rejects.toThrow("has changed since");
  const card = await prepare("git_commit", input);
  const command = `git add -- 'src/-n ew' link && git commit -m '--amend it'\\''s' -- src/a src/gone 'src/-n ew' link`;
  expect([card.asks, card.showing.rawInput]).toEqual([true, { command, cwd: at(".") }]);
  put({ ".git/hooks/pre-commit": `#!/bin/sh\ntouch ${outside}/ran\n` }, 0o755);
  expect(await card.run()).toMatch(/^Committed 4 files as \w+\. Left out, because they hold secrets: src\/.env/);
  expect([git("log", "--format=%s"), git("status", "-s")]).toEqual([
    "--amend it's\nFirst\n",
    "M  other\n?? src/.env\n",
  ]);
  expect(readdirSync(outside)).toEqual([]);
});

test("a commit's hooks run in the sandbox, or else are on its card, get only the tools' variables, and can refuse it", async () => {
  const { prepare, put, commitAll, git, outside } = project({ a: "1" });
  commitAll();
  git("config", "core.hooksPath", "hooks");
  put({ "hooks/pre-commit": `#!/bin/sh\ntouch ${outside}/ran\necho "lint failed <$VITEST>"\nexit 1\n`, b: "" }, 0o755);
  const sandboxed = await prepare("git_commit", { message: "Second", paths: ["b"] });
  expect(sandboxed.showing.rawInput).not.toHaveProperty("hooks");
  await expect(sandboxed.run()).rejects.toThrow(/Nothing was committed.*lint failed <>/s);
  expect(readdirSync(outside)).toEqual([]);

  git("config", "commit.gpgSign", "true");
  const card = await prepare("git_commit", { message: "Second", paths: ["b"] });
  expect(card.showing.rawInput).toMatchObject({ hooks: "Runs pre-commit outside the sandbox" });
  await expect(card.run()).rejects.toThrow(/Nothing was committed.*lint failed <>/s);
  expect([git("status", "-s"), readdirSync(outside)]).toEqual(["?? b\n?? hooks/\n", ["ran"]]);
});
