import * as z from "zod/mini";
import { textOf } from "../actions.ts";
import { editorAdapter } from "../editor-hooks/adapter.ts";
import { denyByExitCode, type Happening, type ToolUse, text } from "../editor-hooks/dialect.ts";
import { toolShapes } from "../editor-hooks/tools.ts";
import { readPayload } from "../payload.ts";

const Payload = z.object({
  agent_action_name: text,
  trajectory_id: text,
  tool_info: z._default(
    z.object({
      user_prompt: text,
      response: text,
      command_line: text,
      cwd: text,
      file_path: text,
      edits: z.optional(z.array(z.looseObject({}))),
      mcp_server_name: text,
      mcp_tool_name: text,
      mcp_tool_arguments: z.optional(z.unknown()),
      mcp_result: z.optional(z.unknown()),
    }),
    {},
  ),
});

type Info = z.infer<typeof Payload>["tool_info"];

const TOOLS = toolShapes({
  run_command: { kind: "shell", command: "command_line", cwd: "cwd" },
  write_code: { kind: "replace", path: "file_path", from: "old_string", to: "new_string" },
  read_code: { kind: "read", path: "file_path" },
});

function toolUse(name: string, info: Info): ToolUse | undefined {
  const { command_line, cwd, file_path, edits } = info;
  switch (name) {
    case "run_command":
      return { name, input: { command_line, cwd } };
    case "read_code":
      return { name, input: { file_path } };
    case "write_code":
      return { name, input: edits?.length === 1 ? { ...edits[0], file_path } : { file_path, edits } };
    case "mcp_tool_use":
      return {
        name: info.mcp_tool_name ?? "a tool",
        server: info.mcp_server_name || "MCP",
        input: info.mcp_tool_arguments,
      };
    default:
      return undefined;
  }
}

function happening(event: string, info: Info): Happening | undefined {
  if (event === "pre_user_prompt") return { kind: "prompt", text: info.user_prompt ?? "" };
  if (event === "post_cascade_response")
    return { kind: "turn-end", outcome: "done", words: info.response ?? undefined };
  const use = toolUse(event.replace(/^(?:pre|post)_/, ""), info);
  if (!use) return undefined;
  return event.startsWith("pre_")
    ? { kind: "gate", use }
    : { kind: "tool-end", use, output: textOf(info.mcp_result ?? "") };
}

export const newAdapter = editorAdapter({
  tools: TOOLS,
  read({ payload, environment }) {
    const { agent_action_name: event, trajectory_id: session, tool_info: info } = readPayload(Payload, payload);
    if (!event || !session) return undefined;
    return { session, workspace: environment.PWD || info.cwd || "", happening: happening(event, info) };
  },
  deny: denyByExitCode,
});
