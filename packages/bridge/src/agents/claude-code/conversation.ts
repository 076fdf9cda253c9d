import type { SessionHandle } from "../../sessions/handle.ts";
import { textOf } from "../actions.ts";
import { Calls } from "./calls.ts";
import type { ClaudeEnvironment } from "./environment.ts";
import { Messages } from "./messages.ts";
import { Messenger } from "./messenger.ts";
import type { Payload, ToolCall } from "./payload.ts";
import { ToolReports } from "./tool-reports.ts";

const SUBAGENTS_KEPT = 50;
/** A batch's hook can overtake those of its calls' own results, so we wait this long before missing one. */
const RESULT_MS = 3000;
/** Calls that were made together with an interrupted one reach us within this time. */
const STOPPING_MS = 5000;
/** Prompts that Claude Code writes itself. */
const OWN_PROMPT = /^\s*<task-notification>/;

function whyWatchOnly({ permission_mode: mode }: Payload, entrypoint: string, hasAsked: boolean): string {
  if (mode === "bypassPermissions")
    return "It runs with permissions bypassed, so it asks only about what the guard, a rule or Pause holds.";
  if (hasAsked || entrypoint === "cli" || entrypoint === "sdk-cli") return "";
  return "It runs in an editor or an app, which may ask there without telling us. No request has reached us yet.";
}

/** What we follow of one Claude Code session. */
export class Conversation {
  readonly session: SessionHandle;
  readonly #calls = new Map<string | undefined, Calls>();
  readonly #messages: Messages;
  readonly #tools: ToolReports;
  readonly #messenger: Messenger;
  #hasAsked = false;
  #prompts = 0;
  #stopped: { turn: string | undefined; until: number } | undefined;

  constructor(session: SessionHandle) {
    this.session = session;
    this.#messages = new Messages(session);
    this.#tools = new ToolReports(session);
    this.#messenger = new Messenger(session);
  }

  /** Of the main agent, or of a subagent. */
  callsOf(subagent: string | undefined): Calls {
    const calls = this.#calls.get(subagent) ?? new Calls();
    this.#calls.set(subagent, calls);
    const oldest = this.#calls.size > SUBAGENTS_KEPT && [...this.#calls.keys()].find((id) => id !== undefined);
    if (oldest) this.#calls.delete(oldest);
    return calls;
  }

  describe(payload: Payload, environment: ClaudeEnvironment): void {
    const { CLAUDE_CODE_ENTRYPOINT: entrypoint = "cli", CLAUDE_PID: pid } = environment;
    this.#hasAsked ||= payload.hook_event_name === "PermissionRequest";
    const mode = payload.agent_id ? undefined : payload.permission_mode;
    this.session.describe({
      pid: Number(pid) || undefined,
      mode,
      watchOnly: mode || entrypoint !== "cli" ? whyWatchOnly(payload, entrypoint, this.#hasAsked) : undefined,
      followUps: entrypoint === "cli" && this.#messenger.learn(environment) ? "wakes" : "none",
      interruptible: true,
      attended: !entrypoint.startsWith("sdk-"),
    });
  }

  /** Whether this call must end the turn. If so, the turn is reported as ended, since no hook will tell. */
  interrupts(payload: Payload, at: number): boolean {
    if (this.#stopped && this.#stopped.turn === payload.prompt_id && at < this.#stopped.until) return true;
    if (!this.session.stopping) return false;
    this.#stopped = { turn: payload.prompt_id, until: at + STOPPING_MS };
    if (!payload.agent_id) this.session.turnEnded({ outcome: "interrupted", at });
    return true;
  }

  stop(): void {
    this.#messenger.stop();
  }

  report(payload: Payload, at: number): void {
    const { agent_id: subagentId, cwd, last_assistant_message: words } = payload;
    const origin = { at, subagent: subagentId && (payload.agent_type || "subagent") };
    const calls = this.callsOf(subagentId);
    switch (payload.hook_event_name) {
      case "UserPromptSubmit":
        this.#prompted(payload.prompt ?? "", at);
        break;
      case "MessageDisplay":
        this.#messages.part(payload.message_id ?? `${at}`, payload.index, payload.delta ?? "", origin);
        break;
      case "PreToolUse":
        calls.started(payload, at);
        this.#tools.started(payload, cwd, origin);
        break;
      case "PostToolUse":
        calls.ended(payload, at, true);
        this.#tools.succeeded(payload, cwd, origin, payload.prompt_id ?? "");
        break;
      case "PostToolUseFailure":
        calls.ended(payload, at, true);
        this.#tools.failed(payload, cwd, origin, payload.error ?? "");
        break;
      case "PostToolBatch":
        for (const call of payload.tool_calls ?? []) this.#endedInBatch(call, calls, cwd, origin);
        break;
      case "SubagentStart":
        this.#tools.subagentStarted(subagentId ?? `${at}`, origin.subagent ?? "subagent", at);
        break;
      case "SubagentStop":
        calls.turnEnded(at);
        // Claude Code's own helpers, which have no type, stop without ever having started.
        if (subagentId && payload.agent_type) this.#tools.subagentEnded(subagentId, words, at);
        break;
      case "Stop":
        calls.turnEnded(at);
        if (words) this.#messages.turnEnded(words, at);
        this.session.turnEnded({ outcome: "done", words, at });
        break;
      case "StopFailure":
        calls.turnEnded(at);
        this.session.turnEnded({ outcome: "failed", words: words ?? payload.error_details ?? payload.error, at });
        break;
      case "Interrupt":
        calls.turnEnded(at);
        if (!subagentId) this.session.turnEnded({ outcome: "interrupted", at });
        break;
      case "SessionEnd":
        this.stop();
        this.session.gone(at);
    }
  }

  #prompted(text: string, at: number): void {
    if (this.#stopped && at > this.#stopped.until - STOPPING_MS) this.#stopped = undefined;
    this.#messenger.prompted(text);
    this.#messages.turnBegan(at);
    if (OWN_PROMPT.test(text)) this.session.turnStarted(at);
    else this.session.prompt(`prompt:${at}:${++this.#prompts}`, text, { at });
  }

  /** A call that was denied has no result of its own. */
  #endedInBatch(call: ToolCall, calls: Calls, cwd: string, origin: { at: number; subagent?: string }): void {
    const hasOwnResult = calls.ended(call, origin.at, false);
    if (hasOwnResult()) return;
    const late = { ...origin, outsideTurn: true };
    const markDenied = () => hasOwnResult() || this.#tools.failed(call, cwd, late, textOf(call.tool_response));
    setTimeout(markDenied, RESULT_MS).unref();
  }
}
