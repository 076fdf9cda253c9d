import type { Request } from "@compa/proto/request";
import type { Context } from "../context.ts";
import { readInbox } from "../feed.ts";
import { reachBridge } from "../owner.ts";
import { requestText } from "../terminal/request-text.ts";
import { printJson } from "../terminal/text.ts";

function asJson({ id, agent, session, workspace, action, title, options, demo, subagent }: Request): object {
  return {
    id,
    agent,
    session,
    workspace,
    kind: action?.kind.case ?? null,
    title,
    command: action?.kind.case === "shell" ? action.kind.value.command : null,
    risk: null,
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
