import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { State } from "@compa/proto/request";
import { Progress, SessionState } from "@compa/proto/session";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readJsonLines } from "../src/agents/json-lines.ts";
import { geminiPlayer } from "./gemini-player.ts";
import { claudePayload, scratchFolder } from "./harness.ts";
import { oneSessionBridge, optionIds, soon } from "./one-session.ts";

async function inTurn() {
  const rig = await oneSessionBridge();
  const transcript = join(scratchFolder(), "session.jsonl");
  function record(id, type, content) {
    const timestamp = new Date(rig.bridge.now() + 1).toISOString();
    appendFileSync(transcript, `${JSON.stringify({ id, timestamp, type, content })}\n`);
  }
  record("old", "gemini", "From an earlier day");
  const run = geminiPlayer(rig.bridge, { transcript_path: transcript });
  await run("before-agent");
  record("prompt", "user", [{ text: "hello" }]);
  return { ...rig, run, record };
}

test("S34: a dialog makes a card with no options, which only its own call's end closes", async () => {
  const { bridge, run, card, session, items } = await inTurn();
  expect(await (await run("before-tool-shell")).said).toBeUndefined();
  await run("before-tool-shell", { tool_input: { command: "ls" } });
  await run("notification-exec");
  const shown = await card();
  expect(shown).toMatchObject({
    options: [],
    reason: "Run it",
    action: { kind: { value: { command: "touch a.txt" } } },
  });
  expect(await session()).toMatchObject({
    watchOnly: expect.stringContaining("Only the desk can allow"),
    cannotInterrupt: expect.stringContaining("at the computer"),
  });
  await run("after-tool-shell", { tool_input: { command: "ls" } });
  expect((await bridge.status(shown)).state).toBe(State.PENDING);
  await run("after-tool-shell", { tool_input: { command: "touch b.txt" } });
  expect(await bridge.status(shown)).toMatchObject({ state: State.WITHDRAWN, reason: "Answered at the computer." });
  expect((await items("tool"))[0]).toMatchObject({
    text: expect.stringMatching(/^Output: hi\nExit Code: 3/),
    kind: { value: { progress: Progress.FAILED } },
  });
});

test("an edit's dialog shows its diff, and a question's shows the question", async () => {
  const { run, card } = await inTurn();
  await run("notification-edit");
  expect((await card()).action.kind.value.hunks[0].lines).toEqual(["-hello", "+hello shop"]);
  await run("before-agent");
  await run("before-tool-ask-user");
  await run("notification-exec", { details: { type: "ask_user", title: "Ask User" } });
  expect(await card()).toMatchObject({
    options: [],
    action: { kind: { value: { items: [{ text: "Which database" }] } } },
  });
});

test("Esc, which fires no hook, closes the card and ends the turn", async () => {
  const { bridge, run, record, card, session } = await inTurn();
  await run("notification-exec");
  await card();
  record("esc", "info", "Request cancelled.");
  await soon(session).toMatchObject({ state: SessionState.DONE, activity: "Interrupted." });
  expect(await bridge.pending()).toEqual([]);
});

test("while away a read is not held, and leaving an action to Gemini gives no opinion", async () => {
  const { bridge, run, away } = await inTurn();
  await away(true);
  const read = await run("before-tool-shell", { tool_name: "read_file", tool_input: { file_path: "a.txt" } });
  expect(read.request).toBeUndefined();
  const write = { tool_name: "write_file", tool_input: { file_path: "a.txt", content: "hi\n" } };
  const { request, said } = await run("before-tool-shell", write);
  expect([request.title, ...optionIds(request)]).toEqual(["Create a.txt", "deny", "desk"]);
  await bridge.answer(request, "desk");
  expect(await said).toBeUndefined();
});

test("an interrupt stops a held action", async () => {
  const { run, away, interrupt, session } = await inTurn();
  await away(true);
  const { said } = await run("before-tool-shell");
  await interrupt();
  expect(await said).toMatchObject({ continue: false });
  expect(await session()).toMatchObject({ state: SessionState.DONE, stopping: false });
});

test("S21: replies come from the log once each, without its history, across a restart", async () => {
  const { bridge, run, record, texts } = await inTurn();
  record("a", "gemini", "Looking");
  await run("before-tool-shell");
  await bridge.restart();
  record("a", "gemini", "Looking");
  record("b", "gemini", "Done.");
  await run("after-agent", { prompt_response: "Looking\nDone." });
  expect(await texts("reply")).toEqual(["Looking", "Done."]);
});

test("while away a finished turn waits for a follow-up, and no words show twice", async () => {
  const { run, away, send, texts, session } = await inTurn();
  await away(true);
  const held = await run("after-agent", { prompt_response: "Shall I go on?" });
  await send("Yes");
  expect(await held.said).toEqual({ decision: "deny", reason: "Yes" });
  await run("before-agent", { prompt: "Yes" });
  const last = await run("after-agent", { prompt_response: "Shall I go on?\nAll done" });
  expect(await session()).toMatchObject({ state: SessionState.DONE, cannotSend: "" });
  await away(false);
  expect(await last.said).toBeUndefined();
  await expect(send("More")).rejects.toThrow("cannot be woken");
  expect(await texts("prompt")).toEqual(["hello"]);
  expect(await texts("reply")).toEqual(["Shall I go on?", "All done"]);
});

test("a to-do list changes in place", async () => {
  const { run, items } = await inTurn();
  for (const status of ["pending", "completed"]) {
    const call = { tool_name: "write_todos", tool_input: { todos: [{ description: "Fix", status }] } };
    for (const name of ["before-tool-shell", "after-tool-shell"]) await run(name, call);
  }
  expect(await items("todos")).toMatchObject([{ kind: { value: { items: [{ progress: Progress.DONE }] } } }]);
  expect(await items("tool")).toEqual([]);
});

test("another agent's payload makes no session", async () => {
  const { bridge } = await oneSessionBridge();
  await bridge.hook(claudePayload("pre-tool-use-bash"), { agent: "gemini" });
  expect(await bridge.sessions()).toEqual([]);
});

test("a log gives each line once, however its writes were split", () => {
  const folder = scratchFolder();
  let count = 0;
  const property = fc.property(
    fc.array(fc.string({ unit: "grapheme" })),
    fc.integer({ min: 1, max: 60 }),
    (lines, step) => {
      const path = join(folder, String(count++));
      const bytes = Buffer.from(lines.map((line) => `${JSON.stringify(line)}\r\n`).join(""));
      const read = [];
      for (let written = 0, end = 0; written < bytes.length; written += step) {
        appendFileSync(path, bytes.subarray(written, written + step));
        const next = readJsonLines(path, end);
        read.push(...next.values);
        end = next.end;
      }
      expect(read).toEqual(lines);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 30 });
});
