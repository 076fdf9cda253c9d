// Gathers a provider's stream into one step.
import { randomUUID } from "node:crypto";
import type {
  LanguageModelV3FinishReason,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCall,
  LanguageModelV3ToolCallPart,
  LanguageModelV3Usage,
} from "@ai-sdk/provider";
import type { ModelMessage } from "ai";
import type { Price } from "../settings.ts";
import { type Call, ContextOverflow, type Step, type StepRequest, type Usage } from "./model.ts";
import { BadStream } from "./transport.ts";

/** Several times what any model may write at once. */
const MAX_CHARACTERS = 2_000_000;

interface Words extends Omit<LanguageModelV3TextPart, "type"> {
  type: "text" | "reasoning";
}

function usageOf({ inputTokens: input, outputTokens: output }: LanguageModelV3Usage, price?: Price): Usage {
  const cachedReadTokens = input.cacheRead ?? 0;
  const cachedWriteTokens = input.cacheWrite ?? 0;
  const inputTokens = Math.max(0, (input.total ?? 0) - cachedReadTokens - cachedWriteTokens);
  const usage = { inputTokens, outputTokens: output.total ?? 0, cachedReadTokens, cachedWriteTokens };
  if (!price) return usage;
  const perMillion =
    inputTokens * price.input +
    usage.outputTokens * price.output +
    cachedReadTokens * (price.cachedRead ?? price.input) +
    cachedWriteTokens * (price.cachedWrite ?? price.input);
  return { ...usage, cost: perMillion / 1e6 };
}

function finishOf({ unified, raw }: LanguageModelV3FinishReason): Step["finish"] {
  if (raw === "model_context_window_exceeded") throw new ContextOverflow("The reply does not fit the context.");
  if (unified === "error") throw new Error(`The reply ended with ${raw ?? "an error"}`);
  // Some libraries report an ending even when the stream had none.
  if (unified === "other" && !raw) throw new BadStream("cut");
  return unified === "length" ? "length" : unified === "content-filter" ? "refused" : "done";
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch {
    return text;
  }
}

function idsIn(messages: ModelMessage[]): Set<string> {
  const ids = new Set<string>();
  for (const { content } of messages) {
    for (const part of typeof content === "string" ? [] : content)
      if (part.type === "tool-call") ids.add(part.toolCallId);
  }
  return ids;
}

/** Some servers give every call the same id, and a result must name exactly one. */
function callOf({ toolCallId, toolName, input }: LanguageModelV3ToolCall, taken: Set<string>): Call {
  const isUsable = /^[\w-]{1,64}$/.test(toolCallId) && !taken.has(toolCallId);
  const id = isUsable ? toolCallId : `call_${randomUUID().replaceAll("-", "")}`;
  taken.add(id);
  return { id, name: toolName, input: parsed(input) };
}

/** Throws unless the stream comes to its proper end, so that half a reply never runs a tool. */
export async function readReply(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  { messages, onText }: StepRequest,
  price?: Price,
): Promise<Step> {
  const content: (Words | LanguageModelV3ToolCallPart)[] = [];
  const open = new Map<string, Words>();
  const calls: Call[] = [];
  const taken = idsIn(messages);
  let text = "";
  let size = 0;
  let ending: Pick<Step, "finish" | "usage"> | undefined;

  const reader = stream.getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const part = read.value;
    if ("delta" in part) size += part.delta.length;
    if (size > MAX_CHARACTERS) throw new BadStream("endless");
    if (part.type === "error") throw part.error;
    if (part.type === "finish") ending = { finish: finishOf(part.finishReason), usage: usageOf(part.usage, price) };
    else if (part.type === "tool-call") {
      const call = callOf(part, taken);
      calls.push(call);
      // Providers take back nothing but an object.
      const input = typeof call.input === "object" && call.input && !Array.isArray(call.input) ? call.input : {};
      const providerOptions = part.providerMetadata;
      content.push({ type: "tool-call", toolCallId: call.id, toolName: call.name, input, providerOptions });
    } else if ("id" in part && /^(?:text|reasoning)-/.test(part.type)) {
      const type = part.type.startsWith("text") ? "text" : "reasoning";
      let words = open.get(type + part.id);
      if (!words || part.type.endsWith("-start")) {
        words = { type, text: "" };
        open.set(type + part.id, words);
        content.push(words);
      }
      // Signatures and encrypted reasoning, which must go back as they came.
      if ("providerMetadata" in part && part.providerMetadata) words.providerOptions = part.providerMetadata;
      if ("delta" in part) words.text += part.delta;
      if (part.type === "text-delta" && part.delta) {
        text += part.delta;
        onText(part.delta);
      }
    }
  }
  if (!ending) throw new BadStream("cut");
  return { message: { role: "assistant", content }, text, calls, ...ending };
}
