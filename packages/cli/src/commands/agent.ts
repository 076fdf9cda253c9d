import { randomUUID } from "node:crypto";
import { isBusy } from "@compa/client";
import { MAX_COMMAND_BYTES } from "@compa/local/limits";
import { AgentProcess } from "@compa/proto/session";
import { Chat } from "../chat/chat.ts";
import type { Context } from "../context.ts";
import { currentFolder } from "../current-folder.ts";
import { ensureBridge } from "../owner.ts";
import { findSession, readSessions } from "../session-lookup.ts";
import { shellEnvironment } from "../shell-environment.ts";
import { followSession } from "../terminal/follow-session.ts";
import { styled } from "../terminal/style.ts";
import { oneLine } from "../terminal/text.ts";
import { checkModel, type ModelOptions, modelVariables } from "./agent-model.ts";

const AGENT = "codra";

interface AgentOptions extends ModelOptions {
  continue?: boolean;
  session?: string;
}

async function pipedPrompt(): Promise<string> {
  let text = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    text += chunk;
    if (text.length > MAX_COMMAND_BYTES) throw new Error("The prompt is too long. Put it in a file, and name that.");
  }
  return text.replace(/^\ufeff/, "");
}

async function earlierSession(context: Context, options: AgentOptions): Promise<string | undefined> {
  if (options.session === undefined && !options.continue) return undefined;
  const client = await ensureBridge(context);
  const all = options.session === undefined ? await readSessions(client) : [await findSession(client, options.session)];
  const found = all.find(
    ({ agent, driven, workspace }) => agent === AGENT && driven && (options.session || workspace === currentFolder()),
  );
  if (!found) throw new Error('Codra has no such session to go on with. Start one with "compa agent".');
  return found.id;
}

export async function agent(context: Context, given: string | undefined, options: AgentOptions): Promise<void> {
  // Not put in this process's own, which a bridge that it starts would keep for every later session.
  const chosen = modelVariables(options);
  const environment = { ...shellEnvironment(), ...chosen };
  let id = await earlierSession(context, options);
  // A session that goes on keeps its model, unless another is named.
  let switches = id !== undefined && Object.keys(chosen).length > 0;
  const model = id === undefined || switches ? await checkModel(context, options) : undefined;
  const prompt = given ?? (process.stdin.isTTY ? "" : await pipedPrompt());
  if (!context.interactive && !prompt.trim()) {
    throw new Error('Give a prompt in quotes or on stdin: compa agent "Fix the failing test".');
  }
  const client = await ensureBridge(context);

  async function say(text: string): Promise<string> {
    const { driven, sessions } = await ensureBridge(context);
    const key = randomUUID();
    if (id === undefined) {
      const start = { key, agent: AGENT, workspace: currentFolder(), environment, prompt: text };
      id = (await driven.startSession(start)).session;
      return id;
    }
    const session = await findSession(client, id);
    const hasEnded = session.driven?.process === AgentProcess.ENDED;
    if (switches && !hasEnded) {
      if (isBusy(session)) throw new Error("The model cannot change during a turn. Interrupt it first.");
      await driven.stopSession({ session: id });
    }
    if (switches || hasEnded) await driven.resumeSession({ session: id, environment });
    switches = false;
    await sessions.sendFollowUp({ session: id, text, key });
    return id;
  }

  if (!context.interactive) {
    const earlier = id === undefined ? [] : (await client.sessions.listItems({ session: id })).items;
    return followSession(context, client, await say(prompt), earlier);
  }
  console.log(
    `${styled("bold", "Codra")} ${styled("dim", oneLine([model, currentFolder()].filter(Boolean).join(" · ")))}`,
  );
  if (prompt.trim()) await say(prompt);
  const chat = new Chat({ client, say });
  if (id !== undefined) chat.follow(id);
  const last = await chat.left;
  const goesOn = last && isBusy(last) ? "It goes on, and can be answered on the phone. " : "";
  if (id !== undefined) console.log(`\n${goesOn}To come back: compa agent --session ${id}`);
}
