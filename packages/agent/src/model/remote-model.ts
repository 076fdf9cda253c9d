// A model behind a server: one step, tried again for as long as that can help.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3 } from "@ai-sdk/provider";
import type { Price } from "../settings.ts";
import { failureOf } from "./failure.ts";
import { ContextOverflow, type Model, type Step, type StepRequest } from "./model.ts";
import { type Lessons, promptOf, toolsOf } from "./prompt.ts";
import { readReply } from "./reply.ts";
import type { Route } from "./route.ts";
import { modelFetch } from "./transport.ts";

export interface Patience {
  /** Each wait after it is twice as long. */
  firstWaitMs: number;
  silenceMs: number;
}

/** A model that reasons, or one that reads a long prompt on a laptop, may be silent for minutes. */
const PATIENCE: Patience = { firstWaitMs: 500, silenceMs: 10 * 60_000 };
/** If a server asks for more, the person decides what to do meanwhile. */
const LONGEST_WAIT_MS = 5 * 60_000;

interface Options {
  contextSize?: number;
  price?: Price;
  patience?: Patience;
  hide(text: string): string;
}

export function remoteModel(route: Route, { contextSize, price, patience = PATIENCE, hide }: Options): Model {
  const { provider } = route;
  const conversation = randomUUID();
  const lessons: Lessons = { pictures: provider.picturesInResults ? "inside" : "after", stale: new WeakSet() };
  let library: LanguageModelV3 | undefined;

  async function attempt(request: StepRequest): Promise<Step> {
    const access = { baseURL: route.url.href, apiKey: route.key, fetch: modelFetch(patience.silenceMs) };
    library ??= await provider.load(route.model, access);
    request.signal.throwIfAborted();
    const connection = new AbortController();
    const hangUp = (): void => connection.abort();
    request.signal.addEventListener("abort", hangUp);
    try {
      const { stream } = await library.doStream({
        ...provider.options?.(route.model, conversation),
        prompt: promptOf(request.system, request.messages, provider, lessons),
        tools: toolsOf(request.tools, provider),
        abortSignal: connection.signal,
      });
      return await readReply(stream, request, price);
    } catch (error) {
      hangUp();
      throw error;
    } finally {
      request.signal.removeEventListener("abort", hangUp);
    }
  }

  /** Returns when the next attempt may start, or throws what the step ends with. */
  async function recover(error: unknown, tried: number, { messages, signal, onRetry }: StepRequest): Promise<void> {
    signal.throwIfAborted();
    if (error instanceof ContextOverflow) throw error;
    const withReasoning = messages.some((message) => !lessons.stale.has(message));
    const failure = failureOf(error, route, { hide, withPictures: lessons.pictures !== "none", withReasoning });
    if (failure.kind === "stale-reasoning") {
      for (const message of messages) lessons.stale.add(message);
      return;
    }
    if (failure.kind === "overflow") {
      model.contextSize = Math.min(model.contextSize, failure.contextSize ?? Number.POSITIVE_INFINITY);
      throw new ContextOverflow(`The conversation does not fit the context of ${route.model}.`);
    }
    if (failure.kind === "no-pictures") {
      lessons.pictures = "none";
      return onRetry(`${route.model} cannot see pictures. Going on without them.`);
    }
    const { what, next, tries } = failure;
    if (tried >= tries) throw new Error(`${what}${tried > 1 ? `, after ${tried} tries` : ""}. ${next}`);
    const backOff = patience.firstWaitMs * 2 ** (tried - 1) * (1 + Math.random() / 4);
    const waitMs = failure.waitMs ?? backOff;
    if (waitMs > LONGEST_WAIT_MS) throw new Error(`${what}. Try again in ${Math.ceil(waitMs / 60_000)} minutes.`);
    onRetry(`${what}. Trying again in ${Math.max(1, Math.round(waitMs / 1000))} s.`);
    await sleep(waitMs, undefined, { signal });
  }

  const model: Model = {
    id: route.model,
    contextSize: contextSize ?? provider.contextSize,
    async step(request) {
      for (let tried = 1; ; tried++) {
        try {
          return await attempt(request);
        } catch (error) {
          await recover(error, tried, request);
        }
      }
    },
  };
  return model;
}
