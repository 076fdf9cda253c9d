import { resolve } from "node:path";
import type { Action } from "@compa/proto/request";
import { Progress } from "@compa/proto/session";
import * as z from "zod/mini";
import type { Origin, SessionHandle } from "../../sessions/handle.ts";
import { action, textOf } from "../actions.ts";
import { describeSnippet } from "../file-edit.ts";
import { describeCall } from "./actions.ts";
import type { ToolCall } from "./payload.ts";

const text = z.string();
const optionalText = z.optional(text);
const fileChange = z.object({
  file_path: text,
  old_string: optionalText,
  new_string: optionalText,
  content: optionalText,
});
const hunk = z.object({ oldStart: z.uint32(), newStart: z.uint32(), lines: z.array(text) });
const patched = z.object({ filePath: text, type: optionalText, structuredPatch: z.array(hunk) });
const shellResult = z.object({ stdout: text, stderr: optionalText });
const readResult = z.object({ file: z.object({ content: text }) });
const todoList = z.object({ todos: z.array(z.object({ content: text, status: text })) });
const createdTask = z.object({ task: z.object({ id: text, subject: text }) });
const taskChange = z.object({ taskId: text, subject: optionalText, status: optionalText });
const subagentTask = z.object({ description: optionalText });

const FILE_TOOLS = new Set(["Edit", "Write"]);
/** Shown as a to-do list, a subagent or a request, so not as a tool call too. */
const SHOWN_OTHERWISE = new Set([
  "TodoWrite",
  "TaskCreate",
  "TaskUpdate",
  "Agent",
  "Task",
  "AskUserQuestion",
  "ExitPlanMode",
]);
const TODO_PROGRESS = new Map([
  ["in_progress", Progress.RUNNING],
  ["completed", Progress.DONE],
]);
const progressOf = (status: string): Progress => TODO_PROGRESS.get(status) ?? Progress.PENDING;

/** No file is read and nothing is compared, since the agent waits for this hook. */
export function quickAction({ tool_name: name = "tool", tool_input: input }: ToolCall, cwd: string): Action {
  const change = FILE_TOOLS.has(name) ? fileChange.safeParse(input).data : undefined;
  if (!change) return describeCall(name, input, cwd).action;
  const to = change.new_string ?? change.content ?? "";
  return action({ case: "edit", value: describeSnippet(resolve(cwd, change.file_path), change.old_string ?? "", to) });
}

function resultOf(call: ToolCall, cwd: string): { action: Action; output: string } {
  const planned = quickAction(call, cwd);
  const response = call.tool_response;
  if (planned.kind.case === "edit") {
    const { type, structuredPatch: hunks = [] } = patched.safeParse(response).data ?? {};
    const { path, hunks: snippet } = planned.kind.value;
    const value = { path, hunks: hunks.length > 0 ? hunks : snippet, createsFile: type === "create" };
    return { action: action({ case: "edit", value }), output: "" };
  }
  const shell = planned.kind.case === "shell" ? shellResult.safeParse(response).data : undefined;
  if (shell) return { action: planned, output: [shell.stdout, shell.stderr].filter(Boolean).join("\n") };
  const read = planned.kind.case === "read" ? readResult.safeParse(response).data : undefined;
  return { action: planned, output: read?.file.content ?? textOf(response) };
}

/** Reports a session's tool calls, to-do lists and subagents to its timeline. */
export class ToolReports {
  readonly #session: SessionHandle;
  readonly #tasks = new Map<string, { text: string; progress: Progress }>();
  /** What the subagents that are about to start were asked to do. With more than one, we cannot tell whose is whose. */
  #briefs: string[] = [];
  #unmatched = 0;

  constructor(session: SessionHandle) {
    this.#session = session;
  }

  started(call: ToolCall, cwd: string, origin: Origin): void {
    const { tool_name: name = "", tool_use_id: id } = call;
    if (name === "Agent" || name === "Task") {
      this.#briefs = this.#unmatched++ > 0 ? [] : [subagentTask.safeParse(call.tool_input).data?.description ?? ""];
    }
    if (SHOWN_OTHERWISE.has(name) && !origin.subagent) this.#session.turnStarted(origin.at);
    else if (id) this.#session.tool(id, { ...origin, progress: Progress.RUNNING, action: quickAction(call, cwd) });
  }

  /** `turn` names the to-do list, so that each turn has one that changes in place. */
  succeeded(call: ToolCall, cwd: string, origin: Origin, turn: string): void {
    const { tool_name: name = "", tool_use_id: id } = call;
    if (!SHOWN_OTHERWISE.has(name) || origin.subagent) {
      if (id) this.#session.tool(id, { ...origin, progress: Progress.DONE, ...resultOf(call, cwd) });
    } else if (this.#noteTodos(call)) this.#session.todos(`todos:${turn}`, [...this.#tasks.values()], origin);
  }

  failed(call: ToolCall, cwd: string, origin: Origin, output: string): void {
    const { tool_name: name = "", tool_use_id: id } = call;
    if (!id || (SHOWN_OTHERWISE.has(name) && !origin.subagent)) return;
    this.#session.tool(id, { ...origin, progress: Progress.FAILED, action: quickAction(call, cwd), output });
  }

  subagentStarted(id: string, kind: string, at: number): void {
    this.#unmatched = Math.max(this.#unmatched - 1, 0);
    const title = [kind, this.#briefs.shift()].filter(Boolean).join(": ");
    this.#session.subagent(`subagent:${id}`, { title, progress: Progress.RUNNING }, { at });
  }

  subagentEnded(id: string, words: string | undefined, at: number): void {
    this.#session.subagent(`subagent:${id}`, { progress: Progress.DONE, text: words }, { at });
  }

  /** Returns whether the call changed the list. */
  #noteTodos({ tool_name: name, tool_input: input, tool_response: response }: ToolCall): boolean {
    const list = name === "TodoWrite" ? todoList.safeParse(input).data : undefined;
    const created = name === "TaskCreate" ? createdTask.safeParse(response).data?.task : undefined;
    const change = name === "TaskUpdate" ? taskChange.safeParse(input).data : undefined;
    if (list) this.#tasks.clear();
    for (const [index, todo] of list?.todos.entries() ?? []) {
      this.#tasks.set(String(index), { text: todo.content, progress: progressOf(todo.status) });
    }
    if (created) this.#tasks.set(created.id, { text: created.subject, progress: Progress.PENDING });
    if (change) {
      const before = this.#tasks.get(change.taskId) ?? { text: `Task ${change.taskId}`, progress: Progress.PENDING };
      const progress = change.status ? progressOf(change.status) : before.progress;
      this.#tasks.set(change.taskId, { text: change.subject ?? before.text, progress });
      if (change.status === "deleted") this.#tasks.delete(change.taskId);
    }
    return !!(list ?? created ?? change);
  }
}
