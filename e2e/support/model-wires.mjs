// A scripted step in each provider's wire format, as the events of its stream: `body`, and then the `ending`.
import { randomUUID } from "node:crypto";

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll("-", "").slice(0, 24)}`;
const callsOf = (step) => step.calls ?? (step.tool ? [step] : []);
const usageOf = (step) => ({ input: 10, output: 10, cached: 0, ...step.usage });
const asJson = (input) => (typeof input === "string" ? input : JSON.stringify(input));
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const event = (type, value) => `event: ${type}\n${data({ type, ...value })}`;

function messages(request, step) {
  const calls = callsOf(step).map(({ tool, input = {}, id = newId("toolu") }) => ({
    type: "tool_use",
    id,
    name: tool,
    input,
  }));
  const content = [...(step.text ? [{ type: "text", text: step.text }] : []), ...calls];
  const { input, output, cached } = usageOf(step);
  const usage = { input_tokens: input, output_tokens: output, ...(cached && { cache_read_input_tokens: cached }) };
  const stop = { stop_reason: step.finish ?? (calls.length ? "tool_use" : "end_turn"), stop_sequence: null };
  const message = { id: newId("msg"), type: "message", role: "assistant", model: request.model, usage };
  if (!request.stream) return { json: { ...message, content, ...stop } };

  const blocks = content.flatMap((block, index) => {
    const isText = block.type === "text";
    const delta = isText
      ? { type: "text_delta", text: block.text }
      : { type: "input_json_delta", partial_json: asJson(block.input) };
    return [
      event("content_block_start", { index, content_block: { ...block, ...(isText ? { text: "" } : { input: {} }) } }),
      event("content_block_delta", { index, delta }),
      event("content_block_stop", { index }),
    ];
  });
  return {
    body: [event("message_start", { message: { ...message, content: [], stop_reason: null } }), ...blocks],
    ending: [event("message_delta", { delta: stop, usage }), event("message_stop")],
  };
}

function responses(request, step) {
  const response = { id: newId("resp"), created_at: 1, model: request.model };
  const body = [event("response.created", { response })];
  if (step.text) {
    const item = { type: "message", id: newId("msg"), role: "assistant", content: [] };
    const whole = { ...item, content: [{ type: "output_text", text: step.text }] };
    body.push(
      event("response.output_item.added", { output_index: 0, item }),
      event("response.output_text.delta", { output_index: 0, item_id: item.id, delta: step.text }),
      event("response.output_item.done", { output_index: 0, item: whole }),
    );
  }
  for (const [index, { tool, namespace, input = {}, id = newId("call") }] of callsOf(step).entries()) {
    const call =
      typeof input === "string"
        ? { type: "custom_tool_call", input }
        : { type: "function_call", arguments: JSON.stringify(input) };
    const item = { ...call, id: newId("fc"), status: "completed", call_id: id, name: tool, namespace };
    body.push(event("response.output_item.done", { output_index: index + 1, item }));
  }
  const { input, output, cached } = usageOf(step);
  const usage = {
    input_tokens: input + cached,
    output_tokens: output,
    total_tokens: input + cached + output,
    ...(cached && { input_tokens_details: { cached_tokens: cached } }),
  };
  const ending = step.finish
    ? event("response.incomplete", { response: { ...response, usage, incomplete_details: { reason: step.finish } } })
    : event("response.completed", { response: { ...response, usage } });
  return { body, ending: [ending] };
}

function completions(request, step) {
  const head = { id: newId("chatcmpl"), object: "chat.completion.chunk", created: 1, model: request.model };
  const chunk = (delta, reason = null) => data({ ...head, choices: [{ index: 0, delta, finish_reason: reason }] });
  const calls = callsOf(step).map(({ tool, input = {}, id = newId("call") }, index) =>
    chunk({ tool_calls: [{ index, id, type: "function", function: { name: tool, arguments: asJson(input) } }] }),
  );
  const { input, output, cached } = usageOf(step);
  const usage = {
    prompt_tokens: input + cached,
    completion_tokens: output,
    prompt_tokens_details: { cached_tokens: cached },
  };
  return {
    body: [chunk({ role: "assistant", content: step.text ?? "" }), ...calls],
    ending: [
      chunk({}, step.finish ?? (calls.length ? "tool_calls" : "stop")),
      data({ ...head, choices: [], usage }),
      "data: [DONE]\n\n",
    ],
  };
}

function streamGenerateContent(_request, step) {
  const calls = callsOf(step).map(({ tool, input = {}, signature }) => ({
    functionCall: { name: tool, args: input },
    thoughtSignature: signature,
  }));
  const content = { role: "model", parts: [...(step.text ? [{ text: step.text }] : []), ...calls] };
  if (step.cut || step.event) return { body: [data({ candidates: [{ content }] })], ending: [] };
  const { input, output, cached } = usageOf(step);
  const usageMetadata = {
    promptTokenCount: input + cached,
    candidatesTokenCount: output,
    cachedContentTokenCount: cached,
    totalTokenCount: input + cached + output,
  };
  return {
    body: [],
    ending: [data({ candidates: [{ content, finishReason: step.finish ?? "STOP" }], usageMetadata })],
  };
}

/** By the last word of the path. */
export const WIRES = { messages, responses, completions, streamGenerateContent };

export const rawEvent = (value) => (value.type ? event(value.type, value) : data(value));
