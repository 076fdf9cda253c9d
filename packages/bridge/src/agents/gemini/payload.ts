import { resolve } from "node:path";
import type { Action } from "@compa/proto/request";
import { Progress } from "@compa/proto/session";
import * as z from "zod/mini";
import { action, patchAction, shellAction, textOf, toolAction } from "../actions.ts";
import { describeReplacement, describeWrite } from "../file-edit.ts";

const text = z.catch(z.string(), "");

const detailsSchema = z.looseObject({
  type: z.string(),
  title: text,
  command: text,
  filePath: text,
  fileDiff: text,
  originalContent: z.optional(z.unknown()),
});

export const payloadSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  cwd: z.string(),
  transcript_path: text,
  prompt: text,
  prompt_response: text,
  notification_type: text,
  message: text,
  details: z.catch(z.optional(detailsSchema), undefined),
  tool_name: text,
  tool_input: z.optional(z.unknown()),
  tool_response: z.optional(z.unknown()),
  mcp_context: z.catch(z.optional(z.object({ server_name: z.string(), tool_name: z.string() })), undefined),
});

export type Payload = z.infer<typeof payloadSchema>;
export type Details = z.infer<typeof detailsSchema>;

/** Tools that change nothing outside the conversation, and those whose whole point is the desk's own dialog. */
export const NEVER_HELD = new Set([
  ...["read_file", "read_many_files", "list_directory", "glob", "grep_search", "get_internal_docs"],
  ...["google_web_search", "list_mcp_resources", "read_mcp_resource", "write_todos", "update_topic"],
  ...["ask_user", "enter_plan_mode", "exit_plan_mode", "invoke_agent", "complete_task"],
]);

const shellSchema = z.looseObject({ command: z.string(), description: text, dir_path: text });
const fileSchema = z.object({ file_path: z.string() });
const writeSchema = z.extend(fileSchema, { content: z.string() });
const replaceSchema = z.extend(fileSchema, {
  old_string: z.string(),
  new_string: z.string(),
  instruction: text,
  allow_multiple: z.catch(z.boolean(), false),
});
const questionsSchema = z.object({
  questions: z.array(
    z.object({
      question: z.string(),
      header: text,
      multiSelect: z.catch(z.boolean(), false),
      options: z.catch(z.array(z.object({ label: z.string(), description: text })), []),
    }),
  ),
});
const todosSchema = z.object({ todos: z.array(z.object({ description: z.string(), status: z.string() })) });
const responseSchema = z.object({ llmContent: z.optional(z.unknown()), error: z.optional(z.unknown()) });

export interface Described {
  action: Action;
  reason?: string;
}

function knownCall(name: string, input: unknown, cwd: string): Described | undefined {
  switch (name) {
    case "run_shell_command": {
      const { command, description, dir_path: folder, ...rest } = shellSchema.parse(input);
      const notes = Object.entries(rest).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
      return { action: shellAction(command, resolve(cwd, folder), notes), reason: description };
    }
    case "write_file": {
      const { file_path: path, content } = writeSchema.parse(input);
      return { action: action({ case: "edit", value: describeWrite(resolve(cwd, path), content) }) };
    }
    case "replace": {
      const { file_path: path, old_string: from, new_string: to, ...rest } = replaceSchema.parse(input);
      const value = describeReplacement(resolve(cwd, path), from, to, rest.allow_multiple);
      return { action: action({ case: "edit", value }), reason: rest.instruction };
    }
    case "read_file":
      return { action: action({ case: "read", value: { path: resolve(cwd, fileSchema.parse(input).file_path) } }) };
    case "ask_user": {
      const items = questionsSchema
        .parse(input)
        .questions.map(({ question, options, ...rest }) => ({ ...rest, text: question, choices: options }));
      return { action: action({ case: "question", value: { items } }) };
    }
    default:
      return undefined;
  }
}

/** A tool that we do not know, or whose input has changed shape, shows with its whole input. */
export function describeCall({ tool_name: name, tool_input: input, mcp_context: mcp, cwd }: Payload): Described {
  const generic = (): Described => ({ action: toolAction(mcp?.tool_name ?? name, input, mcp?.server_name) });
  try {
    return (!mcp && knownCall(name, input, cwd)) || generic();
  } catch {
    return generic();
  }
}

/** What the dialog shows. `call` is the tool call that it is taken to be about. */
export function describeDialog(details: Details, cwd: string, call: Described | undefined): Described {
  const { type, title, command, filePath, fileDiff, originalContent } = details;
  if (type === "edit") return { ...call, action: patchAction(filePath, fileDiff, originalContent === null) };
  return call ?? { action: type === "exec" ? shellAction(command, cwd) : toolAction(title || type, details) };
}

export function isAbout({ type, command, filePath }: Details, { action: { kind } }: Described): boolean {
  if (type === "exec") return kind.case === "shell" && kind.value.command.includes(command);
  if (type === "edit") return kind.case === "edit" && kind.value.path === filePath;
  if (type === "mcp") return kind.case === "tool" && kind.value.server !== "";
  return type !== "ask_user" || kind.case === "question";
}

export function resultOf({ tool_name: name, tool_response: response }: Payload): {
  progress: Progress;
  output: string;
} {
  const { llmContent, error } = responseSchema.safeParse(response).data ?? {};
  const output = textOf(llmContent ?? error).replace(/^<untrusted_context>\n|\n<\/untrusted_context>$/g, "");
  const failed =
    error || (name === "run_shell_command" && /\nExit Code: [1-9]\d*(?:\nProcess Group .*)?$/.test(output));
  return { progress: failed ? Progress.FAILED : Progress.DONE, output };
}

const STEP_PROGRESS = new Map([
  ["in_progress", Progress.RUNNING],
  ["completed", Progress.DONE],
  ["cancelled", Progress.FAILED],
]);

export function todosOf({ tool_name: name, tool_input: input }: Payload): { text: string; progress: Progress }[] {
  const todos = (name === "write_todos" && todosSchema.safeParse(input).data?.todos) || [];
  return todos.map((todo) => ({
    text: todo.description,
    progress: STEP_PROGRESS.get(todo.status) ?? Progress.PENDING,
  }));
}
