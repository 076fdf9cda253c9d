import type { Action } from "@compa/proto/request";
import { Progress } from "@compa/proto/session";
import * as z from "zod/mini";
import type { Origin, SessionHandle } from "../../sessions/handle.ts";
import { action, shellAction, textOf, toolAction } from "../actions.ts";
import { changesAction } from "../patch.ts";
import { daemonChanges } from "./changes.ts";
import { type Item, optionalText } from "./protocol.ts";

/** Starts the `clientId` of what we say for an answer, which the timeline has already. */
export const OUR_MESSAGE = "compa-";

export const APPROVALS_OFF =
  "Codex was started with approvals turned off, so only what the guard, a rule or Pause holds comes here.";

const UNSHOWN = new Set(["reasoning", "hookPrompt", "functionCallOutput", "subAgentActivity"]);

const fieldsSchema = z.object({
  clientId: optionalText,
  content: z.catch(z.array(z.object({ type: z.string(), text: optionalText })), []),
  command: optionalText,
  cwd: optionalText,
  path: optionalText,
  tool: optionalText,
  server: optionalText,
  aggregatedOutput: optionalText,
  error: z.catch(z.object({ message: z.string() }), { message: "" }),
});

const stepsSchema = z.object({ plan: z.array(z.object({ step: z.string(), status: z.string() })) });

/** Takes off the shell that Codex wraps a command in, but only where no character of the quoting is special. */
export function bareCommand(command: string): string {
  const wrapped = /^(?:\/usr)?\/bin\/(?:ba|z)?sh -l?c (?:'([^']*)'|"([^"\\$`]*)"|([\w./-]+))$/.exec(command);
  return wrapped?.[1] ?? wrapped?.[2] ?? wrapped?.[3] ?? command;
}

/** A turn's first prompt has the same id on both routes, so that it shows once when the daemon resumes the session. */
export function firstPromptId(turnId: string): string {
  return `prompt:${turnId}`;
}

function progressOf(status: string): Progress {
  if (status === "pending") return Progress.PENDING;
  if (status === "completed") return Progress.DONE;
  return status === "inProgress" || status === "in_progress" ? Progress.RUNNING : Progress.FAILED;
}

/** Each turn has one to-do list, which changes in place. */
export function reportSteps(session: SessionHandle, turnId: string, update: unknown, origin: Origin): void {
  const steps = stepsSchema.safeParse(update).data?.plan ?? [];
  const todos = steps.map(({ step, status }) => ({ text: step, progress: progressOf(status) }));
  if (todos.length > 0) session.todos(`todos:${turnId}`, todos, origin);
}

function callOf(item: Item): { action: Action; output: string } {
  const { command, cwd, path, tool, server, aggregatedOutput, error } = fieldsSchema.parse(item);
  const { type, id: _id, text: _text, status, startedAtMs: _from, completedAtMs: _to, ...input } = item;
  const output = status === "declined" ? "Denied." : error.message || aggregatedOutput || textOf(item.result ?? "");
  const edit = type === "fileChange" && changesAction(daemonChanges(item.changes));
  if (edit) return { action: edit, output };
  if (type === "commandExecution") return { action: shellAction(bareCommand(command), cwd), output };
  if (type === "imageView") return { action: action({ case: "read", value: { path } }), output };
  return { action: toolAction(tool || type, item.arguments ?? input, server), output };
}

/** Puts one item of the daemon's, under way or ended, in the timeline. */
export function reportItem(session: SessionHandle, id: string, item: Item, ended: boolean, origin: Origin): void {
  if (UNSHOWN.has(item.type)) return;
  if (item.type === "userMessage") {
    const { clientId, content } = fieldsSchema.parse(item);
    const words = content.map(({ type, text }) => text || `[${type}]`).join("\n");
    if (!clientId.startsWith(OUR_MESSAGE) && !origin.subagent) session.prompt(id, words, origin);
  } else if (item.type === "agentMessage" || item.type === "plan") {
    if (item.text) session.reply(id, item.text, origin);
  } else if (item.type === "contextCompaction") {
    session.notice(id, "The conversation was compacted.", origin);
  } else {
    const progress = progressOf(item.status || (ended ? "completed" : "inProgress"));
    session.tool(id, { ...origin, ...callOf(item), progress });
  }
}
