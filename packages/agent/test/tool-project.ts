import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { rate } from "@compa/risk";
import { factsFor } from "@compa/risk/node";
import { onTestFinished } from "vitest";
import { fileKit } from "../src/tools/files/kit.ts";
import { gitKit } from "../src/tools/git/kit.ts";
import { searchKit } from "../src/tools/search/kit.ts";
import { shellKit } from "../src/tools/shell/kit.ts";
import type { Showing, Site } from "../src/tools/tool.ts";

const UNFINISHED = /index is still being built/;

type Files = Record<string, string | Buffer>;

interface Prepared {
  showing: Showing;
  /** Whether the gate would ask. */
  asks: boolean;
  run(): Promise<string>;
}

/** One session's file, git and search tools, with no gate before them. */
export function toolsAt(site: Site) {
  const shell = shellKit(site, { allowedHosts: [] });
  const kits = [fileKit(site), gitKit(site, shell), searchKit(site), shell];
  const close = () => Promise.all(kits.map((kit) => kit.close?.()));
  onTestFinished(async () => void (await close()));
  const { signal } = new AbortController();
  async function prepare(name: string, input: object = {}): Promise<Prepared> {
    const tool = kits.flatMap(({ tools }) => tools).find((each) => each.name === name);
    if (!tool) throw new Error(`There is no ${name}.`);
    const { showing, reads, run } = await tool.prepare(tool.input.parse(input), signal);
    return {
      showing,
      asks: !reads?.every((read) => rate(read, site.workspace, factsFor(site.compaHome)).level === "low"),
      run: async () => tool.tell(await run({ signal, progress() {}, permit: async () => false })).text,
    };
  }
  /** On a slow machine the index may answer before it is whole. */
  async function call(name: string, input?: object): Promise<string> {
    const text = await (await prepare(name, input))
      .run()
      .catch((error) => (UNFINISHED.test(error.message) ? error.message : Promise.reject(error)));
    return UNFINISHED.test(text) ? call(name, input) : text;
  }
  return { prepare, close, call };
}

/** A scratch project, with a folder beside it that nothing may change. */
export function project(files: Files = {}, compaHome = "../compa") {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "compa-tools-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [workspace, outside] = [join(root, "project"), join(root, "outside")];
  const at = (name: string): string => join(workspace, name);
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1" };
  const site: Site = { workspace, compaHome: at(compaHome), store: at(`${compaHome}/codra`), env };
  function put(some: Files, mode?: number): void {
    for (const [name, content] of Object.entries(some)) {
      mkdirSync(dirname(at(name)), { recursive: true });
      writeFileSync(at(name), content, { mode });
    }
  }
  for (const folder of [workspace, outside]) mkdirSync(folder);
  put({ ...files, "../.gitconfig": "[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n" });
  const git = (...args: string[]): string =>
    execFileSync("git", args, { cwd: workspace, env, encoding: "utf8", stdio: "pipe" });
  function commitAll(message = "First"): void {
    git("init", "-q");
    git("add", "-A");
    git("commit", "-qm", message);
  }
  return { site, outside, at, put, git, commitAll, ...toolsAt(site) };
}
