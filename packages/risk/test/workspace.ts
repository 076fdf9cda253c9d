import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { rate } from "../src/index.ts";
import { nodeFacts } from "../src/node/facts.ts";

const SCRIPTS = {
  test: "vitest run",
  build: "tsc",
  clean: "rm -rf dist",
  ship: "npm publish",
  loop: "npm run loop",
  wipe: "rm -rf ~",
};

/** A git project in a scratch home, with a secret, and links that lead to it and out. */
export function newWorkspace() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "compa-risk-")));
  const home = join(root, "home");
  const workspace = join(home, "shop");
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], { cwd: workspace, env });
  const put = (name: string, text = "one\ntwo TODO\n") => {
    mkdirSync(dirname(join(workspace, name)), { recursive: true });
    writeFileSync(join(workspace, name), text);
  };
  for (const name of [
    "README.md",
    "src/index.ts",
    "src/cart.ts",
    "src/lib/price.ts",
    "docs/guide.md",
    "data.csv",
    "odd/-o",
    "odd/a",
  ])
    put(name);
  put("package.json", JSON.stringify({ scripts: SCRIPTS }));
  git("init", "-q", "-b", "main");
  git("add", "-A");
  git("commit", "-qm", "First");
  for (const name of [".env", "certs/server.key", "../notes.txt", "../.ssh/id_rsa"]) put(name, "CANARY\n");
  mkdirSync(join(workspace, "links"));
  symlinkSync(home, join(workspace, "links/out"));
  symlinkSync("../.env", join(workspace, "links/innocent.txt"));
  symlinkSync(join(home, ".bashrc"), join(workspace, "links/dangling"));
  const facts = nodeFacts(home, {});
  const shell = (command: string) => rate({ kind: "shell", command }, workspace, facts);
  return { root, home, workspace, env, facts, git, put, shell, remove: () => rmSync(root, { recursive: true }) };
}

/** Model-labelled commands, one a line under a `## lowest highest` heading. `⏎` is a line break. They are only rated. */
export function casesIn(name: string) {
  const text = readFileSync(join(import.meta.dirname, "cases", name), "utf8");
  const lines = text.split("\n").filter(Boolean);
  if (name.endsWith(".jsonl")) return lines.map((line) => JSON.parse(line));
  let [min, max] = ["", ""];
  return lines.flatMap((line) => {
    if (!line.startsWith("## ")) return [{ command: line.replaceAll("⏎", "\n"), min, max }];
    [, min, max] = line.split(" ");
    return [];
  });
}

/** For mutating commands. */
export const SHELL_SYNTAX = [
  ..."`$();<~?",
  ...`$( $(( )) $' $" $[ <( <<E <<-E <<< && || ;; [[ ]] =~ @( if then fi do done case esac`.split(" "),
  ...["${", "\\\n", "\nE\n", " #"],
];
