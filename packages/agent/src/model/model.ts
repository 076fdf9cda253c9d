// What the loop knows of a model, whoever provides it.
import type { AssistantModelMessage, ModelMessage } from "ai";
import type { Tool } from "../tools/tool.ts";

export interface Usage {
  /** Without those read from or written to the cache. */
  inputTokens: number;
  outputTokens: number;
  cachedReadTokens: number;
  cachedWriteTokens: number;
  /** In US dollars. Undefined if the model's price is not known. */
  cost?: number;
}

export interface Call {
  id: string;
  /** It may name no tool. */
  name: string;
  /** Not yet checked. If it was not JSON, the text as it came. */
  input: unknown;
}

export interface StepRequest {
  system: string;
  messages: ModelMessage[];
  tools: readonly Tool[];
  signal: AbortSignal;
  onText(text: string): void;
  /** The step starts again, and the text so far is void. `words` say why, and after how long. */
  onRetry(words: string): void;
}

export interface Step {
  /** Plain JSON, to be stored and sent back as it is. Each of `calls` needs a result after it. */
  message: AssistantModelMessage;
  text: string;
  calls: Call[];
  usage: Usage;
  finish: "done" | "length" | "refused";
}

/** Starts a user message that is the program's, and not the person's. */
export const OUR_MARK = "[Codra] ";

/** The messages do not fit. Compact them, and try again. */
export class ContextOverflow extends Error {}

export interface Model {
  id: string;
  /** In tokens. */
  contextSize: number;
  /** One reply, retried as its provider documents. Any error but `ContextOverflow` is a sentence with the next step. */
  step(request: StepRequest): Promise<Step>;
}
