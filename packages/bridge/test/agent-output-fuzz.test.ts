// What agents say outside their hooks, mutated: the messages of Codex's daemon, and Gemini's transcript.
import { randomUUID } from "node:crypto";
import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { mutatedJson, mutatedText } from "../../../fuzz/mutate.ts";
import { runs } from "../../../fuzz/runs.ts";
import { Log } from "../src/log.ts";
import { codexDaemon, codexPayload, THREAD } from "./codex-daemon.ts";
import { geminiPlayer } from "./gemini-player.ts";
import { scratchFolder } from "./harness.ts";
import { oneSessionBridge, soon } from "./one-session.ts";

const FEW = { minLength: 1, maxLength: 4 };

/** Returns what has been logged as an error since it was last asked. */
function watchErrors() {
  const errors = vi.spyOn(Log.prototype, "error");
  onTestFinished(() => errors.mockRestore());
  return () => errors.mock.calls.splice(0).map(([text, error]) => `${text}: ${error?.stack}`);
}

test("a mutated message of Codex's daemon breaks nothing, and gets no answer", async () => {
  const { bridge, session } = await oneSessionBridge();
  const daemon = codexDaemon(bridge);
  daemon.startTurn("Fix the tax rate");
  await daemon.attach();
  const errors = watchErrors();
  const samples = readdirSync(join(import.meta.dirname, "payloads/codex"))
    .filter((file) => file.startsWith("server-"))
    .map((file) => codexPayload(file.replace(".json", "")));
  const messages = samples.map(({ params, ...message }) =>
    mutatedJson(fc.constant({ ...params, threadId: THREAD })).map((params) => ({ ...message, params })),
  );
  const results = [];
  const property = fc.asyncProperty(fc.array(fc.oneof(...messages), FEW), async (all) => {
    daemon.startTurn("Go on");
    for (const message of all) {
      if (message.id === undefined) daemon.send(message);
      else void daemon.ask(message).result.then((result) => results.push(result));
    }
    const threadName = randomUUID();
    daemon.notify("thread/name/updated", { threadName });
    await soon(session).toMatchObject({ title: threadName });
    // What was stored can still be sent to a phone.
    await Promise.all([bridge.pending(), bridge.timeline(THREAD)]);
    daemon.endTurn("Done");
    expect([errors(), results]).toEqual([[], []]);
  });
  await fc.assert(property, { ...runs(9, 8), includeErrorInReport: true });
  await soon(() => bridge.pending()).toEqual([]);
});

test("a mutated line of Gemini's transcript breaks nothing, and the next is still read", async () => {
  const { bridge, texts } = await oneSessionBridge();
  const transcript = join(scratchFolder(), "session.jsonl");
  const run = geminiPlayer(bridge, { transcript_path: transcript });
  const errors = watchErrors();
  const record = (type, content) => ({ id: type, timestamp: new Date(bridge.now()).toISOString(), type, content });
  const sample = fc.constantFrom(
    record("user", [{ text: "hello" }]),
    record("gemini", "Let me look."),
    record("error", "Quota exceeded."),
    record("info", "Request cancelled."),
  );
  const asLine = (values) => values.map((value) => JSON.stringify(value));
  const lines = fc.array(fc.oneof(asLine(mutatedJson(sample)), mutatedText(asLine(sample))), FEW);
  const property = fc.asyncProperty(lines, async (all) => {
    await run("before-agent");
    const words = randomUUID();
    const last = JSON.stringify({ ...record("gemini", words), id: words });
    appendFileSync(transcript, `${[...all, last].join("\n")}\n`);
    await run("after-tool-shell");
    expect(await texts("reply")).toContain(words);
    expect(errors()).toEqual([]);
  });
  await fc.assert(property, { ...runs(9, 8), includeErrorInReport: true });
});
