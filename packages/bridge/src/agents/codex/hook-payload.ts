import type { Action } from "@compa/proto/request";
import * as z from "zod/mini";
import { shellAction, toolAction } from "../actions.ts";
import { readJsonLines } from "../json-lines.ts";
import { applyPatchAction } from "../patch.ts";
import { optionalText } from "./protocol.ts";

export const payloadSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  cwd: z.string(),
  turn_id: optionalText,
  transcript_path: optionalText,
  permission_mode: optionalText,
  agent_id: optionalText,
  agent_type: optionalText,
  prompt: optionalText,
  last_assistant_message: optionalText,
  tool_name: optionalText,
  tool_use_id: optionalText,
  tool_input: z.optional(z.unknown()),
  tool_response: z.optional(z.unknown()),
});

export type Payload = z.infer<typeof payloadSchema>;

const commandSchema = z.object({ command: z.string(), description: optionalText });
const replySchema = z.object({ payload: z.object({ role: z.literal("assistant"), id: z.string() }) });

export function describeCall({ tool_name: name, tool_input: input, cwd }: Payload): { action: Action; reason: string } {
  const { command, description: reason = "" } = commandSchema.safeParse(input).data ?? {};
  if (command && name === "Bash") return { action: shellAction(command, cwd), reason };
  const edit = command && name === "apply_patch" && applyPatchAction(command, cwd);
  return { action: edit || toolAction(name, input), reason };
}

/** A permission request has no call id, and its input differs from its call's in a description and a last line break. */
export function callName({ agent_id: subagent, tool_name: name, tool_input: input }: Payload): string {
  const isCommand = name === "Bash" || name === "apply_patch";
  return JSON.stringify([subagent, name, (isCommand && commandSchema.safeParse(input).data?.command.trim()) || input]);
}

/** The id that the daemon would give the turn's last reply if it resumed this session. The log is undocumented. */
export function lastReplyId({ transcript_path: path }: Payload): string | undefined {
  const { values } = readJsonLines(path);
  return replySchema.safeParse(values.findLast((line) => replySchema.safeParse(line).success)).data?.payload.id;
}

export function subagentOf({ agent_id: id, agent_type: kind }: Payload): string | undefined {
  return id && (kind || "subagent");
}
