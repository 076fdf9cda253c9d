import { PLATFORM } from "@compa/local/platform";
import { lastInputAt, terminalOf } from "@compa/local/processes/terminal";
import { Effect } from "@compa/proto/request";
import { Progress } from "@compa/proto/session";
import type { Approach } from "../../guard/approach.ts";
import { passGate, STEP_MS } from "../../guard/gate.ts";
import { atOwnPrompt } from "../../guard/own-prompt.ts";
import { ALLOW, chosenOption, DENY, DESK, denialNote } from "../../inbox/options.ts";
import type { Origin, SessionHandle } from "../../sessions/handle.ts";
import { textOf } from "../actions.ts";
import type { AgentHost, HookCall, HookReply } from "../adapter.ts";
import { DeskCards } from "../desk-cards.ts";
import { readPayload } from "../payload.ts";
import { cardFor } from "./cards.ts";
import { approachOf } from "./gate.ts";
import { callName, describeCall, lastReplyId, type Payload, payloadSchema, subagentOf } from "./hook-payload.ts";
import { APPROVALS_OFF, firstPromptId, reportSteps } from "./items.ts";

const SESSIONS_KEPT = 200;
const EVENTS = ["UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "Interrupt"];

interface Watched {
  session: SessionHandle;
  cards: DeskCards;
  promptedTurn?: string;
}

const printing = (output: object): HookReply => ({ stdout: `${JSON.stringify(output)}\n` });

/** Codex fails the whole hook on a field that it does not know, so a reply holds nothing but the decision. */
function deciding(decision: object): HookReply {
  return printing({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } });
}

function originOf(payload: Payload, { startedAt }: HookCall): Origin {
  return { at: startedAt, subagent: subagentOf(payload) };
}

/** The gate, and the sessions that the daemon does not serve: `codex exec` and `codex --no-daemon`. */
export class HookRoute {
  readonly #host: AgentHost;
  readonly #watched = new Map<string, Watched>();

  constructor(host: AgentHost) {
    this.#host = host;
  }

  async handle(call: HookCall, isCovered: (session: string) => Promise<boolean>): Promise<HookReply | undefined> {
    const payload = readPayload(payloadSchema, call.payload);
    const { hook_event_name: event, session_id: id } = payload;
    if (event === "SessionEnd" && !(await isCovered(id))) {
      this.#watched.delete(id);
      for (const session of this.#host.liveSessions()) if (session.nativeId === id) session.gone(call.startedAt);
    }
    // Other agents use the same names for their events, but have no turn id.
    if (!EVENTS.includes(event) || !payload.turn_id) return undefined;
    if (event === "PreToolUse") return this.#beforeTool(payload, call, isCovered);
    if (await isCovered(id)) return undefined;
    const watched = this.#watch(payload, call);
    if (event === "PermissionRequest") return this.#ask(watched, payload, call);
    if (event === "Stop") return this.#stop(watched, payload, call.startedAt);
    this.#note(watched, payload, call);
    return undefined;
  }

  approach(call: HookCall): Approach | undefined {
    const payload = readPayload(payloadSchema, call.payload);
    return payload.hook_event_name === "PreToolUse" && payload.turn_id ? approachOf(this.#host, payload) : undefined;
  }

  /** The daemon serves this session from now on, and replays what it waits for. */
  handOver(id: string): void {
    this.#watched.get(id)?.cards.close(Number.POSITIVE_INFINITY, undefined, "Replaced by a card that can be answered.");
    this.#watched.delete(id);
  }

  /** The daemon has no point before a tool, so this hook counts for its sessions too. */
  async #beforeTool(
    payload: Payload,
    call: HookCall,
    isCovered: (session: string) => Promise<boolean>,
  ): Promise<HookReply | undefined> {
    call.waitUntil(this.#host.now() + STEP_MS);
    const watched = (await isCovered(payload.session_id)) ? undefined : this.#watch(payload, call);
    if (watched) this.#note(watched, payload, call);
    const session = watched?.session ?? this.#host.session(payload.session_id, payload.cwd);
    const approach = approachOf(this.#host, payload);
    const { reply, refused } = approach ? await passGate(this.#host, call, session, approach) : {};
    if (watched && refused) session.tool(payload.tool_use_id, { progress: Progress.FAILED, output: "Denied." });
    return reply;
  }

  #watch({ session_id: id, cwd, permission_mode: mode }: Payload, call: HookCall): Watched {
    const session = this.#host.session(id, cwd);
    call.reportsOn(session);
    const watchOnly = mode === "bypassPermissions" ? APPROVALS_OFF : "";
    const watchOnlyAtDesk = watchOnly || "Without its daemon, Codex can be answered here only while Away is on.";
    // On Windows the hook's parent is a shell, which ends with it.
    const pid = PLATFORM.posix ? call.parentPid : 0;
    session.describe({ mode, watchOnly, watchOnlyAtDesk, pid, followUps: "turn-end", interruptible: false });
    const watched = this.#watched.get(id) ?? { session, cards: new DeskCards(session) };
    this.#watched.set(id, watched);
    const [oldest] = this.#watched.keys();
    if (oldest && this.#watched.size > SESSIONS_KEPT) this.#watched.delete(oldest);
    return watched;
  }

  #note(watched: Watched, payload: Payload, call: HookCall): void {
    const { session, cards } = watched;
    const { hook_event_name: event, turn_id: turn, tool_name: tool, tool_use_id: id, tool_input: input } = payload;
    const at = call.startedAt;
    const origin = originOf(payload, call);
    if (event === "Interrupt") {
      cards.close(at);
      session.turnEnded({ outcome: "interrupted", at });
    } else if (event === "UserPromptSubmit") {
      if (origin.subagent) return;
      session.prompt(watched.promptedTurn === turn ? `prompt:${at}` : firstPromptId(turn), payload.prompt, origin);
      watched.promptedTurn = turn;
    } else if (tool === "update_plan") {
      if (event === "PostToolUse") reportSteps(session, turn, input, origin);
    } else if (tool === "request_user_input") {
      if (event === "PostToolUse") cards.close(at, id);
      else cards.open(id, at, { action: cardFor("item/tool/requestUserInput", input, undefined).action });
    } else {
      const ended = event === "PostToolUse";
      const result = ended ? { progress: Progress.DONE, output: textOf(payload.tool_response) } : {};
      session.tool(id, { ...origin, action: describeCall(payload).action, progress: Progress.RUNNING, ...result });
      if (ended) cards.close(at, callName(payload));
    }
  }

  /** While this hook waits, Codex shows no dialog of its own. */
  async #ask({ session, cards }: Watched, payload: Payload, call: HookCall): Promise<HookReply | undefined> {
    const described = describeCall(payload);
    const options = [ALLOW, DENY, DESK];
    const { cleared, heldBecause, judged, ruled } = await atOwnPrompt(this.#host, session, { ...described, options });
    if (cleared) return deciding({ behavior: "allow" });
    const shown = { ...described, heldBecause, judged, subagent: originOf(payload, call).subagent };
    if (ruled || this.#host.isAway()) {
      const terminal = terminalOf(call.parentPid);
      const request = await call.ask(session, {
        mayHidePrompt: true,
        look: () => ({ kind: "hiding-prompt", lastInputAt: terminal ? lastInputAt(terminal) : undefined }),
        draft: () => ({ ...shown, options }),
      });
      const effect = request && chosenOption(request)?.effect;
      const message = denialNote(request);
      if (effect === Effect.ALLOW) return deciding({ behavior: "allow" });
      if (effect === Effect.DENY) return deciding({ behavior: "deny", message });
      if (!request) return undefined;
    }
    cards.open(callName(payload), call.startedAt, shown);
    return undefined;
  }

  #stop({ session, cards }: Watched, payload: Payload, at: number): HookReply | undefined {
    const words = payload.last_assistant_message;
    cards.close(at);
    if (words) session.reply(lastReplyId(payload) ?? `reply:${at}`, words, { at });
    const followUp = session.takeFollowUp();
    if (followUp) return printing({ decision: "block", reason: followUp.text });
    session.turnEnded({ outcome: "done", words, at });
    return undefined;
  }
}
