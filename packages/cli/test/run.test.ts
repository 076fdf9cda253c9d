import { execSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ownerClient } from "@compa/client/node";
import { findHome } from "@compa/local/home";
import { isRunning } from "@compa/local/processes/running";
import { expect, test } from "vitest";
import { COMPA, firstLine } from "../../../e2e/support/computer.ts";
import { idleComputer, printed, runningComputer } from "./running.ts";

const AGENT = `'${process.execPath}' '${join(import.meta.dirname, "../../bridge/test/driven-agent.mjs")}'`;

test("S8: a bridge that is killed mid-turn leaves no process or card, and each session comes back resumable or plainly failed", async () => {
  const computer = await runningComputer();
  const following = computer.spawnCompa(["run", "--command", AGENT, "run touch a"]);
  const [hanging] = await Promise.all([
    computer.json("run", "--command", AGENT, "--mode", "plan", "hang"),
    printed(following.child.stdout, /compa answer \S+ OPTION/),
  ]);
  const texts = async () => (await computer.json("sessions", "show", hanging.id)).items.map(({ text }) => text);
  await expect.poll(texts, { timeout: 20_000 }).toHaveLength(3);
  const strewn = (await texts())[2].split(" ").slice(1).map(Number);
  const log = readFileSync(join(computer.workspace, ".agent-log"), "utf8").trim().split("\n");
  const pids = [...new Set(log.map((line) => JSON.parse(line).pid)), ...strewn];
  expect(pids.filter(isRunning)).toHaveLength(4);

  computer.bridge.child.kill("SIGKILL");
  await expect.poll(() => pids.filter(isRunning), { timeout: 20_000 }).toEqual([]);
  expect(await following.done).toMatchObject({ code: 2 });
  await computer.startBridge("--port", "0");
  const failed = {
    agent: "acp",
    state: "failed",
    activity: expect.stringContaining("The bridge stopped"),
    cannotSend: null,
  };
  expect(await Promise.all([computer.json("sessions"), computer.json("inbox")])).toMatchObject([[failed, failed], []]);
  const closed = { command: "touch a", decision: "withdrawn", note: "The agent is no longer running." };
  expect(await computer.json("log")).toMatchObject([closed]);

  const sending = computer.start(process.execPath, [COMPA, "send", hanging.id, "state"], "", { AGENT_KEY: "sesame" });
  expect(await sending.done).toMatchObject({ code: 0, stdout: "Delivered.\n" });
  await expect
    .poll(async () => (await texts()).slice(3), { timeout: 20_000 })
    .toEqual([expect.stringContaining("Send a message to go on"), "state", "plan small sesame 1"]);
  expect(await computer.compa("sessions", "stop", hanging.id)).toMatchObject({ code: 0 });
});

test("run follows a session to its end, and exits with 2 if that fails", async () => {
  const computer = await runningComputer();
  const [done, crashed, bare] = await Promise.all([
    computer.compa("run", "--command", AGENT, "hello"),
    computer.compa("run", "--command", AGENT, "crash"),
    computer.compa("run", "codex"),
  ]);
  expect(done).toMatchObject({ code: 0, stdout: expect.stringMatching(/\| heard hello\n\nTo go on: compa send run-/) });
  expect(crashed).toMatchObject({ code: 2, stderr: expect.stringContaining("Out of memory") });
  expect((crashed.stdout + crashed.stderr).match(/Out of memory/g)).toHaveLength(1);
  expect(bare).toMatchObject({ code: 2, stderr: expect.stringContaining("one prompt in quotes") });
});

test("S17: a restart cuts off a driven turn only when told to, and is refused to what it would end", async () => {
  const computer = await runningComputer();
  const inside = computer.start(process.execPath, [COMPA, "restart"], "", { COMPA_AGENT_RUN: "1_a" });
  expect(await inside.done).toMatchObject({ code: 2, stderr: expect.stringContaining("runs under a bridge") });
  await computer.json("run", "--command", AGENT, "run touch a");
  await computer.inbox(1);
  const refusal = /cut off the turn of an agent.*"compa restart --force"/;
  expect(await computer.compa("restart")).toMatchObject({ code: 2, stderr: expect.stringMatching(refusal) });
  expect(await computer.json("sessions")).toMatchObject([{ state: "waiting" }]);
  expect(await computer.compa("restart", "--force")).toMatchObject({ code: 0 });
  expect(await computer.json("sessions")).toMatchObject([{ state: "failed" }]);
});

test("a worktree's set-up command does not outlive a bridge that is killed", async () => {
  const computer = await runningComputer();
  const commit = "git init -q && git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m First";
  execSync(commit, { cwd: computer.workspace, env: computer.env });
  const file = join(computer.workspace, "pids");
  await computer.compa("worktrees", "setup", `sleep 600 & echo $$ $! > '${file}'; wait`);
  await computer.json("run", "--command", AGENT, "--worktree", "hello");
  await expect.poll(() => existsSync(file) && readFileSync(file, "utf8"), { timeout: 20_000 }).toMatch(/\n/);
  const pids = readFileSync(file, "utf8").split(" ").map(Number);
  expect(pids.filter(isRunning)).toHaveLength(2);
  computer.bridge.child.kill("SIGKILL");
  await expect.poll(() => pids.filter(isRunning), { timeout: 20_000 }).toEqual([]);
});

test("search works on a Node that cannot require an ES module", async () => {
  const computer = idleComputer();
  writeFileSync(join(computer.workspace, "a.txt"), "needle\n");
  const flags = ["--no-experimental-require-module"].filter((flag) => process.allowedNodeEnvironmentFlags.has(flag));
  await firstLine(computer.start(process.execPath, [...flags, COMPA, "bridge", "--port", "0"]).child);
  const { workspaces } = ownerClient(findHome(join(computer.home, ".compa")));
  const { hits } = await workspaces.searchFiles({ workspace: computer.workspace, query: "needle" });
  expect(hits).toMatchObject([{ path: "a.txt" }]);
});
