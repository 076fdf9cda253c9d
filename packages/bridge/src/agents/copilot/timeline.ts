import { resolve } from "node:path";
import type { Action } from "@compa/proto/request";
import { Progress } from "@compa/proto/session";
import * as z from "zod/mini";
import { action, orUndrawn, shellAction, toolAction } from "../actions.ts";
import { describeReplacement, describeWrite } from "../file-edit.ts";
import { applyPatchAction } from "../patch.ts";
import { type Reader, reader, withData } from "../plugins/adapter.ts";
import { diffAction } from "./cards.ts";

const text = z.optional(z.string());
const toolInput = z.object({ command: text, path: text, url: text, description: text, prompt: text });

const PROGRESS: Partial<Record<string, Progress>> = {
  in_progress: Progress.RUNNING,
  done: Progress.DONE,
  blocked: Progress.FAILED,
};

/** These show as a request. */
const SHOWN_OTHERWISE = ["ask_user", "exit_plan_mode"];

/** `diff` is what an edit reports when it has been made. */
export function callAction(name: string, input: unknown, workspace: string, diff = ""): Action {
  const { command, path, url } = toolInput.safeParse(input).data ?? {};
  if ((name === "bash" || name === "powershell") && command !== undefined)
    return shellAction(command, workspace, [], name === "powershell");
  if (name === "web_fetch" && url) return action({ case: "fetch", value: { url } });
  if (name === "view" && path) return action({ case: "read", value: { path: resolve(workspace, path) } });
  const isEdit = (name === "edit" || name === "create") && path;
  return (isEdit && diffAction(resolve(workspace, path), diff.includes("\n@@") ? diff : "")) || toolAction(name, input);
}

const creation = z.object({ file_text: z.string() });
const replacement = z.object({ old_str: z.string(), new_str: z._default(z.string(), "") });
const patchInput = z.union([z.string(), z.object({ input: z.string() })]);

/** For the gate: the call has not run, so its input is all that tells what it would change. */
export function proposedAction(name: string, input: unknown, workspace: string): Action | undefined {
  if (SHOWN_OTHERWISE.includes(name)) return undefined;
  const { path: file } = toolInput.safeParse(input).data ?? {};
  if (file && (name === "edit" || name === "create")) {
    const path = resolve(workspace, file);
    return orUndrawn([path], input, () => {
      if (name === "create") return describeWrite(path, creation.parse(input).file_text);
      const { old_str: from, new_str: to } = replacement.parse(input);
      return describeReplacement(path, from, to, false);
    });
  }
  const patch = name === "apply_patch" ? patchInput.safeParse(input).data : undefined;
  const patched = patch && applyPatchAction(typeof patch === "string" ? patch : patch.input, workspace);
  return patched || callAction(name, input, workspace);
}

const toolEvent = reader(
  z.object({
    call: z.object({ name: z.string(), input: z.optional(z.unknown()) }),
    data: z.object({
      toolCallId: z.string(),
      partialOutput: text,
      success: z.optional(z.boolean()),
      result: z.optional(z.object({ content: text, detailedContent: text })),
      error: z.optional(z.object({ message: text })),
      shellExecution: z.optional(z.object({ exitCode: z.optional(z.number()) })),
    }),
  }),
  (session, { call: { name, input }, data }, origin) => {
    if (SHOWN_OTHERWISE.includes(name)) return;
    const ended = data.success && !data.shellExecution?.exitCode ? Progress.DONE : Progress.FAILED;
    const progress = data.success === undefined ? Progress.RUNNING : ended;
    const output = data.error?.message ?? data.result?.content ?? data.partialOutput;
    if (name === "task") {
      const { description, prompt } = toolInput.safeParse(input).data ?? {};
      session.subagent(data.toolCallId, { title: description, progress, text: output ?? prompt }, origin);
      return;
    }
    const action = callAction(name, input, session.workspace, data.result?.detailedContent);
    session.tool(data.toolCallId, { ...origin, action, progress, output });
  },
);

export const READERS: Record<string, Reader> = {
  // One with a source is from Copilot itself: a skill, a reminder, a subagent's task.
  "user.message": reader(
    withData({ messageId: text, content: z.string(), source: z.optional(z.literal("user")) }),
    (session, { data }, origin) => {
      if (origin.subagent || !data.content) return;
      session.prompt(data.messageId ?? `prompt:${origin.at}`, data.content, origin);
    },
  ),
  "assistant.turn_start": (session, _event, origin) => origin.subagent || session.turnStarted(origin.at),
  "assistant.message_delta": reader(
    withData({ messageId: z.string(), deltaContent: z.string() }),
    (session, { data }, origin) => session.appendReply(data.messageId, data.deltaContent, origin),
  ),
  "assistant.message": reader(
    withData({ messageId: z.string(), content: z.string() }),
    (session, { data }, origin) => data.content && session.reply(data.messageId, data.content, origin),
  ),
  "tool.execution_start": toolEvent,
  "tool.execution_partial_result": toolEvent,
  "tool.execution_complete": toolEvent,
  "session.todos_changed": reader(
    withData({ rows: z.array(z.object({ title: z.string(), status: text })) }),
    (session, { data: { rows } }, origin) => {
      const todos = rows.map(({ title, status = "" }) => ({
        text: title,
        progress: PROGRESS[status] ?? Progress.PENDING,
      }));
      if (todos.length > 0) session.todos(`todos:${origin.at}`, todos, origin);
    },
  ),
  "session.title_changed": reader(
    withData({ title: z.string() }),
    (session, { data }, origin) => origin.subagent || session.describe({ title: data.title }),
  ),
  "session.mode_changed": reader(
    withData({ newMode: z.string() }),
    (session, { data }, origin) => origin.subagent || session.describe({ mode: data.newMode }),
  ),
  "session.error": reader(
    withData({ message: z.string() }),
    (session, { data }, { at, subagent }) =>
      subagent || session.turnEnded({ outcome: "failed", words: data.message, at }),
  ),
  "session.idle": reader(
    withData({ aborted: z.optional(z.boolean()) }),
    (session, { data }, { at, subagent }) =>
      subagent || session.turnEnded({ outcome: data.aborted ? "interrupted" : "done", at }),
  ),
};
