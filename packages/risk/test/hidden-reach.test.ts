import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { newWorkspace } from "./workspace.ts";

function project() {
  const made = newWorkspace();
  onTestFinished(made.remove);
  return made;
}

test("rg is not low where an ignore file brings a hidden secret back", () => {
  const { put, shell } = project();
  put("src/lib/.env");
  put(".gitignore", ".env*\n!.env.example\n");
  expect(shell("rg x src").level).toBe("low");
  put(".ignore", "!**/.env\r\n");
  expect(shell("rg x src").reasons[0].text).toBe("Reaches src/lib/.env, which holds secrets");
});

test("git status is not low where a repository inside names a program, even with no .gitmodules", () => {
  const { git, put, shell } = project();
  put("inner/a");
  put("pages.db", "x".repeat(0xe000));
  git("-C", "inner", "init", "-q");
  git("-C", "inner", "commit", "-qm", "First", "--allow-empty");
  git("add", "--no-warn-embedded-repo", "inner", "pages.db");
  expect(shell("git status").level).toBe("low");
  git("-C", "inner", "config", "core.fsmonitor", "./watch");
  expect(shell("git status").reasons[0].text).toContain("core.fsmonitor");
  for (const layout of [["--split-index"], ["--no-split-index", "--index-version=4"]]) {
    git("-C", "inner", "config", "core.fsmonitor", "false");
    git("update-index", ...layout);
    git("-C", "inner", "config", "core.fsmonitor", "./watch");
    expect(shell("git status").level).toBe("medium");
  }
});

test("find -exec wc is not low where it would follow a link out", () => {
  const { workspace, home, shell } = project();
  expect(shell("find src -exec wc -l {} +").level).toBe("low");
  symlinkSync(join(home, "notes.txt"), join(workspace, "src/notes.txt"));
  expect(shell("find src -exec wc -l {} +").level).toBe("medium");
  expect(shell("find src -type f -o -name '*.txt' -exec wc -l {} +").level).toBe("medium");
  expect(shell("find src -name '*.ts' -exec wc -l {} +").level).toBe("low");
  expect(shell("find src -type f -exec wc -l {} +").level).toBe("low");
});

test("an empty word moves no secret into a pattern's place, and a login is a secret in a project's top folder too", () => {
  const { shell } = project();
  const logins = [
    ...[".yarnrc.yml", ".codex/auth.json", ".claude.json", ".gemini/oauth_creds.json", ".gemini/mcp-oauth-tokens.json"],
    ...[".qwen/oauth_creds.json", ".copilot/config.json", ".config/gh/hosts.yml", ".m2/settings.xml"],
  ];
  const commands = ['grep """" .env', 'grep {"",.env}', ...logins.flatMap((path) => [`cat ${path}`, `cat ~/${path}`])];
  expect(commands.filter((command) => shell(command).level !== "high")).toEqual([]);
  expect(shell("cat .github/workflows/auth.yml").level).toBe("low");
});

test("braces that make a variable's name are not low, and a doubt about a word hides no deletion", () => {
  const { shell } = project();
  const commands = ["A=; echo $A{WS_SECRET_ACCESS_KEY,}", "e=; rm -rf {~,$e}", "f=data.csv; cat $f{,.bak}"];
  expect(commands.map((command) => shell(command).level)).toEqual(["medium", "critical", "low"]);
});

test.runIf(process.platform === "linux")("a link to a secret is followed in a project under /dev/shm too", () => {
  vi.stubEnv("TMPDIR", "/dev/shm");
  onTestFinished(() => vi.unstubAllEnvs());
  expect(project().shell("cat links/innocent.txt").level).toBe("high");
});
