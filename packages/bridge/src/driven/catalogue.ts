// Which agents can be driven, and how each is started on this computer.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "@compa/local/home";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Agent } from "../agents/agent.ts";
import { AGENTS, ANY_AGENT } from "../agents/agents.ts";
import type { AdapterPackage, Driving } from "../agents/driving.ts";
import { allOnPath } from "../agents/presence.ts";
import type { Launch } from "./child.ts";

export interface Drivable extends Pick<Agent, "name" | "label" | "testedWith"> {
  driving: Driving;
  /** `driving.program` is the owner's command line, and nothing is known of the agent that it starts. */
  custom?: boolean;
}

export const DRIVABLE: readonly Drivable[] = AGENTS.flatMap(({ driving, ...agent }) =>
  driving ? { ...agent, driving } : [],
);

export function drivable(name: string, command?: string): Drivable {
  if (command) {
    const modes = (kind: "askingModes" | "approvingModes"): string[] =>
      DRIVABLE.flatMap(({ driving }) => driving[kind]);
    const known = { askingModes: modes("askingModes"), approvingModes: modes("approvingModes") };
    const driving = { ...known, program: command, args: [], source: "", login: "Log in to it at the computer." };
    return { name: ANY_AGENT.name, label: ANY_AGENT.label, driving, custom: true };
  }
  const agent = DRIVABLE.find((known) => known.name === name);
  if (agent) return agent;
  const names = DRIVABLE.map((known) => known.name).join(", ");
  throw new ConnectError(`That agent cannot be started from here. Name one of: ${names}.`, Code.InvalidArgument);
}

/** With the version, so that a release of ours which pins another installs that. */
export function adapterFolder(home: Home, { name }: Drivable, { version }: AdapterPackage): string {
  return join(home.agents, `${name}@${version}`);
}

/** The bridge's own Node if it is new enough, or else the first such on PATH. */
async function findNode(oldest: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const isEnough = (version: string): boolean =>
    /^v\d/.test(version) && version.localeCompare(`v${oldest}`, "en", { numeric: true }) >= 0;
  // An editor's Node needs a variable that the agent's commands would inherit.
  if (isEnough(process.version) && !process.versions.electron) return process.execPath;
  for (const node of allOnPath("node", env.PATH)) {
    const version = await new Promise<string>((resolve) => {
      execFile(node, ["--version"], { env, timeout: 5000, windowsHide: true }, (_error, stdout) => resolve(stdout));
    });
    if (isEnough(version)) return node;
  }
  return undefined;
}

export type Found =
  | { kind: "ready"; start: Pick<Launch, "program" | "args" | "shell"> }
  | { kind: "installable"; nextStep: string; source: AdapterPackage; npm: string }
  | { kind: "missing"; nextStep: string };

export async function locate(home: Home, agent: Drivable, env: NodeJS.ProcessEnv): Promise<Found> {
  const { program, args, source } = agent.driving;
  if (agent.custom) return { kind: "ready", start: { program, args, shell: true } };
  const [onPath] = allOnPath(program, env.PATH);
  const theirs: Found | undefined = onPath ? { kind: "ready", start: { program: onPath, args } } : undefined;
  if (typeof source === "string")
    return theirs ?? { kind: "missing", nextStep: `${agent.label} is not installed. ${source}` };
  const node = await findNode(source.node, env);
  const entry = join(adapterFolder(home, agent, source), "node_modules", source.name, source.entry);
  if (node && existsSync(entry)) return { kind: "ready", start: { program: node, args: [entry, ...args] } };
  if (theirs) return theirs;
  const [npm] = allOnPath("npm", env.PATH);
  if (!node || !npm) {
    const need = node ? "npm" : `Node ${source.node} or later`;
    const nextStep = `${agent.label}'s adapter needs ${need}. Install that at the computer, and run "compa restart" there.`;
    return { kind: "missing", nextStep };
  }
  const nextStep = `${agent.label} needs an adapter: ${source.name} ${source.version} from npm, about ${source.megabytes} MB.`;
  return { kind: "installable", nextStep, source, npm };
}

/** Throws, with the next step, unless the agent is ready. */
export async function launchOf(home: Home, agent: Drivable, env: NodeJS.ProcessEnv, cwd: string): Promise<Launch> {
  const found = await locate(home, agent, env);
  if (found.kind !== "ready") {
    const how =
      found.kind === "installable" ? ` Install it in the app, or with "compa agents install ${agent.name}".` : "";
    throw new ConnectError(found.nextStep + how, Code.FailedPrecondition);
  }
  const changes = await agent.driving.environment?.(env, cwd);
  return { ...found.start, cwd, env: { ...env, ...changes, COMPA_STAND_DOWN: "1" } };
}
