import { levelWord, reasonTexts } from "@compa/client";
import type { Request } from "@compa/proto/request";
import type { Context } from "../context.ts";
import { readInbox } from "../feed.ts";
import { reachBridge } from "../owner.ts";
import { requestText } from "../terminal/request-text.ts";
import { printJson } from "../terminal/text.ts";

function asJson(request: Request): object {
  const { id, agent, session, workspace, action, title, risk, options, demo, subagent } = request;
  return {
    id,
    agent,
    session,
    workspace,
    kind: action?.kind.case ?? null,
    title,
    command: action?.kind.case === "shell" ? action.kind.value.command : null,
    risk: risk ? { level: levelWord(risk.level), reasons: reasonTexts(request) } : null,
    undo: request.details?.undo?.text ?? null,
    options: options.map((option) => ({ id: option.id, label: option.label })),
    subagent: subagent || null,
    demo,
  };
}

export function printRequests(pending: readonly Request[]): void {
  console.log(pending.map(requestText).join("\n\n") || "Nothing is waiting.");
  if (pending.some(({ options }) => options.length > 0)) console.log('\nAnswer with "compa answer ID OPTION".');
}

export async function inbox(context: Context): Promise<void> {
  const { pending } = await readInbox(await reachBridge(context));
  if (context.json) printJson(pending.map(asJson));
  else printRequests(pending);
}
