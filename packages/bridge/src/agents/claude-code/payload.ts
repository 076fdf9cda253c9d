import * as z from "zod/mini";

/** A field that a newer release gives another type counts as absent. */
const text = z.catch(z.optional(z.string()), undefined);

const toolCall = z.object({
  tool_name: text,
  tool_input: z.optional(z.unknown()),
  tool_use_id: text,
  tool_response: z.optional(z.unknown()),
});

export const payloadSchema = z.extend(toolCall, {
  hook_event_name: z.string(),
  session_id: z.string(),
  cwd: z.string(),
  prompt_id: text,
  permission_mode: text,
  agent_id: text,
  agent_type: text,
  tool_calls: z.catch(z.optional(z.array(toolCall)), undefined),
  permission_suggestions: z.catch(z.array(z.unknown()), []),
  prompt: text,
  message_id: text,
  index: z.catch(z.int().check(z.gte(0)), 0),
  delta: text,
  last_assistant_message: text,
  error: text,
  error_details: text,
});

export type ToolCall = z.infer<typeof toolCall>;
export type Payload = z.infer<typeof payloadSchema>;

/** Other agents run the hooks in Claude Code's settings too. Each sends one of these, and Claude Code none. */
const FOREIGN_FIELDS = ["timestamp", "cursor_version", "conversation_id", "hookEventName", "sessionId"];

export function isForeign(payload: unknown): boolean {
  return typeof payload === "object" && payload !== null && FOREIGN_FIELDS.some((field) => field in payload);
}
