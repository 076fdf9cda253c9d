// Each provider's format, against a local server that answers with that provider's own errors.
import type { ModelMessage } from "ai";
import { describe, expect, test } from "vitest";
import { ContextOverflow } from "../src/model/model.ts";
import { ask, connect, KEY } from "./model-client.ts";

const anthropic = (type: string, message: string, more = {}) => ({ type: "error", error: { type, message, ...more } });
const openai = (type: string, code: string | null, message: string) => ({
  error: { message, type, param: null, code },
});
const google = (code: number, status: string, message: string, details?: object[]) => ({
  error: { code, message, status, details },
});
const quota = (quotaId: string) =>
  google(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details.", [
    { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] },
    { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "0.05s" },
  ]);
const headers = { "retry-after": "0.05" };

const PROVIDERS = [
  {
    model: "anthropic:claude-sonnet-4-5",
    path: "/v1/messages",
    keyHeader: "x-api-key",
    schema: '"input_schema":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}',
    result: '{"type":"tool_result","tool_use_id":"ID","content":[{"type":"text","text":"Taken."},{"type":"image"',
    limited: { status: 429, headers, body: anthropic("rate_limit_error", "Rate limited") },
    spent: {
      status: 429,
      body: anthropic("rate_limit_error", "Limit reached", { details: { error_code: "enforced_spend_limit_reached" } }),
    },
    overloaded: { status: 529, body: anthropic("overloaded_error", "Overloaded") },
    inStream: anthropic("overloaded_error", "Overloaded"),
    overflow: {
      status: 400,
      body: anthropic("invalid_request_error", "prompt is too long: 30000 tokens > 20000 maximum"),
    },
    contextSize: 20_000,
    badKey: { status: 401, body: anthropic("authentication_error", `invalid x-api-key ${KEY}`) },
    finishes: ["max_tokens", "refusal"],
  },
  {
    model: "openai:gpt-5",
    path: "/v1/responses",
    keyHeader: "authorization",
    schema: '"required":["path"]},"strict":false',
    result:
      '{"type":"function_call_output","call_id":"ID","output":[{"type":"input_text","text":"Taken."},{"type":"input_image"',
    limited: { status: 429, headers, body: openai("tokens", "rate_limit_exceeded", "Rate limit reached") },
    spent: { status: 429, body: openai("insufficient_quota", "credit_balance_exhausted", "You exceeded your quota") },
    overloaded: { status: 503, body: openai("service_unavailable_error", "server_is_overloaded", "Overloaded") },
    inStream: { type: "error", sequence_number: 3, ...openai("server_error", "server_error", "An error occurred") },
    overflow: {
      event: {
        type: "error",
        sequence_number: 1,
        ...openai("invalid_request_error", "context_length_exceeded", "Your input exceeds the context window."),
      },
    },
    contextSize: 200_000,
    badKey: { status: 401, body: openai("invalid_request_error", "invalid_api_key", `Incorrect API key: ${KEY}`) },
    finishes: ["max_output_tokens", "content_filter"],
  },
  {
    model: "google:gemini-3.5-flash",
    path: "/v1beta/models/gemini-3.5-flash:streamGenerateContent",
    keyHeader: "x-goog-api-key",
    schema: '"functionDeclarations":[{"name":"read_file"',
    result: '"content":"Taken."},"parts":[{"inlineData":{"mimeType":"image/png","data":"UElD"}}]',
    limited: { status: 429, body: quota("GenerateRequestsPerMinutePerProjectPerModel") },
    spent: { status: 429, body: quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier") },
    overloaded: { status: 503, body: google(503, "UNAVAILABLE", "The model is overloaded.") },
    inStream: google(503, "UNAVAILABLE", "The model is overloaded."),
    overflow: {
      status: 400,
      body: google(
        400,
        "INVALID_ARGUMENT",
        "The input token count (30000) exceeds the maximum number of tokens allowed (20000).",
      ),
    },
    contextSize: 20_000,
    badKey: { status: 400, body: google(400, "INVALID_ARGUMENT", `Bad key ${KEY}`, [{ reason: "API_KEY_INVALID" }]) },
    finishes: ["MAX_TOKENS", "SAFETY"],
  },
  {
    model: "qwen3:8b",
    path: "/v1/chat/completions",
    keyHeader: "authorization",
    schema: '{"type":"function","function":{"name":"read_file"',
    result: '{"role":"tool","tool_call_id":"ID","content":"Taken."},{"role":"user","content":[{"type":"text"',
    limited: { status: 429, headers: { "retry-after-ms": "50" }, body: { error: "too many requests" } },
    spent: { status: 402, body: { error: { code: 402, message: "Insufficient credits" } } },
    overloaded: { status: 503, body: { error: { code: 503, message: "Loading model", type: "unavailable_error" } } },
    inStream: { error: { code: 500, message: "The runner stopped", type: "server_error" } },
    overflow: {
      status: 400,
      body: {
        error: {
          code: 400,
          message: "request (30000 tokens) exceeds the available context size (20000 tokens), try increasing it",
          type: "exceed_context_size_error",
        },
      },
    },
    contextSize: 20_000,
    badKey: { status: 401, body: { error: { message: `Invalid API Key ${KEY}` } } },
    finishes: ["length", "content_filter"],
  },
];

const call = { tool: "read_file", input: { path: "a.txt" } };

function screenshot(toolCallId = ""): ModelMessage {
  const picture = { type: "image-data" as const, data: "UElD", mediaType: "image/png" };
  const output = { type: "content" as const, value: [{ type: "text" as const, text: "Taken." }, picture] };
  return { role: "tool", content: [{ type: "tool-result", toolCallId, toolName: "read_file", output }] };
}

describe.each(PROVIDERS)("$model", (wire) => {
  test("it streams text and a call, counts tokens, and sends the result back with its picture", async () => {
    const usage = { input: 100, output: 20, cached: 1000 };
    const price = { input: 3, output: 15, cachedRead: 0.3 };
    const { model, requests } = await connect([{ text: "Looking.", ...call, usage }], { model: wire.model, price });
    const { step, heard } = ask(model);
    const first = await step;
    expect(heard).toEqual(["Looking."]);
    expect(first).toMatchObject({
      text: "Looking.",
      finish: "done",
      calls: [{ name: "read_file", input: call.input }],
    });
    expect(first.usage).toEqual({
      inputTokens: 100,
      outputTokens: 20,
      cachedReadTokens: 1000,
      cachedWriteTokens: 0,
      cost: 0.0009,
    });
    expect(requests[0]?.path).toBe(wire.path);
    expect(requests[0]?.headers[wire.keyHeader]).toContain(KEY);
    expect(JSON.stringify(requests[0]?.body)).toContain(wire.schema);

    const id = first.calls[0]?.id ?? "";
    await ask(model, [JSON.parse(JSON.stringify(first.message)), screenshot(id)]).step;
    const sent = JSON.stringify(requests[1]?.body).replaceAll(id, "ID");
    for (const part of [wire.result, "Be brief.", "Looking.", "a.txt", "UElD"]) expect(sent).toContain(part);
  });

  test("a 429 is tried again after the time that it names", async () => {
    const { model } = await connect([{ text: "Loaded." }, wire.limited], { model: wire.model });
    await ask(model).step;
    const start = performance.now();
    const { step, heard } = ask(model);
    await step;
    expect(performance.now() - start).toBeGreaterThan(48);
    expect(heard).toEqual([expect.stringMatching(/is limiting requests \(429.*Trying again in 1 s\.$/), "done"]);
  });

  test("a quota that is used up is not tried again", async () => {
    const { model, requests } = await connect([wire.spent], { model: wire.model });
    await expect(ask(model).step).rejects.toThrow(/out of credit.*Add credit|daily quota.*Wait for it/);
    expect(requests).toHaveLength(1);
  });

  test("an overload is tried eight times, and no more", async () => {
    const { model, requests } = await connect(Array(9).fill(wire.overloaded), { model: wire.model });
    await expect(ask(model).step).rejects.toThrow(/is overloaded \(5\d\d: .*, after 8 tries\. Try again later\.$/);
    expect(requests).toHaveLength(8);
    expect((await ask(model).step).text).toBe("done");
  });

  test("a stream that is reset, ends early or fails inside gives no call, and is tried again", async () => {
    const half = { text: "Half", ...call };
    const script = [
      { ...half, cut: "reset" },
      { ...half, cut: "end" },
      { ...half, event: wire.inStream },
      { text: "Whole" },
    ];
    const { model } = await connect(script, { model: wire.model });
    const { step, heard } = ask(model);
    expect(await step).toMatchObject({ text: "Whole", calls: [], message: { content: [{ text: "Whole" }] } });
    expect(heard.filter((words) => words !== "Half")).toEqual([
      expect.stringContaining("was cut off"),
      expect.stringContaining("was cut off"),
      expect.stringMatching(/(overloaded|failed) \(5\d\d/),
      "Whole",
    ]);
  });

  test("a stream that stalls is given up", async () => {
    const { model } = await connect([{ text: "Half", cut: "stall" }], { model: wire.model }, 150);
    const { step, heard } = ask(model);
    await step.catch(() => {});
    expect(heard).toContainEqual(expect.stringContaining("stalled. Trying again"));
  });

  test("an overflow asks for compaction, and teaches the context's size where it names one", async () => {
    const { model, requests } = await connect([wire.overflow], { model: wire.model });
    await expect(ask(model).step).rejects.toBeInstanceOf(ContextOverflow);
    expect([requests.length, model.contextSize]).toEqual([1, wire.contextSize]);
  });

  test("a refused key is named by its variable, and never shown", async () => {
    const { model } = await connect([wire.badKey], { model: wire.model });
    await expect(ask(model).step).rejects.toThrow(/refuses the key \(40\d: .*\[key hidden\]\)\. Check CODRA_API_KEY/);
  });

  test("a reply that is too long or is refused says so, and has no cost without a price", async () => {
    const { model } = await connect(
      wire.finishes.map((finish) => ({ text: "So", finish })),
      { model: wire.model },
    );
    const steps = [await ask(model).step, await ask(model).step];
    expect(steps.map(({ finish, usage }) => [finish, usage.cost])).toEqual([
      ["length", undefined],
      ["refused", undefined],
    ]);
  });

  test("a stop ends a stream at once", async () => {
    const { model, requests } = await connect([{ text: "Half", cut: "stall" }], { model: wire.model });
    const { step, heard, stop } = ask(model);
    await expect.poll(() => heard, { interval: 5 }).toEqual(["Half"]);
    stop();
    await expect(step).rejects.toMatchObject({ name: "AbortError" });
    expect(requests).toHaveLength(1);
  });
});

test("Anthropic's cache is marked at the system prompt, and at the ends of this request and the last", async () => {
  const { model, requests } = await connect([call, call], { model: "claude-sonnet-5-5" });
  const history: ModelMessage[] = [];
  for (let count = 0; count < 3; count++) {
    const { message, calls } = await ask(model, history).step;
    history.push(message, screenshot(calls[0]?.id));
  }
  const { system, messages, thinking } = requests[2]?.body ?? {};
  const isMarked = (part: unknown) => JSON.stringify(part).includes('"cache_control":{"type":"ephemeral"}');
  expect([system, messages].flat().map(isMarked)).toEqual([true, false, false, true, false, true]);
  expect(JSON.stringify(history)).not.toContain("cacheControl");
  expect(thinking).toEqual({ block_binding: { prefix_mismatch_behavior: "drop_block" } });
});

test("OpenAI stores nothing, and gets one cache key for a conversation", async () => {
  const { model, requests } = await connect([], { model: "gpt-5" });
  await ask(model).step;
  await ask(model).step;
  expect(requests[0]?.body).toMatchObject({
    store: false,
    include: ["reasoning.encrypted_content"],
    prompt_cache_key: expect.any(String),
  });
  expect(requests[1]?.body.prompt_cache_key).toBe(requests[0]?.body.prompt_cache_key);
});

test("Gemini gets its thought signature back", async () => {
  const { model, requests } = await connect([{ ...call, signature: "c2lnbmVk" }], { model: "gemini-3.5-flash" });
  const { message, calls } = await ask(model).step;
  await ask(model, [message, screenshot(calls[0]?.id)]).step;
  expect(JSON.stringify(requests[1]?.body)).toContain('"thoughtSignature":"c2lnbmVk"');
});

test("reasoning that a server no longer takes is left out, once", async () => {
  const stale = {
    status: 400,
    body: anthropic("invalid_request_error", "The block is bound to a different conversation"),
  };
  const { model, requests } = await connect([stale, stale], { model: "claude-opus-5" });
  const thought = { type: "reasoning" as const, text: "Hmm.", providerOptions: { anthropic: { signature: "c2ln" } } };
  const history: ModelMessage[] = [
    { role: "assistant", content: [thought, { type: "text", text: "Yes." }] },
    { role: "user", content: "Go on." },
  ];
  await expect(ask(model, history).step).rejects.toThrow("refuses the request");
  expect(requests.map(({ body }) => JSON.stringify(body).includes('"signature":"c2ln"'))).toEqual([true, false]);
});

test("a model that cannot see goes on without pictures", async () => {
  const blind = {
    status: 500,
    body: { error: { message: "image input is not supported - hint: provide the mmproj" } },
  };
  const { model, requests } = await connect([call, blind]);
  const { message, calls } = await ask(model).step;
  await ask(model, [message, screenshot(calls[0]?.id)]).step;
  expect(JSON.stringify(requests[2]?.body)).toMatch(/Taken\.\\n\[A picture is left out/);
  expect(JSON.stringify(requests[2]?.body)).not.toContain("UElD");
});

test("malformed calls reach the loop as they came, and leave a history that a server takes", async () => {
  const calls = [
    { tool: "read_file", input: '{"path": ', id: "same" },
    { tool: "no such/tool", input: "[1]", id: "same" },
  ];
  const { model, requests } = await connect([{ calls }, { ...call, id: "same" }]);
  const first = await ask(model).step;
  expect(first.calls).toMatchObject([{ input: '{"path": ' }, { name: "no such/tool", input: [1] }]);
  const second = await ask(model, [first.message, ...first.calls.map(({ id }) => screenshot(id))]).step;
  expect(new Set([...first.calls, ...second.calls].map(({ id }) => id)).size).toBe(3);
  const { messages } = requests[1]?.body ?? {};
  expect(messages).toMatchObject(["system", "user", "assistant", "tool", "tool", "user"].map((role) => ({ role })));
  expect(JSON.stringify(messages)).toContain('{"name":"no_such_tool","arguments":"{}"}');
});

test.each([
  [{ status: 429, headers: { "retry-after": "3600" } }, "Try again in 60 minutes."],
  [{ status: 429, headers: { "retry-after": new Date(Date.now() + 86_400_000).toUTCString() } }, /in 14\d\d minutes/],
  [{ status: 500, headers: { "x-should-retry": "false" } }, "failed (500"],
  [
    { status: 404, body: { error: { message: "model not found" } } },
    'has no model "default" (404: model not found). Name one',
  ],
  [{ status: 400, body: { error: { message: "gemma does not support tools" } } }, "cannot call tools"],
  [
    { status: 200, headers: { "content-type": "text/html" } },
    "did not answer with a model's stream. Check the base URL.",
  ],
  [{ status: 413 }, "does not fit the context"],
  [
    { event: { error: { message: "request (9000 tokens) exceeds the available context size (8192 tokens)" } } },
    "does not fit",
  ],
])("%j is not tried again", async (reply, sentence) => {
  const { model, requests } = await connect([reply]);
  await expect(ask(model).step).rejects.toThrow(sentence);
  expect(requests).toHaveLength(1);
});

test("a refusal that the server marks for a retry is tried again", async () => {
  const { model } = await connect([{ status: 400, headers: { "x-should-retry": "true" } }, { text: "Now" }]);
  expect((await ask(model).step).text).toBe("Now");
});

test("a reply with no end is given up", async () => {
  const { model } = await connect([{ text: "a".repeat(2_000_001), cut: "stall" }]);
  await expect(ask(model).step).rejects.toThrow("does not end");
});

test("a stop ends the wait before a retry", async () => {
  const { model } = await connect([{ status: 429, headers: { "retry-after": "200" } }]);
  const { step, heard, stop } = ask(model);
  await expect.poll(() => heard, { interval: 5 }).toEqual([expect.stringContaining("Trying again in 200 s.")]);
  stop();
  await expect(step).rejects.toMatchObject({ name: "AbortError" });
});
