import * as z from "zod/mini";
import { textOf } from "../actions.ts";
import { editorAdapter } from "../editor-hooks/adapter.ts";
import { type Happening, jsonReply, text } from "../editor-hooks/dialect.ts";
import { toolShapes } from "../editor-hooks/tools.ts";
import { readPayload } from "../payload.ts";

const Payload = z.object({
  hook_event_name: text,
  cursor_version: text,
  conversation_id: text,
  workspace_roots: z.nullish(z.array(z.string())),
  cwd: text,
  prompt: text,
  text,
  status: text,
  tool_name: text,
  tool_use_id: text,
  tool_input: z.optional(z.unknown()),
  tool_output: z.optional(z.unknown()),
  error_message: text,
});

const TOOLS = toolShapes(
  {
    Shell: {
      kind: "shell",
      command: "command",
      cwd: "working_directory",
      reason: "description",
      harmless: ["timeout"],
    },
    Write: { kind: "write", path: "file_path", content: "content" },
    Read: { kind: "read", path: "file_path" },
  },
  ["Grep", "Glob", "List", "ReadLints", "SemanticSearch", "TodoWrite", "AskQuestion", "Task"],
);

/** `beforeShellExecution` and `beforeMCPExecution` repeat a `preToolUse`, so they count as unknown. */
function happening(payload: z.infer<typeof Payload>): Happening | undefined {
  const use = {
    id: payload.tool_use_id || undefined,
    name: payload.tool_name ?? "a tool",
    input: payload.tool_input,
    cwd: payload.cwd ?? undefined,
  };
  switch (payload.hook_event_name) {
    case "beforeSubmitPrompt":
      return { kind: "prompt", text: payload.prompt ?? "" };
    case "afterAgentResponse":
      return { kind: "reply", text: payload.text ?? "" };
    case "preToolUse":
      return { kind: "gate", use };
    case "postToolUse":
      return { kind: "tool-end", use, output: textOf(payload.tool_output) };
    case "postToolUseFailure":
      return { kind: "tool-end", use, output: payload.error_message ?? "", failed: true };
    case "stop":
      if (payload.status === "aborted") return { kind: "turn-end", outcome: "interrupted" };
      return { kind: "turn-end", outcome: payload.status === "error" ? "failed" : "done" };
    case "sessionEnd":
      return { kind: "session-end" };
    default:
      return undefined;
  }
}

export const newAdapter = editorAdapter({
  tools: TOOLS,
  read(call) {
    const payload = readPayload(Payload, call.payload);
    if (!payload.cursor_version || !payload.conversation_id) return undefined;
    const workspace = payload.workspace_roots?.[0] ?? payload.cwd ?? "";
    return { session: payload.conversation_id, workspace, happening: happening(payload) };
  },
  // Some releases give the model the message that is meant for the user.
  deny: (message) => jsonReply({ permission: "deny", user_message: message, agent_message: message }),
  followUp: (message) => jsonReply({ followup_message: message }),
});
