import { Progress } from "@compa/proto/session";
import * as z from "zod/mini";
import type { Origin, SessionHandle } from "../../sessions/handle.ts";
import { type Reader, reader, withData } from "../plugins/adapter.ts";
import { callAction, type ToolCall, toolCall } from "./tools.ts";

const text = z.optional(z.string());
const metadata = z.optional(z.record(z.string(), z.unknown()));

const PROGRESS: Partial<Record<string, Progress>> = {
  running: Progress.RUNNING,
  in_progress: Progress.RUNNING,
  completed: Progress.DONE,
  error: Progress.FAILED,
  cancelled: Progress.FAILED,
};

/** These show as a to-do list or a request. */
const SHOWN_OTHERWISE = ["todowrite", "question", "plan_exit"];

const task = z.object({ description: text, prompt: text });

interface Run extends Origin {
  call: ToolCall;
  progress: Progress;
  output?: string;
  metadata?: Record<string, unknown>;
}

function showRun(session: SessionHandle, id: string, { call, progress, output, metadata, ...origin }: Run): void {
  if (SHOWN_OTHERWISE.includes(call.name)) return;
  if (call.name === "task" || call.name === "subagent") {
    const { description, prompt } = task.safeParse(call.input).data ?? {};
    const result = output?.replace(/^<\/?(?:task|task_result|subagent)(?: [^\n]*)?>$/gm, "").trim();
    session.subagent(id, { title: description, progress, text: result ?? prompt }, origin);
    return;
  }
  const failed = progress === Progress.DONE && typeof metadata?.exit === "number" && metadata.exit !== 0;
  const action = callAction(call, session.workspace, metadata);
  session.tool(id, { ...origin, action, output, progress: failed ? Progress.FAILED : progress });
}

function endTurn(
  session: SessionHandle,
  { at, subagent }: Origin,
  outcome: "done" | "interrupted" | { error: string },
) {
  if (subagent) return;
  // Our interrupt first rejects the open dialogs, which OpenCode may report as a turn that ended well.
  if (session.stopping) session.turnEnded({ outcome: "interrupted", at });
  else if (typeof outcome === "string") session.turnEnded({ outcome, at });
  else session.turnEnded({ outcome: "failed", words: outcome.error, at });
}

const textPart = z.object({ type: z.literal("text"), id: z.string(), text: z.string() });
const toolPart = z.object({
  type: z.literal("tool"),
  callID: z.string(),
  tool: z.string(),
  state: z.object({
    status: z.string(),
    input: z.unknown(),
    output: text,
    error: text,
    metadata,
    time: z.object({ start: z.number() }),
  }),
});

const FIRST_LINE: Record<string, Reader> = {
  "chat.message": reader(
    withData({ id: z.string(), agent: text, parts: z.array(z.object({ text, synthetic: z.optional(z.boolean()) })) }),
    (session, { data: { id, agent, parts } }, origin) => {
      if (origin.subagent) return;
      const words = parts.flatMap((part) => (part.text && !part.synthetic ? [part.text] : []));
      session.describe({ mode: agent });
      if (words.length > 0) session.prompt(id, words.join("\n"), origin);
    },
  ),
  "message.part.updated": reader(
    withData({ part: z.union([textPart, toolPart]) }),
    (session, { data: { part } }, origin) => {
      if (part.type === "text") return void (part.text && session.reply(part.id, part.text, origin));
      const {
        status,
        input,
        error,
        metadata,
        time,
        output = error ?? text.safeParse(metadata?.output).data,
      } = part.state;
      const call = { name: part.tool, input };
      const progress = PROGRESS[status] ?? Progress.PENDING;
      showRun(session, part.callID, { ...origin, at: time.start, call, progress, output, metadata });
    },
  ),
  "message.part.delta": reader(withData({ partID: z.string(), delta: z.string() }), (session, { data }, origin) =>
    session.appendReply(data.partID, data.delta, origin),
  ),
  "todo.updated": reader(
    withData({ todos: z.array(z.object({ content: z.string(), status: z.string() })) }),
    (session, { data: { todos } }, origin) => {
      const items = todos.map(({ content, status }) => ({
        text: content,
        progress: PROGRESS[status] ?? Progress.PENDING,
      }));
      session.todos(`todos:${origin.at}`, items, origin);
    },
  ),
  "session.updated": reader(
    withData({ info: z.object({ title: z.string() }) }),
    (session, { data: { info } }, origin) => {
      if (!origin.subagent && !info.title.startsWith("New session - ")) session.describe({ title: info.title });
    },
  ),
  "session.status": reader(
    withData({ status: z.object({ type: z.string() }) }),
    (session, { data: { status } }, origin) => {
      if (status.type === "idle") endTurn(session, origin, "done");
      else if (!origin.subagent) session.turnStarted(origin.at);
    },
  ),
  "session.error": reader(
    withData({ error: z.object({ name: z.string(), data: z.optional(z.object({ message: text })) }) }),
    (session, { data: { error } }, origin) =>
      endTurn(
        session,
        origin,
        error.name === "MessageAbortedError" ? "interrupted" : { error: error.data?.message ?? error.name },
      ),
  ),
};

const textOf = { assistantMessageID: z.string(), ordinal: z.number() };
const failure = z.object({ message: z.string() });

const toolEvent = (progress: Progress): Reader =>
  reader(
    z.object({
      data: z.object({
        id: z.string(),
        content: z.optional(z.array(z.object({ text }))),
        error: z.optional(failure),
        metadata,
      }),
      call: toolCall,
    }),
    (session, { data: { id, content, error, metadata }, call }, origin) => {
      const output = error?.message ?? content?.flatMap((part) => part.text ?? []).join("\n");
      showRun(session, id, { ...origin, call, progress, output, metadata });
    },
  );

const SECOND_LINE: Record<string, Reader> = {
  "session.inbox.enqueued": reader(
    withData({
      inboxID: z.string(),
      item: z.object({ type: z.literal("user"), payload: z.object({ text: z.string() }) }),
    }),
    (session, { data }, origin) => origin.subagent || session.prompt(data.inboxID, data.item.payload.text, origin),
  ),
  "session.text.delta": reader(withData({ ...textOf, delta: z.string() }), (session, { data }, origin) =>
    session.appendReply(`${data.assistantMessageID}:${data.ordinal}`, data.delta, origin),
  ),
  "session.text.ended": reader(withData({ ...textOf, text: z.string() }), (session, { data }, origin) =>
    session.reply(`${data.assistantMessageID}:${data.ordinal}`, data.text, origin),
  ),
  "session.tool.called": toolEvent(Progress.RUNNING),
  "session.tool.success": toolEvent(Progress.DONE),
  "session.tool.failed": toolEvent(Progress.FAILED),
  "session.renamed": reader(
    withData({ title: z.string() }),
    (session, { data }, origin) => origin.subagent || session.describe({ title: data.title }),
  ),
  "session.step.started": reader(
    withData({ agent: z.string() }),
    (session, { data }, origin) => origin.subagent || session.describe({ mode: data.agent }),
  ),
  "session.execution.started": (session, _event, origin) => origin.subagent || session.turnStarted(origin.at),
  "session.execution.succeeded": (session, _event, origin) => endTurn(session, origin, "done"),
  "session.execution.interrupted": (session, _event, origin) => endTurn(session, origin, "interrupted"),
  "session.execution.failed": reader(withData({ error: z.optional(failure) }), (session, { data }, origin) =>
    endTurn(session, origin, { error: data.error?.message ?? "The turn failed." }),
  ),
};

export const READERS = { ...FIRST_LINE, ...SECOND_LINE };
