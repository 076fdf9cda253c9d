import { createHash } from "node:crypto";
import type { ToolCall } from "./payload.ts";

const CALLS_KEPT = 2000;
const SUBAGENT_TOOLS = new Set(["Agent", "Task"]);

interface Call {
  /** Unknown until its result, if we missed its start. */
  id: string | undefined;
  fingerprint: string;
  runsSubagent: boolean;
  /** A permission request is known to be about this very call. */
  asked: boolean;
  endedAt?: number;
  /** The identical calls that cannot be told from this one, itself included. */
  twins: Set<Call>;
}

function fingerprint({ tool_name, tool_input }: ToolCall): string {
  return createHash("sha256")
    .update(JSON.stringify([tool_name, tool_input]))
    .digest("base64");
}

/**
 * The tool calls of one agent or subagent. A permission request carries no call id, so this works out which call it
 * is about. Times are those at which hooks started: they follow the agent's order, and arrivals do not.
 */
export class Calls {
  readonly #calls: Call[] = [];
  #turnEndedAt = 0;

  started(toolCall: ToolCall): void {
    const id = toolCall.tool_use_id;
    if (id && !this.#calls.some((call) => call.id === id)) this.#add(toolCall);
  }

  ended(toolCall: ToolCall, at: number): void {
    const id = toolCall.tool_use_id;
    const print = fingerprint(toolCall);
    const call =
      this.#calls.find((known) => id && known.id === id) ??
      this.#calls.find((known) => !known.id && known.fingerprint === print && known.endedAt === undefined) ??
      this.#add(toolCall);
    call.id = id;
    call.endedAt ??= at;
  }

  turnEnded(at: number): void {
    this.#turnEndedAt = Math.max(this.#turnEndedAt, at);
  }

  turnEndedAfter(time: number): boolean {
    return this.#turnEndedAt > time;
  }

  /** Whether the agent is blocked on a subagent, which then runs in the foreground. */
  awaitsSubagent(): boolean {
    return this.#calls.some((call) => call.runsSubagent && call.endedAt === undefined);
  }

  /** Pairs a permission request with its call, and returns a test of whether that call has surely ended. */
  asked(toolCall: ToolCall, at: number): () => boolean {
    const print = fingerprint(toolCall);
    const alike = this.#calls.filter((call) => call.fingerprint === print && (call.endedAt ?? at) >= at);
    const unasked = alike.filter((call) => !call.asked && call.endedAt === undefined);
    const call = unasked.at(-1) ?? this.#add({ ...toolCall, tool_use_id: undefined });
    call.asked = unasked.length <= 1;
    const doubtful = call.id ? unasked : [call, ...alike.filter((other) => !other.id)];
    const twins = new Set(doubtful.flatMap((other) => [...other.twins]));
    for (const twin of twins) twin.twins = twins;
    return () => [...call.twins].every((twin) => twin.endedAt !== undefined);
  }

  #add(toolCall: ToolCall): Call {
    const call: Call = {
      id: toolCall.tool_use_id,
      fingerprint: fingerprint(toolCall),
      runsSubagent: SUBAGENT_TOOLS.has(toolCall.tool_name ?? ""),
      asked: false,
      twins: new Set(),
    };
    call.twins.add(call);
    if (this.#calls.push(call) > CALLS_KEPT) this.#calls.shift();
    return call;
  }
}
