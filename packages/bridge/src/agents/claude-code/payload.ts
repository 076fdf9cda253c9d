import * as z from "zod/mini";
import { unreadablePayload } from "../payload.ts";

const toolCall = z.object({
  tool_name: z.optional(z.string()),
  tool_input: z.optional(z.unknown()),
  tool_use_id: z.optional(z.string()),
});

const payload = z.extend(toolCall, {
  hook_event_name: z.string(),
  session_id: z.string(),
  cwd: z.string(),
  agent_id: z.optional(z.string()),
  agent_type: z.optional(z.string()),
  tool_calls: z.optional(z.array(toolCall)),
  permission_suggestions: z.catch(z.array(z.unknown()), []),
});

export type ToolCall = z.infer<typeof toolCall>;
export type Payload = z.infer<typeof payload>;

export function readPayload(value: unknown): Payload {
  const read = payload.safeParse(value);
  if (read.success) return read.data;
  throw unreadablePayload(`has no usable "${read.error.issues[0]?.path[0]?.toString() ?? "hook_event_name"}"`);
}
