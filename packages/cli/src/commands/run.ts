import { randomUUID } from "node:crypto";
import type { OwnerClient } from "@compa/client/node";
import { Availability } from "@compa/proto/driven";
import type { Context } from "../context.ts";
import { currentFolder } from "../current-folder.ts";
import { ensureBridge } from "../owner.ts";
import { shellEnvironment } from "../shell-environment.ts";
import { confirm } from "../terminal/confirm.ts";
import { followSession } from "../terminal/follow-session.ts";
import { printJson } from "../terminal/text.ts";
import { install } from "./driven.ts";

interface RunOptions {
  worktree?: boolean;
  model?: string;
  mode?: string;
  command?: string;
}

async function offerAdapter(client: OwnerClient, name: string): Promise<void> {
  const agent = (await client.driven.listAgents({})).agents.find((known) => known.name === name);
  if (agent?.availability !== Availability.INSTALLABLE) return;
  if (await confirm(`${agent.nextStep} Install it?`)) await install(client, name);
}

export async function run(context: Context, given: (string | undefined)[], options: RunOptions): Promise<void> {
  const { worktree, model, mode, command } = options;
  const [agent, prompt, extra] = command === undefined ? given : ["", ...given];
  if (agent === undefined || prompt === undefined || extra !== undefined || command?.trim() === "") {
    throw new Error('Give an agent or --command, and one prompt in quotes: compa run claude-code "Fix the test".');
  }
  const client = await ensureBridge(context);
  if (context.interactive && !context.json && agent) await offerAdapter(client, agent);
  const place = { workspace: currentFolder(), worktree, environment: shellEnvironment() };
  const { session } = await client.driven.startSession({
    ...place,
    key: randomUUID(),
    agent,
    command,
    prompt,
    model,
    mode,
  });
  if (context.json) return printJson({ id: session });
  await followSession(context, client, session);
}
