import { randomUUID } from "node:crypto";
import { uptime } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { type Request, State } from "@compa/proto/request";
import { ConnectError } from "@connectrpc/connect";
import * as z from "zod/mini";
import { someText } from "../acp/content.ts";
import { elicitationCard } from "../acp/elicitation.ts";
import { permissionCard } from "../acp/permission.ts";
import { toolCall } from "../acp/tool-call.ts";
import { AcpTimeline } from "../acp/updates.ts";
import type { AgentHost } from "../agents/adapter.ts";
import { atOwnPrompt } from "../guard/own-prompt.ts";
import { amendDriven } from "../sessions/driven-session.ts";
import { oneLine } from "../sessions/item-text.ts";
import type { Session } from "../sessions/session.ts";
import { type Link, LoginError } from "./link.ts";
import { afterTurn, afterUsageUpdate } from "./usage.ts";

/** How long an agent has after an interrupt to end its command by itself. */
const COMMAND_GRACE_MS = 2000;
/** An agent may tell of a command just after it has started it. */
const REPORT_LAG_SECONDS = 2;

const CANCELLED = new Map<string, object>([
  ["session/request_permission", { outcome: { outcome: "cancelled" } }],
  ["elicitation/create", { action: "cancel" }],
]);

const ending = z.object({ stopReason: someText });

export function wordsOf(error: unknown): string {
  return ConnectError.from(error).rawMessage;
}

interface Turn {
  ended: Promise<unknown>;
  /** It is itself a denial's note. */
  isNote: boolean;
  /** As `os.uptime()`, like `since` below. */
  startedAt: number;
  /** The commands under way, by their calls' ids, with the time from which each could run. */
  commands: Map<string, { title: string; since: number }>;
  interrupted?: Promise<void>;
}

/** The turns of one agent process: its updates become the timeline, and its requests become cards. */
export class Conversation {
  /** What denials had to say. ACP has no field for that, so it is the next prompt. */
  readonly notes: string[] = [];
  readonly #session: Session;
  readonly #host: Pick<AgentHost, "guardsCritical" | "now">;
  readonly #timeline = new AcpTimeline(`tool:${randomUUID().slice(0, 8)}`);
  #turn: Turn | undefined;
  /** Until the first prompt, all that the agent says is history that it replays. */
  #prompted = false;
  #closed = false;

  constructor(session: Session, host: Pick<AgentHost, "guardsCritical" | "now">) {
    this.#session = session;
    this.#host = host;
  }

  /** From now on it leaves the session alone. */
  close(): void {
    this.#closed = true;
  }

  /**
   * Runs a turn, and throws if the agent cannot go on. Returns the function that records its end, and says whether that
   * was an error.
   */
  async run(link: Link, id: string, prompt: object[], isNote: boolean): Promise<() => boolean> {
    const session = this.#session;
    this.#prompted = true;
    this.#timeline.prompted(session, id, undefined);
    const startedAt = uptime();
    const ended = link.prompt(prompt).then(
      (result) => ({ result, error: undefined }),
      (error: unknown) => ({ result: undefined, error }),
    );
    const turn: Turn = { ended, isNote, startedAt, commands: new Map() };
    this.#turn = turn;
    const { result, error } = await ended;
    await turn.interrupted;
    this.#turn = undefined;
    if (error instanceof LoginError || (error && link.closed)) throw error;
    return () => {
      amendDriven(session, { usage: afterTurn(session.record.driven?.usage, result) });
      session.withdrawRequests({ state: State.WITHDRAWN, reason: "The agent stopped waiting." });
      const stopReason = turn.interrupted ? "cancelled" : (ending.safeParse(result).data?.stopReason ?? "");
      if (turn.interrupted) this.notes.length = 0;
      this.#timeline.turnEnded(session, stopReason, error && { message: wordsOf(error) });
      return Boolean(error);
    };
  }

  /** Returns false if there is no turn of ours to end. */
  interrupt(link: Link): boolean {
    if (this.#turn) this.#turn.interrupted ??= this.#interrupt(link, this.#turn);
    return !!this.#turn;
  }

  updated(update: { sessionUpdate: string }, fromSubagent: boolean): void {
    const session = this.#session;
    if (this.#closed || !this.#prompted) return;
    if (update.sessionUpdate === "usage_update" && !fromSubagent) {
      amendDriven(session, { usage: afterUsageUpdate(session.record.driven?.usage, update) });
    }
    if (update.sessionUpdate.startsWith("tool_call")) this.#trackCommand(update);
    this.#timeline.updated(session, update, {
      subagent: fromSubagent ? "subagent" : undefined,
      outsideTurn: !this.#turn,
    });
  }

  requested(method: string, params: unknown, signal: AbortSignal): Promise<object> | undefined {
    const cancelled = CANCELLED.get(method);
    const refuse = (error: unknown): undefined => this.dropped(wordsOf(error));
    return (
      cancelled &&
      this.#ask(method, params, signal)
        .catch(refuse)
        .then((result) => result ?? cancelled)
    );
  }

  dropped(why: string): undefined {
    const text = `A message from the agent could not be used, so nothing in it was allowed. ${why}`;
    if (!this.#closed) this.#session.notice(randomUUID(), text, { problem: true });
  }

  async #ask(method: string, params: unknown, signal: AbortSignal): Promise<object | undefined> {
    const [session, turn] = [this.#session, this.#turn];
    const isOver = (): boolean => this.#closed || session.stopping || turn !== this.#turn;
    let callId = "";
    const card =
      method === "elicitation/create"
        ? elicitationCard(params)
        : permissionCard(params, session.workspace, (asked) => {
            callId = asked.toolCallId;
            this.#trackCommand(asked);
            return this.#timeline.toolCalled(session, asked, { outsideTurn: true });
          });
    if (isOver()) return undefined;
    const draft = card.draft();
    // There is no desk at which a card with no options could be answered.
    if (draft.options.length === 0) throw new Error("It asked for something that cannot be answered from here.");
    const command = turn?.commands.get(callId);
    // Until it is answered it is not running, and an interrupt has nothing of it to end.
    turn?.commands.delete(callId);
    const release = (request: Request): ReturnType<typeof card.reply> => {
      if (command) turn?.commands.set(callId, { ...command, since: uptime() });
      return card.reply(request);
    };
    const { cleared, heldBecause, judged } = await atOwnPrompt(this.#host, session, draft);
    if (isOver()) return undefined;
    if (cleared) return release(cleared).result;
    const request = await session.ask({ key: randomUUID(), signal, draft: () => ({ ...draft, heldBecause, judged }) });
    const answer = request?.status?.answer;
    if (!request || !answer || this.#closed) return undefined;
    session.delivered(request.id, isOver() ? "The turn had ended." : undefined);
    if (isOver()) return undefined;
    const { result, note } = release(request);
    // An agent that tries again after each note would otherwise go round with a rule for ever.
    if (note && !(answer.by?.ruleId && turn?.isNote)) this.notes.push(note);
    return result;
  }

  #trackCommand(update: unknown): void {
    const call = toolCall.safeParse(update).data;
    if (!call || !this.#turn) return;
    const { commands, startedAt } = this.#turn;
    const known = commands.get(call.toolCallId);
    if (call.status === "completed" || call.status === "failed") commands.delete(call.toolCallId);
    else if (known) known.title = call.title ?? known.title;
    else if (call.kind === "execute") {
      commands.set(call.toolCallId, {
        title: call.title ?? "a command",
        since: Math.max(startedAt, uptime() - REPORT_LAG_SECONDS),
      });
    }
  }

  /** Ends the commands under way too, which not every agent does, and one that hangs may hold the turn. */
  async #interrupt(link: Link, { commands, ended }: Turn): Promise<void> {
    const running = [...commands.values()];
    link.cancel();
    if (running.length === 0) return;
    await Promise.race([ended, sleep(COMMAND_GRACE_MS, undefined, { ref: false })]);
    await link.child.killSince(Math.min(...running.map(({ since }) => since)));
    const titles = running.map(({ title }) => oneLine(title)).join("; ");
    if (!this.#closed) this.#session.notice(randomUUID(), `Stopped: ${titles}`);
  }
}
