import { State } from "@compa/proto/request";
import { Progress } from "@compa/proto/session";
import { passGate } from "../../guard/gate.ts";
import type { Closing } from "../../inbox/request.ts";
import type { SessionHandle } from "../../sessions/handle.ts";
import type { AgentHost, HookCall, HookReply } from "../adapter.ts";
import { DeskCards } from "../desk-cards.ts";
import { HOLD_MS } from "./hold.ts";
import {
  type Described,
  describeCall,
  describeDialog,
  isAbout,
  NEVER_HELD,
  type Payload,
  resultOf,
  todosOf,
} from "./payload.ts";
import { type Heard, Transcript } from "./transcript.ts";

const CALLS_KEPT = 100;
/** What `prompt_response` holds when the model said nothing. */
const NO_WORDS = "[no response text]";
const CANCELLED: Closing = { state: State.WITHDRAWN, reason: "The agent was stopped at the computer." };

type Reply = HookReply | undefined;

/** Gemini gives a tool call no id, so its end is known by its name and input. */
interface OpenCall extends Described {
  id: string;
  name: string;
  input: string;
  hasDialog?: boolean;
}

const printing = (output: object): HookReply => ({ stdout: `${JSON.stringify(output)}\n` });

/** One session of Gemini's, followed through its hooks. Gemini waits for each, so they come in order. */
export class Conversation {
  readonly #host: AgentHost;
  readonly #session: SessionHandle;
  readonly #cards: DeskCards;
  readonly #transcript = new Transcript((heard) => this.#hear(heard));
  #calls: OpenCall[] = [];
  #turnAt = 0;
  #heardReply = false;
  /** After a follow-up, `prompt_response` starts with all that was said before it. */
  #saidBefore = "";
  /** Esc leaves a held hook running, though Gemini no longer listens to it. */
  #cancelledAt = 0;

  constructor(host: AgentHost, session: SessionHandle) {
    this.#host = host;
    this.#session = session;
    this.#cards = new DeskCards(session);
  }

  handle(payload: Payload, call: HookCall): Reply | Promise<Reply> {
    const event = payload.hook_event_name;
    this.#transcript.follow(payload.transcript_path, event === "BeforeAgent");
    if (event === "BeforeTool") return this.#beforeTool(payload, call);
    if (event === "AfterTool") return this.#afterTool(payload, call.startedAt);
    if (event === "AfterAgent") return this.#afterAgent(payload, call);
    if (event === "BeforeAgent") this.#beforeAgent(payload, call.startedAt);
    else this.#dialog(payload, call.startedAt);
    return undefined;
  }

  rest(): void {
    this.#transcript.rest();
  }

  #hear({ kind, id, text, at }: Heard): void {
    this.#heardReply ||= kind === "reply";
    if (kind === "reply") this.#session.reply(id, text, { at });
    else if (kind === "error") this.#session.notice(id, text, { at, problem: true });
    else {
      this.#cancelledAt = at;
      this.#interrupted(at);
    }
  }

  #clear(at: number): void {
    this.#calls = [];
    this.#cards.close(at);
    this.#offerInterrupt();
  }

  /** No hook runs while a dialog is open, so nothing could carry an interrupt. */
  #offerInterrupt(): void {
    this.#session.describe({ interruptible: !this.#cards.any });
  }

  #interrupted(at: number): HookReply {
    this.#clear(at);
    this.rest();
    this.#session.turnEnded({ outcome: "interrupted", at });
    return printing({ continue: false, stopReason: "Interrupted from Code Compa." });
  }

  #beforeAgent({ prompt }: Payload, at: number): void {
    // The last turn may have ended with no hook, and its interrupt must not hit this one.
    if (this.#session.stopping) this.#session.turnEnded({ outcome: "interrupted", at });
    this.#cancelledAt = at;
    this.#clear(at);
    this.#turnAt = at;
    this.#heardReply = false;
    this.#session.prompt(`prompt:${at}`, prompt, { at });
    this.#session.turnStarted(at);
  }

  async #beforeTool(payload: Payload, call: HookCall): Promise<Reply> {
    const { tool_name: name, tool_input: input } = payload;
    const at = call.startedAt;
    if (this.#session.stopping) return this.#interrupted(at);
    const described = describeCall(payload);
    const open = { ...described, id: `tool:${at}:${name}`, name, input: JSON.stringify(input) };
    this.#calls = [...this.#calls.slice(-CALLS_KEPT), open];
    if (todosOf(payload).length === 0)
      this.#session.tool(open.id, { action: open.action, progress: Progress.RUNNING, at });
    this.#offerInterrupt();
    const neverHeld = !payload.mcp_context && NEVER_HELD.has(name);
    // Never "ask", which would also turn a denial of Gemini's own policy into a prompt.
    const { reply, refused } = await passGate(this.#host, call, this.#session, {
      ...described,
      limitMs: HOLD_MS,
      deny: (reason) => printing({ decision: "deny", reason }),
      heldWhileAway: neverHeld ? undefined : "Gemini",
      abandoned: () => (this.#cancelledAt > at ? CANCELLED : undefined),
    });
    if (this.#session.stopping && !call.signal.aborted) return this.#interrupted(this.#host.now());
    if (!refused) return reply;
    this.#calls = this.#calls.filter((other) => other !== open);
    this.#session.tool(open.id, { progress: Progress.FAILED, output: "Denied." });
    return reply;
  }

  #dialog({ notification_type: type, details, cwd }: Payload, at: number): void {
    if (type !== "ToolPermission" || !details) return;
    const about = this.#calls.findLast((open) => !open.hasDialog && isAbout(details, open));
    if (about) about.hasDialog = true;
    const { action, reason } = describeDialog(details, cwd, about);
    this.#cards.open(about?.id ?? "", at, { action, reason });
    this.#offerInterrupt();
  }

  #afterTool(payload: Payload, at: number): Reply {
    const input = JSON.stringify(payload.tool_input);
    // The desk may have edited the input.
    const named = this.#calls.filter(({ name }) => name === payload.tool_name);
    const open = named.find((candidate) => candidate.input === input) ?? named[0];
    this.#calls = this.#calls.filter((other) => other !== open);
    this.#cards.close(at, open?.id ?? "");
    if (this.#calls.length === 0) this.#cards.close(at);
    this.#offerInterrupt();
    const todos = todosOf(payload);
    if (todos.length > 0) this.#session.todos(`todos:${this.#turnAt}`, todos, { at });
    else if (open) this.#session.tool(open.id, { ...resultOf(payload), at });
    else this.#session.tool(`tool:${at}`, { ...resultOf(payload), action: describeCall(payload).action, at });
    return this.#session.stopping ? this.#interrupted(at) : undefined;
  }

  async #afterAgent({ prompt_response: said }: Payload, call: HookCall): Promise<Reply> {
    const session = this.#session;
    const at = call.startedAt;
    const words = (said.startsWith(this.#saidBefore) ? said.slice(this.#saidBefore.length) : said).trim();
    if (!this.#heardReply && words && words !== NO_WORDS) session.reply(`reply:${at}`, words, { at });
    this.#clear(at);
    const outcome = session.stopping ? "interrupted" : "done";
    const queued = session.takeFollowUp();
    if (!queued) session.turnEnded({ outcome, at });
    const text = queued?.text ?? (await this.#awaitFollowUp(call));
    this.#saidBefore = text === undefined ? "" : said;
    if (text !== undefined) return printing({ decision: "deny", reason: text });
    if (this.#turnAt <= at) this.rest();
    return undefined;
  }

  async #awaitFollowUp(call: HookCall): Promise<string | undefined> {
    const until = (): boolean => this.#cancelledAt > call.startedAt;
    const command = await call.listen(this.#session, { whileAway: true, waitMs: HOLD_MS, until });
    return command?.kind === "follow-up" ? command.text : undefined;
  }
}
