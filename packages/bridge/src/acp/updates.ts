import { randomUUID } from "node:crypto";
import { PHASE_KEY, PHASES, type Phase } from "@compa/local/contracts/acp-meta";
import { Progress } from "@compa/proto/session";
import * as z from "zod/mini";
import type { Origin, SessionHandle, TurnEnd } from "../sessions/handle.ts";
import { oneLine } from "../sessions/item-text.ts";
import { blockText, contentBlock, lenient, promptText, someText } from "./content.ts";
import { Modes } from "./modes.ts";
import { merged, reportedAction, resultOf, type ToolCall, toolCall } from "./tool-call.ts";

/** Calls that an agent never ends must not pile up. */
const MAX_OPEN_CALLS = 1000;

const PROGRESS = new Map([
  ["pending", Progress.PENDING],
  ["in_progress", Progress.RUNNING],
  ["running", Progress.RUNNING],
  ["requires_action", Progress.RUNNING],
  ["completed", Progress.DONE],
  ["idle", Progress.DONE],
  ["failed", Progress.FAILED],
]);

const STOP_REASONS = new Map<string, TurnEnd>([
  ["cancelled", { outcome: "interrupted" }],
  ["refusal", { outcome: "failed", words: "The agent refused to go on." }],
  ["max_tokens", { outcome: "failed", words: "The model reached its limit of tokens." }],
  ["max_turn_requests", { outcome: "failed", words: "The agent reached its limit of model calls for one turn." }],
]);

const entries = z.array(z.object({ content: z.string(), status: z.string() }));

const sessionUpdate = z.discriminatedUnion("sessionUpdate", [
  z.extend(toolCall, { sessionUpdate: z.literal(["tool_call", "tool_call_update"]) }),
  z.object({ sessionUpdate: z.literal("agent_message_chunk"), content: contentBlock, messageId: someText }),
  z.object({ sessionUpdate: z.literal("plan"), entries }),
  z.object({
    sessionUpdate: z.literal("plan_update"),
    plan: z.object({ planId: z.string(), entries: lenient(entries), content: someText }),
  }),
  z.object({
    sessionUpdate: z.literal("session_info_update"),
    title: someText,
    _meta: lenient(z.object({ [PHASE_KEY]: z.enum(PHASES) })),
  }),
  z.object({ sessionUpdate: z.literal(["current_mode_update", "config_option_update"]) }),
  z.object({ sessionUpdate: z.literal("notice"), severity: z.string(), title: z.string(), description: someText }),
  z.object({
    sessionUpdate: z.literal("subagent_update"),
    sessionId: z.string(),
    title: someText,
    description: someText,
    state: lenient(z.object({ state: z.string() })),
  }),
]);

const rpcError = z.object({ message: z.string(), data: lenient(z.object({ details: someText })) });

/** Turns what an ACP agent says in one session into that session's timeline. Unknown updates are ignored. */
export class AcpTimeline {
  readonly #modes = new Modes();
  readonly #calls = new Map<string, ToolCall>();
  readonly #subagents = new Map<string, Progress>();
  /** The reply that is being streamed, by subagent. Most agents give their chunks no id. */
  readonly #replies = new Map<string | undefined, { id: string; messageId?: string }>();
  readonly #callPrefix: string;
  #turn: string = randomUUID();

  /** An agent that is started again may use the ids of earlier calls anew, which `callPrefix` keeps apart. */
  constructor(callPrefix = "tool") {
    this.#callPrefix = callPrefix;
  }

  /** `result` is the reply to the call that opened the session. */
  opened(session: SessionHandle, result: unknown): void {
    const mode = this.#modes.read(result);
    if (mode !== undefined) session.describe({ mode });
  }

  /** Starts a turn, which shows no prompt if there is none. */
  prompted(session: SessionHandle, id: string, prompt: unknown): void {
    this.#turn = id;
    this.#replies.clear();
    if (prompt !== undefined) session.prompt(id, promptText(prompt));
    session.turnStarted();
  }

  /** Takes the prompt's `stopReason`, or its JSON-RPC error. */
  turnEnded(session: SessionHandle, stopReason: string, error: unknown): void {
    this.#replies.clear();
    if (stopReason || !error) session.turnEnded(STOP_REASONS.get(stopReason) ?? { outcome: "done" });
    else {
      const { message = "The turn failed.", data } = rpcError.safeParse(error).data ?? {};
      session.turnEnded({ outcome: "failed", words: data?.details ? `${message}: ${data.details}` : message });
    }
  }

  updated(session: SessionHandle, given: unknown, origin: Origin = {}): void {
    const update = sessionUpdate.safeParse(given).data;
    switch (update?.sessionUpdate) {
      case "tool_call":
      case "tool_call_update":
        this.toolCalled(session, update, origin);
        break;
      case "agent_message_chunk":
        session.appendReply(this.#replyId(origin, update.messageId), blockText(update.content), origin);
        break;
      case "plan":
        this.#planned(session, `plan:${this.#turn}:${origin.subagent ?? ""}`, update, origin);
        break;
      case "plan_update":
        this.#planned(session, `plan:${update.plan.planId}`, update.plan, origin);
        break;
      case "session_info_update":
        session.describe({ title: update.title });
        if (update._meta && !origin.subagent) this.#entered(session, update._meta[PHASE_KEY]);
        break;
      case "current_mode_update":
      case "config_option_update":
        this.opened(session, given);
        break;
      case "notice": {
        const text = [update.title, update.description].filter(Boolean).join("\n");
        session.notice(randomUUID(), text, { ...origin, problem: update.severity !== "info" });
        break;
      }
      case "subagent_update": {
        const { sessionId, title, description, state } = update;
        const progress = PROGRESS.get(state?.state ?? "") ?? this.#subagents.get(sessionId) ?? Progress.RUNNING;
        this.#subagents.set(sessionId, progress);
        session.subagent(`subagent:${sessionId}`, { title, text: description, progress }, origin);
      }
    }
  }

  /** Records news of a call, and returns all that is known of it. */
  toolCalled(session: SessionHandle, update: ToolCall, origin: Origin = {}): ToolCall {
    const id = update.toolCallId;
    const before = this.#calls.get(id);
    const call = merged(before, update);
    const progress = PROGRESS.get(call.status ?? "");
    if (progress === Progress.DONE || progress === Progress.FAILED) this.#calls.delete(id);
    else this.#calls.set(id, call);
    if (this.#calls.size > MAX_OPEN_CALLS) this.#calls.delete(this.#calls.keys().next().value ?? id);
    if (!before && call.title) this.#replies.delete(origin.subagent);

    const action = reportedAction(call, session.workspace);
    const title = action && action.kind.case !== "tool" ? undefined : call.title;
    const result = progress === undefined || progress === Progress.PENDING ? undefined : resultOf(update);
    // The spread is last because V8 is many times slower at adding fields to a copy.
    session.tool(`${this.#callPrefix}:${id}`, {
      progress,
      action,
      title,
      output: result?.output,
      pictures: result?.pictures,
      ...origin,
    });
    return call;
  }

  #entered(session: SessionHandle, agentPhase: Phase): void {
    const isBeforePlan = PHASES.indexOf(agentPhase) <= PHASES.indexOf("plan");
    session.describe({ agentPhase, steps: isBeforePlan ? { steps: 0, done: 0, step: "" } : undefined });
    // What it says in the next phase is a new message.
    this.#replies.delete(undefined);
  }

  #replyId({ subagent }: Origin, messageId: string | undefined): string {
    const open = this.#replies.get(subagent);
    if (open && open.messageId === messageId) return open.id;
    const id = randomUUID();
    this.#replies.set(subagent, { id, messageId });
    return id;
  }

  #planned(
    session: SessionHandle,
    id: string,
    plan: { entries?: z.infer<typeof entries>; content?: string },
    origin: Origin,
  ): void {
    const todos = plan.entries?.map(({ content, status }) => ({
      text: content,
      progress: PROGRESS.get(status) ?? Progress.PENDING,
    }));
    if (todos && !origin.subagent) {
      const done = todos.filter(({ progress }) => progress === Progress.DONE).length;
      const step = oneLine(todos.find(({ progress }) => progress === Progress.RUNNING)?.text ?? "");
      session.describe({ steps: { steps: todos.length, done, step } });
    }
    if (todos) session.todos(id, todos, origin);
    else if (plan.content) session.reply(id, plan.content, origin);
  }
}
