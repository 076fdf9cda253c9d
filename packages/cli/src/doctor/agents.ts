import { spawnSync } from "node:child_process";
import { INSTALLERS, type Installer } from "@compa/bridge/installers";
import { hookCommand } from "@compa/bridge/launcher";
import { ownerClient } from "@compa/client/node";
import type { Context } from "../context.ts";
import { errorText } from "../terminal/errors.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

const PROBE_MS = 10_000;

/** Runs the very command that the agent runs, and asks the bridge whether the call arrived. */
async function probe({ home }: Context, { name, probe: input }: Installer, bridgeAnswers: boolean): Promise<Finding> {
  const repair = `Run "compa connect ${name}" to write it again.`;
  const startedAt = Date.now();
  const run = spawnSync(hookCommand(home, name), { shell: true, input, timeout: PROBE_MS, encoding: "utf8" });
  if (run.status !== 0)
    return problem(
      "launcher",
      `It fails: ${run.stderr?.trim() || run.error?.message || `exit code ${run.status}`}. ${repair}`,
    );
  if (!bridgeAnswers) return warning("launcher", "It starts, but cannot be followed further without a bridge.");
  const { lastHookAt } = await ownerClient(home).bridge.getDiagnostics({});
  if ((lastHookAt[name] ?? 0) >= startedAt) return ok("launcher", "A test call through it reached the bridge.");
  return problem(
    "launcher",
    `A test call through it did not reach the bridge; Node or the package may have moved. ${repair}`,
  );
}

async function checkAgent(context: Context, installer: Installer, bridgeAnswers: boolean): Promise<Finding[]> {
  const { name } = installer;
  const { file, state, obstacles } = installer.inspect(context.home, process.cwd());
  const hooks = {
    connected: ok(name, `Our hooks are in ${file}.`),
    outdated: problem(name, `Our hooks in ${file} are incomplete or out of date. Run "compa connect ${name}".`),
    absent: problem(name, `Our hooks are not in ${file}. Run "compa connect ${name}".`),
  }[state];
  const launcher = state === "connected" ? [await probe(context, installer, bridgeAnswers)] : [];
  return [hooks, ...obstacles.map((text) => problem(name, text)), ...launcher];
}

/** Each step from an agent to the bridge. */
export async function checkAgents(context: Context, bridgeAnswers: boolean): Promise<Finding[]> {
  const present = INSTALLERS.filter((installer) => installer.isPresent());
  if (present.length === 0) return [warning("agents", 'None was found. "compa demo" works without one.')];
  const findings: Finding[] = [];
  for (const installer of present) {
    const failed = (error: unknown): Finding[] => [problem(installer.agent.name, errorText(error))];
    findings.push(...(await checkAgent(context, installer, bridgeAnswers).catch(failed)));
  }
  return findings;
}
