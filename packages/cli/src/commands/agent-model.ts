// The commands that need only the agent's own bundle, and no bridge.
import { dirname, join } from "node:path";
import type * as AgentProgram from "@compa/agent/main";
import { loadBundle } from "../bin/load-bundle.ts";
import type { Context } from "../context.ts";
import { oneLine } from "../terminal/text.ts";

export interface ModelOptions {
  model?: string;
  baseUrl?: string;
}

function agentProgram({ installation }: Context): typeof AgentProgram {
  return loadBundle<typeof AgentProgram>(join(dirname(installation.bin), "agent"));
}

export function modelVariables({ model, baseUrl }: ModelOptions): Record<string, string> {
  return { ...(model && { CODRA_MODEL: model }), ...(baseUrl && { CODRA_BASE_URL: baseUrl }) };
}

/** The model's name. Throws how to set one up, and calls no server. */
export function checkModel(context: Context, options: ModelOptions): Promise<string> {
  return agentProgram(context).checkModel({ ...process.env, ...modelVariables(options) });
}

export async function printModel(context: Context, options: ModelOptions): Promise<void> {
  console.log(oneLine(await checkModel(context, options)));
}

export function serveAcp(context: Context, options: ModelOptions): Promise<void> {
  const env = { ...process.env, ...modelVariables(options) };
  const { version, sweeper } = context.installation;
  return agentProgram(context).serveAcp({ version, sweeper, env });
}
