// One session's run and history. Every change is stored, then kept in memory, then shown.
import { randomUUID } from "node:crypto";
import type { ContentBlock, SessionUpdate, ToolCall } from "@agentclientprotocol/sdk";
import { PHASE_KEY } from "@compa/local/contracts/acp-meta";
import type { ModelMessage, ToolResultPart } from "ai";
import { next, type Run, type RunEvent } from "../machine.ts";
import { type Call, OUR_MARK } from "../model/model.ts";
import type { Told } from "../tools/tool.ts";
import type { Person } from "./person.ts";
import { NOT_RUN, UNKNOWN_OUTCOME } from "./prompts.ts";
import { planEntries } from "./report.ts";
import type { Secrecy } from "./secrecy.ts";
import type { Change, Facts, StoredSession } from "./store.ts";

type OpenCall = Pick<Call, "id" | "name">;

export function fromUs(text: string): ModelMessage {
  return { role: "user", content: [{ type: "text", text: OUR_MARK + text }] };
}

export function said(text: string, messageId: string = randomUUID()): SessionUpdate {
  return { sessionUpdate: "agent_message_chunk", messageId, content: { type: "text", text } };
}

export function resultOf({ id, name }: OpenCall, { text, failed, picture }: Told): ModelMessage {
  const value = text || "(no output)";
  const output: ToolResultPart["output"] = picture
    ? {
        type: "content",
        value: [
          { type: "text", text: value },
          { type: "image-data", data: picture.base64, mediaType: picture.mimeType },
        ],
      }
    : { type: failed ? "error-text" : "text", value };
  return { role: "tool", content: [{ type: "tool-result", toolCallId: id, toolName: name, output }] };
}

/** A call as it is shown once it is over. It names the whole call again, so it can stand alone in a replay. */
export function finished(call: ToolCall, { text, failed, picture }: Told): ToolCall {
  const blocks: ContentBlock[] = [{ type: "text", text }];
  if (picture) blocks.push({ type: "image", mimeType: picture.mimeType, data: picture.base64 });
  const diffs = call.content?.filter(({ type }) => type === "diff") ?? [];
  const content = [...diffs, ...blocks.map((block) => ({ type: "content" as const, content: block }))];
  return { ...call, status: failed ? "failed" : "completed", content };
}

export class Thread {
  readonly #stored: StoredSession;
  readonly #person: Person;
  readonly #secrecy: Secrecy;
  #facts: Facts;
  #messages: ModelMessage[] = [];

  constructor(stored: StoredSession, person: Person, secrecy: Secrecy) {
    this.#stored = stored;
    this.#person = person;
    this.#secrecy = secrecy;
    this.#facts = stored.facts();
    for (const message of stored.messages()) this.#append(message);
  }

  get run(): Run {
    return this.#facts.run;
  }

  get cost(): number | null {
    return this.#facts.cost;
  }

  get messages(): ModelMessage[] {
    return [...this.#messages];
  }

  save(given: Change): void {
    const change = this.#secrecy.hide(given);
    this.#stored.save(change);
    this.#facts = { ...this.#facts, ...change.facts };
    if (change.history) this.#messages = change.history;
    if (change.message) this.#append(change.message);
  }

  /** The only way that a run changes. `along` is stored with the new state, and may depend on it. */
  apply(event: RunEvent, along: (run: Run) => Change = () => ({})): void {
    const before = this.run;
    const run = next(before, event);
    if (run === before) return;
    const change = along(run);
    this.save({ ...change, facts: { ...change.facts, run } });
    this.showRun(before);
  }

  showRun(before?: Run): void {
    const { run } = this;
    if (run.phase !== before?.phase) {
      void this.#person.show({ sessionUpdate: "session_info_update", _meta: { [PHASE_KEY]: run.phase } });
    }
    const entries = planEntries(run.phase === "idle" && !before ? (run.paused ?? run) : run);
    if (entries && JSON.stringify(entries) !== JSON.stringify(before && planEntries(before))) {
      void this.#person.show({ sessionUpdate: "plan", entries });
    }
  }

  async say(text: string): Promise<void> {
    const update = said(text);
    this.save({ shown: [update] });
    await this.#person.show(update);
  }

  /** Puts right what a stopped turn or a crash left open. It runs nothing. Returns a call whose outcome is unknown. */
  settle(): ToolCall | undefined {
    const { underWay } = this.#facts;
    if (underWay) {
      const told = { text: UNKNOWN_OUTCOME, failed: true };
      // Calls run in order, so it is the first with no result. If there is none, it was one of the plan's checks.
      const [call] = this.#openCalls();
      this.save({
        facts: { underWay: null },
        message: call ? resultOf(call, told) : fromUs(`${underWay.title}: ${UNKNOWN_OUTCOME}`),
        shown: [{ sessionUpdate: "tool_call", ...finished(underWay, told) }],
      });
    }
    this.closeCalls();
    this.apply({ kind: "stopped" });
    return underWay ?? undefined;
  }

  /** Providers refuse a history in which a call has no result. */
  closeCalls(): void {
    for (const call of this.#openCalls()) this.save({ message: resultOf(call, { text: NOT_RUN, failed: true }) });
  }

  /** By position, since a model may give two calls one id. */
  #openCalls(): OpenCall[] {
    const last = this.#messages.at(-1);
    const answered = last?.role === "tool" ? last.content.length : 0;
    const reply = this.#messages.at(answered > 0 ? -2 : -1);
    if (reply?.role !== "assistant" || typeof reply.content === "string") return [];
    return reply.content
      .flatMap((part) => (part.type === "tool-call" ? [{ id: part.toolCallId, name: part.toolName }] : []))
      .slice(answered);
  }

  /** The results of one reply's calls are stored one by one, and sent as one message. */
  #append(message: ModelMessage): void {
    const last = this.#messages.at(-1);
    if (last?.role !== "tool" || message.role !== "tool") this.#messages.push(message);
    else this.#messages.splice(-1, 1, { role: "tool", content: [...last.content, ...message.content] });
  }
}
