// Hooks watch a session that the extension is not in. They are told of things, and can decide nothing.
import { basename, join } from "node:path";
import { State } from "@compa/proto/request";
import { Progress } from "@compa/proto/session";
import * as z from "zod/mini";
import type { Log } from "../../log.ts";
import type { SessionHandle } from "../../sessions/handle.ts";
import { action } from "../actions.ts";
import { readJsonLines } from "../json-lines.ts";
import type { CopilotEnvironment } from "./environment.ts";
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

const POLL_MS = 500;

const logged = z.object({
  type: z.enum(["permission.completed", "abort"]),
  timestamp: z.string(),
  agentId: text,
});

/** One such session. */
export class HookWatch {
  readonly #session: SessionHandle;
  readonly #log: Log;
  #card: AbortController | undefined;
  /** When it last did something. Hooks run side by side, and arrive in any order. */
  #latest = 0;
  #timer: NodeJS.Timeout | undefined;
  #readTo = 0;

  constructor(session: SessionHandle, log: Log) {
    this.#session = session;
    this.#log = log;
  }

  hear(event: string, payload: HookPayload, environment: CopilotEnvironment): void {
    const session = this.#session;
    const { timestamp: at, parentAgentId, agentType, toolName, toolResult } = payload;
    const origin = { at, subagent: parentAgentId && (agentType ?? "subagent") };
    const isDialog = event === "notification" && DIALOGS.includes(payload.notification_type ?? "");
    if (event === "notification" && !isDialog) return;
    const pid = Number(environment.COPILOT_LOADER_PID);
    session.describe({ pid, watchOnly: WATCH_ONLY, followUps: "none", interruptible: false });
    if (this.#movedOn(at) && isDialog) this.#showDialog(at, payload.message ?? "Copilot is waiting for you.");
    if (environment.COPILOT_HOOK_DIR) this.#follow(environment.COPILOT_HOOK_DIR);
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

  withdraw(): void {
    this.#card?.abort();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #movedOn(at: number): boolean {
    if (at < this.#latest) return false;
    this.#latest = at;
    this.withdraw();
    return true;
  }

  /** No hook tells of an answer at the desk or of Esc, so Copilot's own log is read while it works. */
  #follow(hookFolder: string): void {
    const file = join(hookFolder, "..", "session-state", basename(this.#session.nativeId), "events.jsonl");
    this.#timer ??= setInterval(() => {
      try {
        this.#read(file);
      } catch (error) {
        this.#log.error("Could not follow Copilot's log", error);
      }
      if (!this.#session.busy) this.stop();
    }, POLL_MS).unref();
  }

  #read(file: string): void {
    const { values, end } = readJsonLines(file, this.#readTo);
    this.#readTo = end;
    for (const { type, timestamp, agentId } of values.flatMap((value) => logged.safeParse(value).data ?? [])) {
      const at = Date.parse(timestamp);
      if (at && this.#movedOn(at) && type === "abort" && !agentId)
        this.#session.turnEnded({ outcome: "interrupted", at });
    }
  }

  #showDialog(at: number, message: string): void {
    const card = new AbortController();
    this.#card = card;
    const show = async (): Promise<unknown> =>
      this.#session.ask({
        key: `dialog:${at}`,
        signal: card.signal,
        explainExit: () => ({ state: State.WITHDRAWN, reason: "Copilot has moved on at the computer." }),
        draft: () => ({
          title: "Answer Copilot at the computer",
          // The notice only sums up the action, so it does not pose as a command.
          action: action({ case: "question", value: { items: [{ text: message }] } }),
          options: [],
        }),
      });
    show().catch((error: unknown) => this.#log.error("Could not show Copilot's dialog", error));
  }
}
