import { PLATFORM } from "@compa/local/platform";
import type { Adapter, AgentHost, HookCall, HookReply } from "../adapter.ts";
import { readPayload } from "../payload.ts";
import { Conversation } from "./conversation.ts";
import { payloadSchema } from "./payload.ts";

const EVENTS = ["BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent"];
const WATCH_ONLY = "Only the desk can allow Gemini CLI's actions. With Away on, you can deny them here.";

export class GeminiAdapter implements Adapter {
  readonly #host: AgentHost;
  readonly #conversations = new Map<string, Conversation>();

  constructor(host: AgentHost) {
    this.#host = host;
  }

  hook(call: HookCall): HookReply | undefined | Promise<HookReply | undefined> {
    const payload = readPayload(payloadSchema, call.payload);
    const { hook_event_name: event, session_id: id, cwd } = payload;
    if (event === "SessionEnd") {
      for (const session of this.#host.liveSessions()) if (session.nativeId === id) session.gone(call.startedAt);
      this.#forgetEnded();
    }
    if (!EVENTS.includes(event) || (event === "Notification" && !payload.details)) return undefined;
    if (!this.#conversations.has(id)) this.#forgetEnded();
    const session = this.#host.session(id, cwd);
    call.reportsOn(session);
    // On Windows the hook's parent is a shell, which ends with it.
    const pid = PLATFORM.posix ? call.parentPid : 0;
    session.describe({ watchOnly: WATCH_ONLY, followUps: "held-turn-end", pid });
    const conversation = this.#conversations.get(id) ?? new Conversation(this.#host, session);
    this.#conversations.set(id, conversation);
    return conversation.handle(payload, call);
  }

  stop(): void {
    for (const conversation of this.#conversations.values()) conversation.rest();
  }

  #forgetEnded(): void {
    const live = new Set(this.#host.liveSessions().map(({ nativeId }) => nativeId));
    for (const [id, conversation] of this.#conversations) {
      if (live.has(id)) continue;
      conversation.rest();
      this.#conversations.delete(id);
    }
  }
}
