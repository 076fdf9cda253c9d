import * as z from "zod/mini";
import { textOf } from "../actions.ts";
import { editorAdapter } from "../editor-hooks/adapter.ts";
import { type Happening, jsonReply, text } from "../editor-hooks/dialect.ts";
import { toolShapes } from "../editor-hooks/tools.ts";
import { readPayload } from "../payload.ts";

const Payload = z.object({
  hook_event_name: text,
  hookEventName: text,
  session_id: text,
  sessionId: text,
  timestamp: z.optional(z.unknown()),
  cwd: text,
  prompt: text,
  tool_name: text,
  tool_use_id: text,
  tool_input: z.optional(z.unknown()),
  tool_response: z.optional(z.unknown()),
});

const TOOLS = toolShapes(
  {
    run_in_terminal: { kind: "shell", command: "command", reason: "explanation", harmless: ["goal", "timeout"] },
    create_file: { kind: "write", path: "filePath", content: "content" },
    replace_string_in_file: {
      kind: "replace",
      path: "filePath",
      from: "oldString",
      to: "newString",
      reason: "explanation",
    },
    read_file: { kind: "read", path: "filePath" },
  },
  [
    ...["list_dir", "file_search", "grep_search", "semantic_search", "get_errors", "get_changed_files"],
    ...["get_terminal_output", "manage_todo_list", "runSubagent", "ask_questions", "vscode_askQuestions"],
  ],
);

function happening(payload: z.infer<typeof Payload>): Happening | undefined {
  const use = { id: payload.tool_use_id || undefined, name: payload.tool_name ?? "a tool", input: payload.tool_input };
  switch (payload.hook_event_name ?? payload.hookEventName) {
    case "UserPromptSubmit":
      return { kind: "prompt", text: payload.prompt ?? "" };
    case "PreToolUse":
      return { kind: "gate", use };
    case "PostToolUse":
      return { kind: "tool-end", use, output: textOf(payload.tool_response) };
    case "Stop":
      return { kind: "turn-end", outcome: "done" };
    default:
      return undefined;
  }
}

/** The reason is shown to the user, and the context to the model. */
function denial(message: string): object {
  const decision = { permissionDecision: "deny", permissionDecisionReason: message, additionalContext: message };
  return { hookSpecificOutput: { hookEventName: "PreToolUse", ...decision } };
}

export const newAdapter = editorAdapter({
  tools: TOOLS,
  read(call) {
    const payload = readPayload(Payload, call.payload);
    const session = payload.session_id ?? payload.sessionId;
    if (!session || payload.timestamp === undefined) return undefined;
    return { session, workspace: payload.cwd ?? "", happening: happening(payload) };
  },
  allow: jsonReply({ hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" } }),
  ask: (permissionDecisionReason) =>
    jsonReply({
      hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "ask", permissionDecisionReason },
    }),
  deny: (message) => jsonReply(denial(message)),
  stopAtGate: (message) => jsonReply({ continue: false, stopReason: message, ...denial(message) }),
  followUp: (reason) => jsonReply({ hookSpecificOutput: { hookEventName: "Stop", decision: "block", reason } }),
});
