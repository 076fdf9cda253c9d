import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isRunning } from "@compa/local/processes/running";
import { SessionState } from "@compa/proto/session";
import { expect, onTestFinished, test } from "vitest";
import { firstLine, newComputer } from "../../../e2e/support/computer.ts";
import { openEditor } from "../../../e2e/support/editor.ts";
import { soon } from "../../bridge/test/acp-rig.ts";
import { startTestBridge } from "../../bridge/test/harness.ts";

const COMPA = join(import.meta.dirname, "../../../dist/compa.cjs");
const AGENT = join(import.meta.dirname, "scripted-acp-agent.mjs");

function proxied(script) {
  const child = spawn(process.execPath, [COMPA, "acp", "--", "sh", "-c", script], { env: newComputer().env });
  onTestFinished(() => child.kill("SIGKILL"));
  return child;
}

test("bytes of any kind pass both ways, and so do stderr and the exit code", async () => {
  const child = proxied('cat; echo "stand down: $COMPA_STAND_DOWN" >&2; exit 7');
  const deep = `${"[".repeat(100_000)}${"]".repeat(100_000)}`;
  const odd = `\ufeff{ "id" : 12345678901234567890, "method":"x" }\r\n\nnull\n${deep}\n`;
  const bytes = Buffer.concat([Buffer.from(odd), randomBytes(3_000_000)]);
  child.stdin.end(bytes);
  const [stdout, stderr, [code]] = await Promise.all([
    child.stdout.toArray(),
    child.stderr.toArray(),
    once(child, "exit"),
  ]);
  expect([Buffer.concat(stdout).equals(bytes), stderr.join(""), code]).toEqual([true, "stand down: 1\n", 7]);
});

test("a signal reaches the agent, and the proxy ends as the agent does", async () => {
  const handling = proxied("trap 'exit 9' INT; echo ready; while :; do sleep 0.05; done");
  const dying = proxied("echo ready; exec sleep 600");
  await Promise.all([handling, dying].map(firstLine));
  const exits = Promise.all([handling, dying].map((child) => once(child, "exit")));
  handling.kill("SIGINT");
  dying.kill("SIGTERM");
  expect(await exits).toEqual([
    [9, null],
    [null, "SIGTERM"],
  ]);
});

test("killing the proxy outright leaves no agent behind, even one that ignores its input", async () => {
  const child = proxied("echo $$; exec sleep 600");
  await firstLine(child);
  child.kill("SIGKILL");
  // The agent shares the proxy's stderr, which ends only when both have gone.
  expect(await child.stderr.toArray()).toEqual([]);
});

test("the proxy ends with the agent, though something that the agent started holds its output open", async () => {
  const child = proxied("sleep 600 & echo $!; exit 3");
  const [line, [code]] = await Promise.all([firstLine(child), once(child, "exit")]);
  expect([code, isRunning(Number(line))]).toEqual([3, true]);
  process.kill(Number(line));
});

test("an agent that cannot be started is an error with a next step", async () => {
  const { code, stdout, stderr } = await newComputer().compa("acp", "--", "no-such-agent", "--acp");
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain('Cannot start "no-such-agent": there is no such program. Install the agent');
});

test("the entry that connect writes races the editor's prompt, outlives the bridge and takes its session with it", async () => {
  const bridge = await startTestBridge();
  const computer = newComputer();
  const gemini = join(computer.home, "gemini");
  writeFileSync(gemini, `#!/bin/sh\nexec "${process.execPath}" "${AGENT}"\n`, { mode: 0o755 });
  const env = { HOME: computer.home, COMPA_HOME: bridge.home.dir, PATH: computer.home };
  const compa = (...args) => computer.start(process.execPath, [COMPA, ...args], "", env).done;
  const file = join(computer.home, ".config/zed/settings.json");
  const before = '// Mine\r\n{\r\n  "theme": "One", // dark\r\n}\r\n';
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, before);

  expect((await compa("connect", "zed", "jetbrains")).code).toBe(0);
  expect(readFileSync(file, "utf8")).toMatch(/\/\/ Mine.*\/\/ dark.*"Gemini via Compa".*"type": "custom"/s);
  const entries = JSON.parse(readFileSync(join(computer.home, ".jetbrains/acp.json"), "utf8")).agent_servers;
  const { command, args } = entries["Gemini via Compa"];
  expect([Object.keys(entries), args]).toEqual([["Gemini via Compa"], ["acp", "--", gemini, "--acp"]]);

  const editor = await openEditor([command, ...args], { cwd: computer.workspace, env: { HOME: computer.home } });
  await editor.open();
  const first = editor.prompt("make");
  await soon(() => bridge.pending()).toHaveLength(1);
  await bridge.answer((await bridge.pending())[0], "allow");
  await first;
  await soon(() => [editor.words("agent"), editor.dialogs[0].signal.aborted]).toEqual(["yes", true]);

  const second = editor.prompt("make clean");
  await soon(() => bridge.pending()).toHaveLength(1);
  await bridge.stop();
  await soon(() => editor.dialogs).toHaveLength(2);
  editor.dialogs[1].choose("reject_once");
  await second;
  await soon(() => editor.words("agent")).toBe("yesno");

  await bridge.restart();
  await editor.close();
  await soon(() => bridge.session("scripted:s1")).toMatchObject({ state: SessionState.GONE });
  await soon(() => bridge.pending()).toEqual([]);

  rmSync(gemini);
  expect((await compa("disconnect", "zed")).code).toBe(0);
  expect(readFileSync(file, "utf8")).toBe(before);
  expect(await compa("connect", "zed")).toMatchObject({ code: 2, stderr: expect.stringContaining("No ACP agent") });
});
