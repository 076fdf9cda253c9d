import type { OwnerClient } from "@compa/client/node";
import { Availability } from "@compa/proto/driven";
import { AgentProcess, type Session, SessionState } from "@compa/proto/session";
import type { Context } from "../context.ts";
import { ensureBridge, reachBridge } from "../owner.ts";
import { awaitSession, findSession } from "../session-lookup.ts";
import { shellEnvironment } from "../shell-environment.ts";
import { oneLine, printJson } from "../terminal/text.ts";

export async function listAgents(context: Context): Promise<void> {
  const { agents } = await (await ensureBridge(context)).driven.listAgents({});
  const rows = agents.map(({ name, label, availability, nextStep }) => {
    return { name, label, state: Availability[availability]?.toLowerCase() ?? "unknown", nextStep: nextStep || null };
  });
  if (context.json) return printJson(rows);
  for (const { name, state, nextStep } of rows) {
    const how = state === "installable" ? ` Run "compa agents install ${name}".` : "";
    console.log(`${name.padEnd(13)}${state.padEnd(13)}${nextStep ?? ""}${how}`.trimEnd());
  }
}

export async function install({ driven }: OwnerClient, agent: string): Promise<void> {
  let [last, lines] = ["", 0];
  for await (const { progress } of driven.installAgent({ agent, environment: shellEnvironment() })) {
    last = oneLine(progress);
    if (process.stderr.isTTY) process.stderr.write(`\x1b[2K${last.slice(0, process.stderr.columns - 1)}\r`);
    else if (lines === 0) console.error(last);
    lines++;
  }
  if (process.stderr.isTTY || lines > 1) console.error(last);
}

export async function installAgent(context: Context, agent: string): Promise<void> {
  await install(await ensureBridge(context), agent);
}

export async function stopSession(context: Context, id: string, { force = false }: { force?: boolean }): Promise<void> {
  const client = await reachBridge(context);
  const session = await findSession(client, id);
  await client.driven.stopSession({ session: session.id, force });
  const { cannotSend } = await findSession(client, session.id);
  console.log(oneLine(`Stopped ${session.agentLabel}. ${cannotSend || '"compa send" resumes the session.'}`));
}

export async function handOver(context: Context, id: string): Promise<void> {
  const client = await reachBridge(context);
  const { command } = await client.driven.handOverSession({ session: (await findSession(client, id)).id });
  console.log(command);
}

/** Starts a session's agent in this shell's environment, and waits until it is ready. */
export async function resume(client: OwnerClient, session: string): Promise<Session> {
  await client.driven.resumeSession({ session, environment: shellEnvironment() });
  const started = await awaitSession(client, session, ({ driven }) => driven?.process !== AgentProcess.STARTING);
  if (started.driven?.process === AgentProcess.RUNNING) return started;
  throw new Error(oneLine((started.state === SessionState.FAILED && started.announcement?.text) || started.activity));
}

export async function continueHere(context: Context, id: string): Promise<void> {
  const client = await reachBridge(context);
  const started = await resume(client, (await findSession(client, id)).id);
  const mode = started.mode && `, in the mode ${started.mode}`;
  console.log(oneLine(`${started.agentLabel} is ready${mode}. Prompt it from the app, or with "compa send".`));
}
