// A scratch HOME with a workspace in it, and the shell tools as the gate would call them.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { commandOf, listProcesses } from "@compa/local/processes/family";
import { onTestFinished } from "vitest";
import { shellKit } from "../src/tools/shell/kit.ts";
import type { Running, Site } from "../src/tools/tool.ts";

export function put(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

export function scratchSite(env: NodeJS.ProcessEnv = {}): Site & { home: string } {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "shell-")));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const [workspace, compaHome] = [join(home, "it's [a] project"), join(home, "state")];
  const store = join(compaHome, "codra");
  for (const folder of [workspace, store]) mkdirSync(folder, { recursive: true });
  put(home, { ".gitconfig": "[user]\nname = A\nemail = a@example.com\n" });
  return { home, workspace, compaHome, store, env: { PATH: process.env.PATH, HOME: home, ...env } };
}

export function shellAt(site: Site, allowedHosts: string[] = []) {
  const kit = shellKit(site, { allowedHosts });
  onTestFinished(() => kit.close?.());
  const idle: Running = { signal: new AbortController().signal, progress: () => {}, permit: async () => false };
  return {
    kit,
    async run(command: string, input: object = {}, running: Partial<Running> = {}) {
      const intent = await kit.shell.prepare(kit.shell.input.parse({ command, ...input }), idle.signal);
      return { ...(await intent.run({ ...idle, ...running })), card: intent.showing.rawInput };
    },
    async call(name: string, input: object): Promise<string> {
      const tool = kit.tools.find((each) => each.name === name);
      if (!tool) throw new Error(`No tool is named ${name}`);
      const intent = await tool.prepare(tool.input.parse(input), idle.signal);
      return tool.tell(await intent.run(idle)).text;
    },
  };
}

/** A `sleep` that no other test's could be taken for. */
export function uniqueSleep(): { command: string; count(): Promise<number> } {
  const command = `sleep 600.${Math.floor(Math.random() * 1e9)}`;
  const count = async (): Promise<number> =>
    (await Promise.all((await listProcesses()).map(commandOf))).filter((line) => line === command).length;
  return { command, count };
}
