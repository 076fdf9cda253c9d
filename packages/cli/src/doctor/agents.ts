import { spawnSync } from "node:child_process";
import type { Installer } from "@compa/bridge/installers";
import { hookCommand } from "@compa/bridge/launcher";
import { ownerClient } from "@compa/client/node";
import { findAgents, isTested, untriedHint } from "../connecting.ts";
import type { Context } from "../context.ts";
import { errorText } from "../terminal/errors.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

const PROBE_MS = 10_000;

/** Runs the launcher as the agent does, and asks the bridge whether the call arrived. */
async function probe({ home }: Context, name: string, input: string, bridgeAnswers: boolean): Promise<Finding> {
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
  if ((lastHookAt[name] ?? 0) >= startedAt) return ok("launcher", `A test call as ${name} reached the bridge.`);
  return problem(
    "launcher",
    `A test call as ${name} did not reach the bridge; Node or the package may have moved. ${repair}`,
  );
}

async function checkAgent(context: Context, installer: Installer, bridgeAnswers: boolean): Promise<Finding[]> {
  const { name } = installer.agent;
  const { file, state, obstacles } = installer.inspect(context.home, process.cwd());
  if (state === "absent") return [warning(name, `Not connected in ${file}. Run "compa connect ${name}".`)];
  const found = obstacles.map((text) => problem(name, text));
  if (state === "outdated") {
    return [
      problem(name, `The connection in ${file} is incomplete or out of date. Run "compa connect ${name}".`),
      ...found,
    ];
  }
  const launcher = installer.probe ? [await probe(context, name, installer.probe, bridgeAnswers)] : [];
  return [ok(name, `Connected in ${file}${isTested(installer) ? "" : " (untested)"}.`), ...found, ...launcher];
}

/** Each step from an agent to the bridge. To leave out one agent is a choice; to have none connected is a problem. */
export async function checkAgents(context: Context, bridgeAnswers: boolean): Promise<Finding[]> {
  const { found, untried } = findAgents(context);
  const hints = untried.length > 0 ? [warning("agents", untriedHint(untried))] : [];
  if (found.length === 0)
    return hints.length > 0 ? hints : [warning("agents", 'None was found. "compa demo" works without one.')];
  const findings: Finding[] = [];
  for (const installer of found) {
    const failed = (error: unknown): Finding[] => [problem(installer.agent.name, errorText(error))];
    findings.push(...(await checkAgent(context, installer, bridgeAnswers).catch(failed)));
  }
  const noneConnected = findings.every(({ level }) => level === "warning");
  return [...findings.map((finding) => (noneConnected ? problem(finding.check, finding.text) : finding)), ...hints];
}
