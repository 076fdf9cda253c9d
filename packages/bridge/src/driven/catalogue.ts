// Which agents can be driven, and how each is started on this computer.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "@compa/local/home";
import { OWN_NODE_ENV } from "@compa/local/processes/own-node";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Agent } from "../agents/agent.ts";
import { AGENTS, ANY_AGENT } from "../agents/agents.ts";
import type { AdapterPackage, Driving } from "../agents/driving.ts";
import { allOnPath } from "../agents/presence.ts";
import { type Launch, withoutSecrets } from "./child.ts";

const OLDEST_NODE = "20";
const NEXT_STEP_LENGTH = 2000;
const CHECK_MS = 20_000;

/** Where agents are found. */
export interface Places {
  home: Home;
  ownProgram?: () => string;
}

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
  if (isEnough(process.version) && !process.versions.electron && existsSync(process.execPath)) return process.execPath;
  for (const node of allOnPath("node", env.PATH)) {
    const version = await new Promise<string>((resolve) => {
      execFile(node, ["--version"], { env, timeout: 5000, windowsHide: true }, (_error, stdout) => resolve(stdout));
    });
    if (isEnough(version)) return node;
  }
  return undefined;
}

type Start = Pick<Launch, "program" | "args" | "shell"> & Partial<Pick<Launch, "env">>;

/** Looked for at each start, since the package or its Node may have been upgraded under a running bridge. */
async function ownStart(
  { home, ownProgram }: Places,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<Start | undefined> {
  const entry = ownProgram?.();
  const node = existsSync(process.execPath) ? process.execPath : await findNode(OLDEST_NODE, env);
  if (!entry || !node || !existsSync(entry)) return undefined;
  return { program: node, args: [entry, ...args], env: { ...OWN_NODE_ENV, COMPA_HOME: home.dir } };
}

export type Found =
  | { kind: "ready"; start: Start }
  | { kind: "installable"; nextStep: string; source: AdapterPackage; npm: string }
  | { kind: "missing"; nextStep: string };

export async function locate(places: Places, agent: Drivable, env: NodeJS.ProcessEnv): Promise<Found> {
  const { program, args, source, builtIn } = agent.driving;
  if (agent.custom) return { kind: "ready", start: { program, args, shell: true } };
  const own = builtIn && (await ownStart(places, args, env));
  if (own) return { kind: "ready", start: own };
  const [onPath] = allOnPath(program, env.PATH);
  const theirs: Found | undefined = onPath ? { kind: "ready", start: { program: onPath, args } } : undefined;
  if (typeof source === "string")
    return theirs ?? { kind: "missing", nextStep: `${agent.label} is not installed. ${source}` };
  const node = await findNode(source.node, env);
  const entry = join(adapterFolder(places.home, agent, source), "node_modules", source.name, source.entry);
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

/** As `locate`, but one that can tell that it is not set up is asked, and is then missing. */
export async function examine(places: Places, agent: Drivable, given: NodeJS.ProcessEnv): Promise<Found> {
  const { checkArgs } = agent.driving;
  const found = await locate(places, agent, given);
  if (found.kind !== "ready" || !checkArgs) return found;
  const { program, args } = found.start;
  const env = { ...given, ...found.start.env };
  const options = { env, cwd: places.home.dir, timeout: CHECK_MS, killSignal: "SIGKILL", windowsHide: true } as const;
  const failure = `${agent.label} could not be started. ${agent.driving.login}`;
  const complaint = await new Promise<string | undefined>((resolve) => {
    execFile(program, [...args, ...checkArgs], options, (error, _stdout, stderr) =>
      resolve(error ? withoutSecrets(stderr, env).trim().slice(0, NEXT_STEP_LENGTH) || failure : undefined),
    );
  }).catch(() => failure);
  return complaint ? { kind: "missing", nextStep: complaint } : found;
}

function startOf(found: Found, agent: Drivable): Start {
  if (found.kind !== "ready") {
    const how =
      found.kind === "installable" ? ` Install it in the app, or with "compa agents install ${agent.name}".` : "";
    throw new ConnectError(found.nextStep + how, Code.FailedPrecondition);
  }
  return found.start;
}

/** Throws, with the next step, unless the agent is there and set up. */
export async function requireReady(places: Places, agent: Drivable, env: NodeJS.ProcessEnv): Promise<void> {
  startOf(await examine(places, agent, env), agent);
}

/** Throws, with the next step, unless the agent is there. */
export async function launchOf(places: Places, agent: Drivable, env: NodeJS.ProcessEnv, cwd: string): Promise<Launch> {
  const start = startOf(await locate(places, agent, env), agent);
  const changes = await agent.driving.environment?.(env, cwd);
  return { ...start, cwd, env: { ...env, ...start.env, ...changes, COMPA_STAND_DOWN: "1" } };
}
