// Hooks watch a session that the extension is not in. They are told of things, and can decide nothing.
import { State } from "@compa/proto/request";
import { Progress } from "@compa/proto/session";
import * as z from "zod/mini";
import type { Log } from "../../log.ts";
import type { SessionHandle } from "../../sessions/handle.ts";
import { action } from "../actions.ts";
import { callAction } from "./timeline.ts";

const text = z.optional(z.string());

export const hookPayload = z.object({
  sessionId: z.string(),
  cwd: z.string(),
  /** VS Code runs these hooks too, and gives the time as text. */
  timestamp: z.number(),
  parentAgentId: text,
  agentType: text,
  prompt: text,
  notification_type: text,
  message: text,
  toolName: text,
  toolArgs: z.optional(z.unknown()),
  toolResult: z.optional(z.object({ resultType: text, textResultForLlm: text })),
  error: z.optional(z.unknown()),
});

export type HookPayload = z.infer<typeof hookPayload>;

const WATCH_ONLY =
  "Copilot runs this session without our extension, so answer it at the computer. The extension needs experimental mode, and your Yes when Copilot starts.";

const DIALOGS = ["permission_prompt", "elicitation_dialog"];

export class HookWatch {
  readonly #log: Log;
  /** By session, what withdraws its card. */
  readonly #cards = new Map<string, AbortController>();
  /** By session, when it last did something. Hooks run side by side, and arrive in any order. */
  readonly #latest = new Map<string, number>();

  constructor(log: Log) {
    this.#log = log;
  }

  hear(session: SessionHandle, event: string, payload: HookPayload, pid: number): void {
    const { timestamp: at, parentAgentId, agentType, toolName, toolResult } = payload;
    const origin = { at, subagent: parentAgentId && (agentType ?? "subagent") };
    const isDialog = event === "notification" && DIALOGS.includes(payload.notification_type ?? "");
    if (event === "notification" && !isDialog) return;
    session.describe({ pid, watchOnly: WATCH_ONLY, followUps: "none", interruptible: false });
    if (at >= (this.#latest.get(session.nativeId) ?? 0)) {
      this.withdraw(session.nativeId);
      this.#latest.set(session.nativeId, at);
      if (isDialog) this.#showDialog(session, at, payload.message ?? "Copilot is waiting for you.");
    }
    if (toolName) {
      const progress = toolResult?.resultType === "success" ? Progress.DONE : Progress.FAILED;
      const output = toolResult?.textResultForLlm ?? text.safeParse(payload.error).data;
      const action = callAction(toolName, payload.toolArgs, session.workspace);
      session.tool(`${toolName}:${at}`, { ...origin, action, progress, output });
    }
    if (origin.subagent) return;
    if (event === "userPromptSubmitted" && payload.prompt) session.prompt(`prompt:${at}`, payload.prompt, origin);
    if (event === "agentStop") session.turnEnded({ outcome: "done", at });
    if (event === "sessionEnd") session.gone(at);
  }

  withdraw(session: string): void {
    this.#cards.get(session)?.abort();
    this.#cards.delete(session);
  }

  #showDialog(session: SessionHandle, at: number, message: string): void {
    const card = new AbortController();
    this.#cards.set(session.nativeId, card);
    const show = async (): Promise<unknown> =>
      session.ask({
        key: `dialog:${at}`,
        signal: card.signal,
        explainExit: () => ({ state: State.WITHDRAWN, reason: "Copilot has moved on at the computer." }),
        // The notice sums up the action and is not all of it, so it does not pose as a command.
        draft: () => ({ action: action({ case: "question", value: { items: [{ text: message }] } }), options: [] }),
      });
    show().catch((error: unknown) => this.#log.error("Could not show Copilot's dialog", error));
  }
}
