// The limits of one prompt, which end any loop that a model can get into.
import { createHash } from "node:crypto";
import type { StopReason } from "@agentclientprotocol/sdk";
import { type Call, OUR_MARK, type Usage } from "../model/model.ts";
import type { Settings } from "../settings.ts";
import type { Passage } from "./gate.ts";

const REPEATS_TO_WARN = 3;
const MAX_REPEATS = 6;
const MAX_REFUSALS_IN_A_ROW = 15;
const MAX_SILENT_DENIALS = 3;
export const MAX_CALLS_PER_STEP = 64;
export const MAX_REPLY_LENGTH = 1_000_000;

/** Ends a turn before its run is done. The message is for the person, and the next prompt goes on from there. */
export class Stop extends Error {
  readonly reason: StopReason;

  constructor(reason: StopReason, message: string) {
    super(message);
    this.reason = reason;
  }
}

export function digest(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("base64");
}

export class Budget {
  readonly spent: Usage = { inputTokens: 0, outputTokens: 0, cachedReadTokens: 0, cachedWriteTokens: 0 };
  readonly #limits: Pick<Settings, "maxSteps" | "maxTokens">;
  /** How often each call has had the same result since the last new change. */
  readonly #repeats = new Map<string, number>();
  readonly #changes = new Set<string>();
  #steps = 0;
  #refusals = 0;
  #silentDenials = 0;
  #worstRepeat = 0;

  constructor(limits: Pick<Settings, "maxSteps" | "maxTokens">) {
    this.#limits = limits;
  }

  get tokens(): number {
    const { inputTokens, outputTokens, cachedReadTokens, cachedWriteTokens } = this.spent;
    return inputTokens + outputTokens + cachedReadTokens + cachedWriteTokens;
  }

  /** Throws unless the model may be asked once more. */
  takeStep(): void {
    const { maxSteps, maxTokens } = this.#limits;
    const limit = (amount: number, what: string, setting: string): string =>
      `Stopped at the limit of ${amount.toLocaleString("en")} ${what} for one prompt. Say "go on", or raise "${setting}" in codra.json.`;
    if (this.#steps++ >= maxSteps) throw new Stop("max_turn_requests", limit(maxSteps, "model calls", "maxSteps"));
    if (this.tokens >= maxTokens) throw new Stop("max_tokens", limit(maxTokens, "tokens", "maxTokens"));
  }

  /** Throws if the calls so far show that the model is getting nowhere. */
  requireProgress(): void {
    const stop = (reason: StopReason, why: string): Stop =>
      new Stop(reason, `Stopped, because ${why}. Say how to go on.`);
    if (this.#silentDenials >= MAX_SILENT_DENIALS) throw stop("end_turn", `${MAX_SILENT_DENIALS} calls were denied`);
    if (this.#worstRepeat >= MAX_REPEATS) throw stop("max_turn_requests", "the model keeps repeating one call");
    if (this.#refusals >= MAX_REFUSALS_IN_A_ROW) {
      throw stop("max_turn_requests", `the model's last ${MAX_REFUSALS_IN_A_ROW} calls could not be run`);
    }
  }

  spend(usage: Usage): void {
    for (const kind of ["inputTokens", "outputTokens", "cachedReadTokens", "cachedWriteTokens"] as const) {
      this.spent[kind] += usage[kind];
    }
  }

  /** Returns a warning for the model, or "". */
  count({ name, input }: Call, passage: Passage): string {
    this.#refusals = passage.verdict === "ran" ? 0 : this.#refusals + 1;
    if (passage.verdict === "denied" && !passage.note) this.#silentDenials++;
    const call = digest(name, input);
    // The same test may well fail in the same way after each of several different edits.
    if (passage.verdict === "ran" && passage.changes && !this.#changes.has(call)) {
      this.#changes.add(call);
      this.#repeats.clear();
    }
    const outcome = digest(call, passage.told.text);
    const repeats = (this.#repeats.get(outcome) ?? 0) + 1;
    this.#repeats.set(outcome, repeats);
    this.#worstRepeat = Math.max(this.#worstRepeat, repeats);
    if (repeats < REPEATS_TO_WARN) return "";
    return `\n\n${OUR_MARK}This call has had this result ${repeats} times. Do something else, or the turn will be ended.`;
  }
}
