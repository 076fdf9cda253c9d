import * as z from "zod/mini";
import { textOf } from "../actions.ts";
import { editorAdapter } from "../editor-hooks/adapter.ts";
import { denyByExitCode, type Happening, text } from "../editor-hooks/dialect.ts";
import { toolShapes } from "../editor-hooks/tools.ts";
import { readPayload } from "../payload.ts";

const Payload = z.object({
  hook_event_name: text,
  session_id: text,
  cwd: text,
  prompt: text,
  assistant_response: text,
  tool_name: text,
  tool_input: z.optional(z.unknown()),
  tool_response: z.optional(z.unknown()),
});

/** The inputs are undocumented: one that is not of this shape gets the generic card. */
const SHELL = { kind: "shell", command: "command", cwd: "cwd", reason: "explanation" } as const;

const TOOLS = toolShapes({ execute_bash: SHELL, shell: SHELL }, [
  ...["read", "fs_read", "read_file", "read_files", "list_directory"],
  ...["file_search", "grep_search", "glob", "grep", "todo_list"],
]);

function happening(payload: z.infer<typeof Payload>): Happening | undefined {
  const use = { name: payload.tool_name ?? "a tool", input: payload.tool_input };
  // Its command line spells events with a small first letter.
  switch (payload.hook_event_name?.toLowerCase()) {
    case "userpromptsubmit":
      return { kind: "prompt", text: payload.prompt ?? "" };
    case "pretooluse":
      return { kind: "gate", use };
    case "posttooluse":
      return { kind: "tool-end", use, output: textOf(payload.tool_response) };
    case "stop":
      return { kind: "turn-end", outcome: "done", words: payload.assistant_response ?? undefined };
    default:
      return undefined;
  }
}

export const newAdapter = editorAdapter({
  tools: TOOLS,
  read(call) {
    const payload = readPayload(Payload, call.payload);
    if (!payload.session_id) return undefined;
    return { session: payload.session_id, workspace: payload.cwd ?? "", happening: happening(payload) };
  },
  deny: denyByExitCode,
});
