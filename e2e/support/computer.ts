import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";

export const COMPA = join(import.meta.dirname, "../../dist/compa.cjs");

export async function firstLine(child) {
  for await (const line of createInterface(child.stdout)) return line;
  throw new Error("The process ended before it printed a line.");
}

/** A user's account with a scratch HOME and a clean environment, where the built `compa` runs. */
export function newComputer() {
  const home = mkdtempSync(join(tmpdir(), "compa-"));
  const workspace = join(home, "shop");
  mkdirSync(workspace);
  const env = { PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8", COMPA_HEADLESS: "1" };
  const children = [];
  onTestFinished(async () => {
    await Promise.all(children.map(({ child, done }) => child.kill("SIGKILL") && done));
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  });

  /** Starts a program that ends with the test. `done` gives its exit code and output. */
  function start(program, args, input = "", moreEnv = {}) {
    const child = spawn(program, args, { cwd: workspace, env: { ...env, ...moreEnv } });
    child.stdin.on("error", () => {}).end(input);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    const done = once(child, "close").then(([code]) => ({ code, ...output }));
    children.push({ child, done });
    return { child, done };
  }

  const spawnCompa = (args, input = "") => start(process.execPath, [COMPA, ...args], input);

  const computer = {
    home,
    workspace,
    env,
    start,
    spawnCompa,
    compa: (...args) => spawnCompa(args).done,
    async json(...args) {
      const { code, stdout, stderr } = await computer.compa(...args, "--json");
      expect(code, stderr).toBe(0);
      return JSON.parse(stdout);
    },
    async startBridge(...args) {
      const bridge = spawnCompa(["bridge", ...args]);
      return { ...bridge, port: Number(await firstLine(bridge.child)) };
    },
    /** Runs Claude Code's hook with a payload. */
    hook: (payload, moreEnv = {}) =>
      start(process.execPath, [COMPA, "hook", "claude-code"], JSON.stringify(payload), moreEnv),
    /** Waits until that many requests are pending, and returns them. */
    async inbox(count) {
      let listed = [];
      await expect.poll(async () => (listed = await computer.json("inbox")), { timeout: 25_000 }).toHaveLength(count);
      return listed;
    },
    /** The one card, once it has what is added a moment after it opens, and so changes no more. */
    async detailedInbox() {
      await expect.poll(async () => (await computer.inbox(1))[0].undo).not.toBe(null);
      return computer.inbox(1);
    },
  };
  return computer;
}
