import { hash } from "node:crypto";
import type { ToolCall } from "./payload.ts";

const CALLS_KEPT = 1000;
const SUBAGENT_TOOLS = new Set(["Agent", "Task"]);

interface Call {
  /** Unknown until its result, if we missed its start. */
  id: string | undefined;
  fingerprint: string;
  runsSubagent: boolean;
  /** A permission request is known to be about this very call. */
  asked?: boolean;
  startedAt: number;
  ended?: boolean;
  ownResult?: boolean;
  /** Of a call whose start we missed: the open calls that cannot be told from it. */
  twins?: Set<Call>;
}

const isOpen = (call: Call): boolean => !call.ended;

function fingerprint({ tool_name, tool_input }: ToolCall): string {
  return hash("sha256", JSON.stringify([tool_name, tool_input]), "base64");
}

/**
 * The tool calls of one agent or subagent. A permission request carries no call id, so this works out which call it
 * is about. Times are those at which hooks started: they follow the agent's order, and arrivals do not.
 */
export class Calls {
  #calls: Call[] = [];
  #turnEndedAt = 0;

  started(toolCall: ToolCall, at: number): void {
    const id = toolCall.tool_use_id;
    if (id && !this.#calls.some((call) => call.id === id)) this.#add(toolCall, at);
  }

  /** Returns a test of whether the call has had a result of its own, and not only as one of a batch. */
  ended(toolCall: ToolCall, at: number, ownResult: boolean): () => boolean {
    const id = toolCall.tool_use_id;
    const print = fingerprint(toolCall);
    const call =
      this.#calls.find((known) => id && known.id === id) ??
      this.#calls.find((known) => !known.id && known.fingerprint === print && isOpen(known)) ??
      this.#add(toolCall, at, print);
    call.id = id;
    call.ended = true;
    call.ownResult ||= ownResult;
    call.twins?.delete(call);
    return () => !!call.ownResult;
  }

  turnEnded(at: number): void {
    this.#turnEndedAt = Math.max(this.#turnEndedAt, at);
    // A call that was refused at the desk never gets a result, and must not be taken for a later one.
    this.#calls = this.#calls.filter((call) => call.startedAt > at || call.ended);
  }

  turnEndedAfter(time: number): boolean {
    return this.#turnEndedAt > time;
  }

  /** Whether the agent is blocked on a subagent, which then runs in the foreground. */
  awaitsSubagent(): boolean {
    return this.#calls.some((call) => call.runsSubagent && isOpen(call));
  }

  /** Pairs a permission request with its call, and returns a test of whether that call has surely ended. */
  asked(toolCall: ToolCall, at: number): () => boolean {
    const print = fingerprint(toolCall);
    const alike = this.#calls.filter((call) => isOpen(call) && call.fingerprint === print);
    const unasked = alike.filter((call) => !call.asked);
    if (unasked.length === 1 && unasked[0]) unasked[0].asked = true;
    if (unasked.length > 0) return () => !unasked.some(isOpen);

    // Results are handed to such calls oldest first, which may be wrong, so they count as ended only all together.
    const twins = alike.find((call) => !call.id)?.twins ?? new Set();
    twins.add(Object.assign(this.#add({ ...toolCall, tool_use_id: undefined }, at, print), { asked: true, twins }));
    return () => twins.size === 0;
  }

  #add(toolCall: ToolCall, startedAt: number, print = fingerprint(toolCall)): Call {
    const runsSubagent = SUBAGENT_TOOLS.has(toolCall.tool_name ?? "");
    const call: Call = { id: toolCall.tool_use_id, fingerprint: print, runsSubagent, startedAt };
    const dropped = this.#calls.push(call) > CALLS_KEPT ? this.#calls.shift() : undefined;
    dropped?.twins?.delete(dropped);
    return call;
  }
}
