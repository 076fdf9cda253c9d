import type { ModelMessage } from "ai";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compact, isNearlyFull } from "../src/model/compaction.ts";
import { ContextOverflow, type Model, OUR_MARK } from "../src/model/model.ts";
import { connect } from "./model-client.ts";

const { signal } = new AbortController();
const usage = { inputTokens: 0, outputTokens: 0, cachedReadTokens: 0, cachedWriteTokens: 0 };
const user = (content: string): ModelMessage => ({ role: "user", content });

function exchange(name: string, sizes: number[]): ModelMessage[] {
  const calls = sizes.map((size, index) => ({
    size,
    named: { toolCallId: `${name}-${index}`, toolName: "read_file" },
  }));
  return [
    { role: "assistant", content: calls.map(({ named }) => ({ type: "tool-call", ...named, input: {} })) },
    ...calls.map(
      ({ named, size }): ModelMessage => ({
        role: "tool",
        content: [{ type: "tool-result", ...named, output: { type: "text", value: "a😀".repeat(size / 5) } }],
      }),
    ),
  ];
}

const idsOf = (messages: ModelMessage[], type: string): string[] =>
  messages.flatMap(({ content }) => [content].flat().flatMap((part) => (part.type === type ? part.toolCallId : [])));

/** It takes at most `limit` characters, whatever it claims. */
function summariser(text: string, limit: number, heard: string[] = []): Model {
  return {
    id: "summariser",
    contextSize: 8192,
    async step({ messages }) {
      const sent = String(messages[0]?.content);
      if (sent.length > limit) throw new ContextOverflow();
      heard.push(sent);
      return { message: { role: "assistant", content: text }, text, calls: [], usage, finish: "done" };
    },
  };
}

test("any history ends up small, with its task and last prompt, and with each call beside its result", async () => {
  const sizes = fc.array(fc.oneof(fc.nat(500), fc.nat(60_000)), { minLength: 1, maxLength: 3 });
  const steps = fc.array(fc.option(sizes), { maxLength: 25 });
  const summary = fc.constantFrom("", "Read things.", "long ".repeat(20_000));
  await fc.assert(
    fc.asyncProperty(steps, summary, fc.constantFrom(0, 5000, 1e9), async (script, text, limit) => {
      const history = [
        user("The task."),
        ...script.flatMap((each, at) => (each ? exchange(`c${at}`, each) : user(`Prompt ${at}.`))),
      ];
      const model = summariser(text, limit);
      const once = await compact(model, history, signal);
      for (const { messages } of [once, await compact(model, once.messages, signal)]) {
        const json = JSON.stringify(messages);
        expect(idsOf(messages, "tool-result")).toEqual(idsOf(messages, "tool-call"));
        expect(messages[0]?.content[0]).toEqual({ type: "text", text: "The task." });
        expect(json).toContain(history.findLast(({ role }) => role === "user")?.content);
        expect(json).not.toMatch(/\\ud[89a-f]/);
        expect(isNearlyFull({ ...model, contextSize: model.contextSize * 0.7 }, undefined, messages)).toBe(false);
      }
    }),
    { seed: 38, numRuns: 60 },
  );
});

test("a second summary is made from the whole of the first, and our own old notes are not kept as the person's", async () => {
  const heard: string[] = [];
  const summary = "Found it in a.js. ".repeat(100).trim();
  const model = summariser(summary, 1e9, heard);
  const many = (name: string) => Array.from({ length: 200 }, (_, at) => exchange(name + at, [1000])).flat();
  const once = await compact(model, [user("The task."), user(`${OUR_MARK}You are in research.`), ...many("a")], signal);
  const { messages } = await compact(model, [...once.messages, ...many("b")], signal);
  expect(heard[1]).toContain(summary);
  expect(messages[0]?.content).toMatchObject([{ text: "The task." }, { text: expect.stringContaining(summary) }]);
  expect(idsOf(messages, "tool-call").at(-1)).toBe("b199-0");
});

test("a history far larger than the server's real context is summarised once the server has named its size", async () => {
  const message = "This model's maximum context length is 4096 tokens.";
  const script = [
    { side: true, status: 400, body: { error: { message } } },
    { side: true, text: "Read 50 files." },
  ];
  const { model, requests } = await connect(script);
  const history = [user("The task."), ...Array.from({ length: 50 }, (_, at) => exchange(`c${at}`, [100_000])).flat()];
  const compacted = await compact(model, history, signal);
  expect(JSON.stringify(requests[1]?.body).length).toBeLessThan(4096 * 3);
  expect(JSON.stringify(compacted.messages)).toContain("Read 50 files.");
  expect(compacted.usage.inputTokens).toBe(10);
});

test("the context is nearly full by the server's count and what came since, or by our own where it gives none", () => {
  const model = summariser("", 0);
  const counted = { ...usage, inputTokens: 1000, cachedReadTokens: 5000 };
  expect(isNearlyFull(model, counted, exchange("a", [100]))).toBe(false);
  expect(isNearlyFull(model, counted, exchange("a", [4000]))).toBe(true);
  expect(isNearlyFull(model, usage, [...exchange("a", [30_000]), ...exchange("b", [10])])).toBe(true);
});
