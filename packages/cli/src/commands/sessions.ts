import { describeSessionState, sessionTitle } from "@compa/client";
import type { OwnerClient } from "@compa/client/node";
import { AgentProcess, type Driven, type Item, type Session, SessionState } from "@compa/proto/session";
import type { Context } from "../context.ts";
import { reachBridge } from "../owner.ts";
import { findSession, readSessions } from "../session-lookup.ts";
import { ago, oneLine, printJson } from "../terminal/text.ts";
import { itemDetail, itemHeading, itemText } from "../terminal/timeline-text.ts";

function drivenJson({ process, modeId, modelId, branch, usage }: Driven): object {
  const { $typeName, ...counts } = usage ?? {};
  return {
    process: AgentProcess[process]?.toLowerCase() ?? null,
    ...{ mode: modeId || null, model: modelId || null, branch: branch || null, usage: usage ? counts : null },
  };
}

function drivenLine({ mode }: Session, { model, branch, usage }: Driven): string {
  const tokens = usage && usage.inputTokens + usage.outputTokens;
  const cost = usage?.cost && `${usage.cost.toFixed(2)} ${usage.currency}`;
  const facts = [mode && `mode ${mode}`, model, branch, tokens && `${tokens.toLocaleString("en")} tokens`, cost];
  return `  ${["Run by the bridge", ...facts].filter(Boolean).join(", ")}`;
}

function sessionJson(session: Session): object {
  const { id, agent, workspace, title, activity, updatedAt, stopping } = session;
  return {
    ...{ id, agent, workspace, state: SessionState[session.state]?.toLowerCase() ?? null },
    ...{ title, activity, updatedAt, stopping },
    cannotSend: session.cannotSend || null,
    cannotInterrupt: session.cannotInterrupt || null,
    watchOnly: session.watchOnly || null,
    mode: session.mode || null,
    driven: session.driven ? drivenJson(session.driven) : null,
  };
}

function sessionLines(session: Session): string[] {
  const { id, agentLabel, activity, updatedAt, watchOnly } = session;
  return [
    `${id}  ${describeSessionState(session)}  ${agentLabel}, ${ago(updatedAt)}`,
    `  ${sessionTitle(session)}`,
    ...(activity && activity !== session.title ? [`  Last: ${activity}`] : []),
    ...(session.driven ? [drivenLine(session, session.driven)] : []),
    ...(watchOnly ? [`  Watch only: ${watchOnly}`] : []),
  ].map(oneLine);
}

function workspaceText(workspace: string, sessions: Session[]): string {
  return [oneLine(workspace), ...sessions.flatMap(sessionLines)].join("\n  ");
}

export async function listSessions(context: Context): Promise<void> {
  const sessions = await readSessions(await reachBridge(context));
  if (context.json) return printJson(sessions.map(sessionJson));
  const groups = [...new Set(sessions.map(({ workspace }) => workspace))].map((folder) =>
    workspaceText(
      folder,
      sessions.filter(({ workspace }) => workspace === folder),
    ),
  );
  console.log(groups.join("\n\n") || 'No sessions yet. Run "compa connect", then start an agent as usual.');
}

async function uncut({ sessions }: OwnerClient, session: string, item: Item): Promise<Item> {
  let text = "";
  let from = 0;
  do {
    const page = await sessions.readItem({ session, item: item.id, from });
    text += page.text;
    from = page.next;
  } while (from > 0);
  return { ...item, text, fullLength: 0 };
}

/** Oldest first, a page at a time. */
async function* readTimeline(client: OwnerClient, session: string, full: boolean): AsyncGenerator<Item> {
  let after = { at: -Number.MAX_VALUE, order: 0 };
  for (let more = true; more; ) {
    const { items, later } = await client.sessions.listItems({ session, after });
    for (const item of items) {
      after = { at: item.at, order: item.order };
      yield full && item.fullLength > 0 ? await uncut(client, session, item) : item;
    }
    more = later;
  }
}

function itemJson(item: Item, session: Session): object {
  const { id, at, kind, text } = item;
  return {
    ...{ id, at, kind: kind.case ?? null, subagent: item.subagent || null },
    ...{ heading: itemHeading(item, session), detail: itemDetail(item), text, cut: item.fullLength > 0 },
  };
}

export async function showSession(context: Context, id: string, { full = false }: { full?: boolean }): Promise<void> {
  const client = await reachBridge(context);
  const session = await findSession(client, id);
  const timeline = readTimeline(client, session.id, full);
  if (context.json) {
    const items = [];
    for await (const item of timeline) items.push(itemJson(item, session));
    return printJson({ ...sessionJson(session), items });
  }
  console.log(workspaceText(session.workspace, [session]));
  const reader = new AbortController();
  process.stdout.once("error", () => reader.abort());
  for await (const item of timeline) {
    // A reader such as `head` has left.
    if (reader.signal.aborted) break;
    console.log(`\n${itemText(item, session)}`);
  }
}
