import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { agentCommand, openDesk } from "./desk.ts";
import { startModel } from "./model.ts";

const CODEX = agentCommand("codex");

export const DIALOG = "Would you like to";

/** This model calls its tools from a script. */
export const script = (tool, input) => ({ tool: "exec", input: `text(await tools.${tool}(${JSON.stringify(input)}))` });

/** The processes that run from this computer's own copy of the daemon, which Codex makes in its home. */
function daemonPids(computer) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/exe`).startsWith(join(computer.home, ".codex/"));
    } catch {
      return false;
    }
  });
}

/** The daemon outlives the terminal that started it, and keeps its sockets outside its home. */
export async function killDaemon(computer) {
  await vi.waitFor(() => {
    const pids = daemonPids(computer);
    for (const pid of pids) process.kill(Number(pid), "SIGKILL");
    if (pids.length > 0) throw new Error("Codex's daemon is still running.");
  }, 10_000);
  for (const name of ["app-server-control/app-server-control.sock", "app-server-daemon/daemon-updater.sock"]) {
    const link = join(computer.home, ".codex", name);
    if (!existsSync(link)) continue;
    const socket = readlinkSync(link);
    for (const file of [socket, `${socket}.lock`]) rmSync(file, { force: true });
  }
}

async function prepare(computer, steps) {
  const model = await startModel(computer, steps);
  const tracker = JSON.stringify(join(import.meta.dirname, "mcp-server.mjs"));
  execFileSync("git", ["init", "--quiet"], { cwd: computer.workspace, env: computer.env });
  mkdirSync(join(computer.home, ".codex"), { recursive: true });
  const config = `model = "gpt-6-sol"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
tools.update_plan.enabled = true
[model_providers.mock]
name = "mock"
base_url = "${model.url}/v1"
wire_api = "responses"
[mcp_servers.tracker]
command = ${JSON.stringify(process.execPath)}
args = [${tracker}]
[projects."${computer.workspace}"]
trust_level = "trusted"
`;
  writeFileSync(join(computer.home, ".codex/config.toml"), config);
  onTestFinished(() => killDaemon(computer));
  return model;
}

/** The real Codex in a terminal. If it has hooks, they are trusted when it asks. */
export async function codexAtDesk(computer, steps, args = ["go"]) {
  const model = await prepare(computer, steps);
  const desk = openDesk(computer, [CODEX, ...args], { dialog: DIALOG });
  if (existsSync(join(computer.home, ".codex/hooks.json"))) {
    await desk.shows("Hooks need review");
    await vi.waitUntil(() => desk.screen().includes("› 2. Trust all") || void desk.press("2"), {
      interval: 500,
      timeout: 30_000,
    });
    await desk.answer("Enter", "Hooks need review");
  }
  return { model, ...desk };
}

/** The real `codex exec`, which asks nothing. */
export async function headlessCodex(computer, steps) {
  const model = await prepare(computer, steps);
  const flags = ["--dangerously-bypass-hook-trust", "--dangerously-bypass-approvals-and-sandbox"];
  return { model, ...computer.start(CODEX, ["exec", ...flags, "go"]) };
}
