import { resolve } from "node:path";
import { type Action, Effect } from "@compa/proto/request";
import * as z from "zod/mini";
import { ALLOW, chosenOption, DENY, denialNote } from "../../inbox/options.ts";
import { shellAction, toolAction } from "../actions.ts";
import type { Card } from "../plugins/adapter.ts";
import type { Answer } from "./answer.ts";
import { callAction, changeAction, inputOf, isShell, toolCall } from "./tools.ts";

const list = z.optional(z.array(z.string()));

/** 1.x says `permission` and `patterns`, and 2.x `action` and `resources`. */
const asked = z.object({
  data: z.object({
    permission: z.optional(z.string()),
    action: z.optional(z.string()),
    patterns: list,
    resources: list,
    metadata: z.optional(z.record(z.string(), z.unknown())),
  }),
  call: z.optional(toolCall),
});

const described = z.object({ description: z.string() });

function actionOf({ data, call }: z.infer<typeof asked>, workspace: string): Action {
  const { action, permission = action ?? "permission", resources = [], patterns = resources, metadata } = data;
  const outside = permission === "external_directory";
  const input = call && isShell(call.name) ? inputOf(call) : undefined;
  // The patterns are only pieces of a command, without its redirections.
  const command = typeof metadata?.command === "string" ? metadata.command : input?.command;
  if (command !== undefined && (isShell(permission) || (outside && input))) {
    const notes = outside
      ? patterns.map((pattern) => `Reaches outside the workspace: ${pattern}`)
      : patterns.filter((piece) => !command.includes(piece)).map((piece) => `OpenCode reads a part as: ${piece}`);
    return shellAction(command, resolve(workspace, input?.workdir ?? ""), notes);
  }
  const change = permission === "edit" && changeAction(metadata, workspace);
  if (change) return change;
  if (call?.name === permission && ["read", "webfetch"].includes(permission)) return callAction(call, workspace);
  return toolAction(permission, { patterns, ...metadata, tool: call?.name, input: call?.input });
}

/** It never offers "always", which OpenCode makes wider than the card and stronger than the user's deny rules. */
export function permissionCard(event: unknown, workspace: string): Card<Answer> | undefined {
  const request = asked.safeParse(event).data;
  if (!request) return undefined;
  return {
    action: actionOf(request, workspace),
    options: [ALLOW, DENY],
    reason: described.safeParse(request.call?.input).data?.description,
    answer: (answered) =>
      chosenOption(answered)?.effect === Effect.ALLOW
        ? { kind: "once" }
        : { kind: "reject", note: denialNote(answered) },
  };
}
