// One reply of the model: streamed to the person, counted, stored, and made to fit by compaction.
import { randomUUID } from "node:crypto";
import { isTooDeep } from "@compa/local/limits";
import { compact, isNearlyFull } from "../model/compaction.ts";
import { ContextOverflow, type Model, type Step, type Usage } from "../model/model.ts";
import type { Tool } from "../tools/tool.ts";
import { unlessAborted } from "./abort.ts";
import { type Budget, MAX_CALLS_PER_STEP, MAX_REPLY_LENGTH, Stop } from "./budget.ts";
import type { Instructions } from "./instructions.ts";
import type { Person } from "./person.ts";
import { systemPrompt, whereWeAre } from "./prompts.ts";
import type { Secrecy } from "./secrecy.ts";
import { fromUs, said, type Thread } from "./thread.ts";

const MAX_COMPACTIONS_IN_A_ROW = 2;

export interface ReplyParts {
  workspace: string;
  model: Model;
  thread: Thread;
  person: Person;
  secrecy: Secrecy;
  instructions: Instructions;
  budget: Budget;
  signal: AbortSignal;
}

export class Replies {
  readonly #parts: ReplyParts;
  /** Read once for each prompt. */
  #system: string | undefined;
  #lastUsage: Usage | undefined;

  constructor(parts: ReplyParts) {
    this.#parts = parts;
  }

  async next(tools: readonly Tool[]): Promise<Step> {
    const { model, thread, budget } = this.#parts;
    budget.takeStep();
    if (isNearlyFull(model, this.#lastUsage, thread.messages)) await this.#compact();
    for (let compactions = 0; ; compactions++) {
      try {
        return await this.#stream(tools);
      } catch (error) {
        if (!(error instanceof ContextOverflow)) throw error;
        if (compactions === MAX_COMPACTIONS_IN_A_ROW) {
          const advice = 'Start a new session, or check "contextSize" in codra.json.';
          throw new Stop("max_tokens", `This conversation does not fit the model, even when summarised. ${advice}`);
        }
        await this.#compact();
      }
    }
  }

  async #stream(tools: readonly Tool[]): Promise<Step> {
    const { workspace, model, thread, person, secrecy, instructions } = this.#parts;
    this.#system ??= secrecy.hide(systemPrompt(workspace, await instructions.standing()));
    const tooLong = new AbortController();
    const signal = AbortSignal.any([this.#parts.signal, tooLong.signal]);
    const stopTooLong = new Stop("max_tokens", "Stopped, because the model's reply is too long. Say how to go on.");
    let reply = { id: randomUUID(), shown: "", held: "" };
    const show = (text: string): void => {
      reply.shown += text;
      if (text) void person.show(said(text, reply.id));
    };
    const onText = (text: string): void => {
      if (reply.shown.length + text.length > MAX_REPLY_LENGTH) tooLong.abort(stopTooLong);
      if (signal.aborted) return;
      const [ready, held] = secrecy.split(reply.held + text);
      reply.held = held;
      show(ready);
    };
    const onRetry = (words: string): void => {
      reply = { id: randomUUID(), shown: "", held: "" };
      person.notice(words);
    };
    let step: Step;
    try {
      const request = { system: this.#system, messages: thread.messages, tools, signal, onText, onRetry };
      step = await unlessAborted(model.step(request), signal);
      signal.throwIfAborted();
      show(reply.held);
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      if (reply.shown) thread.save({ shown: [said(reply.shown, reply.id)] });
    }
    this.#spend(step.usage);
    if (step.calls.length > MAX_CALLS_PER_STEP) {
      const why = `the model made more than ${MAX_CALLS_PER_STEP} calls at once`;
      throw new Stop("max_turn_requests", `Stopped, because ${why}. None was run. Say how to go on.`);
    }
    if (step.calls.some(({ input }) => isTooDeep(input))) {
      throw new Stop("max_turn_requests", "Stopped, because the model's call is nested too deeply. Say how to go on.");
    }
    // Providers refuse a history with an empty message in it.
    if (step.text.trim() || step.calls.length > 0) thread.save({ message: step.message });
    return step;
  }

  #spend(usage: Usage): void {
    const { model, thread, person, budget } = this.#parts;
    budget.spend(usage);
    this.#lastUsage = usage;
    if (usage.cost !== undefined) thread.save({ facts: { cost: (thread.cost ?? 0) + usage.cost } });
    const used = usage.inputTokens + usage.cachedReadTokens + usage.cachedWriteTokens + usage.outputTokens;
    const cost = thread.cost === null ? undefined : { amount: thread.cost, currency: "USD" };
    void person.show({ sessionUpdate: "usage_update", used, size: model.contextSize, cost });
  }

  async #compact(): Promise<void> {
    const { model, thread, person, instructions, signal } = this.#parts;
    person.notice("The model's context is full, so the earlier part of the conversation is being summarised.");
    const { messages, usage } = await unlessAborted(compact(model, thread.messages, signal), signal);
    thread.save({ history: messages, message: fromUs(whereWeAre(thread.run)) });
    this.#spend(usage);
    this.#lastUsage = undefined;
    instructions.forget();
  }
}
