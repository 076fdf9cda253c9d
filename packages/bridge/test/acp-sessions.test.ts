import { State } from "@compa/proto/request";
import { Progress, SessionState } from "@compa/proto/session";
import { expect, onTestFinished, test, vi } from "vitest";
import { acpPayload, acpRig, soon } from "./acp-rig.ts";
import { startTestBridge } from "./harness.ts";

const text = (words) => ({ type: "text", text: words });
const chunk = (who, words) => ({ sessionUpdate: `${who}_message_chunk`, content: text(words) });

async function opened(options = {}) {
  const bridge = await startTestBridge();
  const rig = acpRig(bridge, options);
  await rig.ready;
  return {
    bridge,
    rig,
    session: () => bridge.session(rig.session),
    lines: async () => (await bridge.timeline(rig.session)).map((item) => `${item.kind.case}: ${item.text}`),
    send: (words) =>
      bridge.owner.sessions.sendFollowUp({ session: rig.session, text: words, key: `k${Math.random()}` }),
  };
}

test("the timeline has the prompt, streamed replies, calls with their output, the to-do list and subagents", async () => {
  const { bridge, rig, session, lines } = await opened();
  const turn = await rig.prompt("Fix the tests");
  rig.update({ sessionUpdate: "agent_thought_chunk", content: text("Hmm") });
  rig.say("Let me ");
  rig.say("look.");
  rig.update({ sessionUpdate: "plan", entries: [{ content: "Test", status: "pending" }] });
  rig.update({
    sessionUpdate: "tool_call",
    toolCallId: "t",
    title: "Run",
    kind: "execute",
    rawInput: { command: "npm test" },
  });
  rig.update({
    sessionUpdate: "tool_call_update",
    toolCallId: "t",
    status: "failed",
    content: [{ type: "content", content: text("1 failed") }],
  });
  rig.update({ sessionUpdate: "plan", entries: [{ content: "Test", status: "completed" }] });
  rig.update({ sessionUpdate: "subagent_update", sessionId: "child", title: "Explorer", description: "Find it" });
  rig.update(chunk("agent", "Found it"), "child");
  rig.update({ sessionUpdate: "subagent_update", sessionId: "child", state: { state: "idle" } });
  rig.say("Shall I go on?");
  await turn.end();

  await soon(lines).toEqual([
    "prompt: Fix the tests",
    "reply: Let me look.",
    "todos: ",
    "tool: 1 failed",
    "run: Find it",
    "reply: Found it",
    "reply: Shall I go on?",
  ]);
  const [, , todos, tool, run, found] = await bridge.timeline(rig.session);
  expect(todos.kind.value.items).toMatchObject([{ text: "Test", progress: Progress.DONE }]);
  expect(tool.kind.value).toMatchObject({ title: "npm test", progress: Progress.FAILED });
  expect([run.kind.value.title, run.kind.value.progress, found.subagent]).toEqual([
    "Explorer",
    Progress.DONE,
    "Explorer",
  ]);
  expect(await session()).toMatchObject({
    agentLabel: "Scripted Agent",
    workspace: "/home/dev/shop",
    title: "Fix the tests",
    state: SessionState.DONE,
    announcement: { text: "Shall I go on?" },
  });
});

test("S25: the title and the mode are those in force, however they were set, also for a bridge that missed it", async () => {
  const availableModes = ["ask", "plan", "yolo"].map((id) => ({ id, name: id.toUpperCase() }));
  const { bridge, rig, session } = await opened({ opening: { modes: { currentModeId: "ask", availableModes } } });
  await soon(session).toMatchObject({ mode: "ASK" });
  await rig.call("session/set_mode", { sessionId: "s1", modeId: "plan" }, {});
  rig.update({ sessionUpdate: "session_info_update", title: "Prices" });
  await soon(session).toMatchObject({ mode: "PLAN", title: "Prices" });

  await bridge.stop();
  rig.update({
    sessionUpdate: "config_option_update",
    configOptions: [{ id: "m", category: "mode", currentValue: "yolo" }],
  });
  await rig.settle();
  await bridge.restart();
  await soon(session).toMatchObject({ mode: "YOLO", title: "Prices" });
});

test("S21: a replayed history is not shown again, yet the same prompt sent twice is", async () => {
  const { bridge, rig, session, lines } = await opened();
  const first = await rig.prompt("continue");
  rig.say("Done");
  await first.end();
  rig.editor.output.end();
  await soon(session).toMatchObject({ state: SessionState.GONE });

  const again = acpRig(bridge, { open: "session/load", replay: [chunk("user", "continue"), chunk("agent", "Do")] });
  await again.ready;
  again.say("ne");
  await again.settle();
  await soon(session).toMatchObject({ state: SessionState.DONE });
  await again.prompt("continue");
  again.say("More");
  await soon(lines).toEqual(["prompt: continue", "reply: Done", "prompt: continue", "reply: More"]);
  expect(again.editor.heard.filter(({ method }) => method === "session/update")).toHaveLength(4);
});

test("S22: follow-ups wait for the end of the turn, show in the editor, and their replies stay ours", async () => {
  const { rig, lines, send } = await opened();
  await rig.listening();
  const turn = await rig.prompt("Go");
  await send("First");
  await send("Second");
  await rig.settle();
  expect(rig.agent.heard.filter(({ method }) => method === "session/prompt")).toHaveLength(1);
  await turn.end();
  for (const words of ["First", "Second"]) {
    const ours = await rig.prompted();
    expect(ours.text).toBe(words);
    expect((await rig.editor.next("session/update")).params.update).toEqual(chunk("user", words));
    await ours.end();
  }
  expect(rig.editor.heard.filter(({ method }) => !method).map(({ id }) => id)).toEqual([0, 1, 2]);
  await soon(lines).toEqual(["prompt: Go", "followUp: First", "followUp: Second"]);
});

test("words between turns do not leave the session working", async () => {
  const { rig, session, lines, send } = await opened();
  rig.say("The mode has changed.");
  await soon(lines).toEqual(["reply: The mode has changed."]);
  expect((await session()).state).toBe(SessionState.DONE);
  await rig.listening();
  await send("Hello");
  expect((await rig.prompted()).text).toBe("Hello");
});

test("an interrupt cancels the turn, then its open request, and closes the editor's dialog", async () => {
  const { bridge, rig, session } = await opened();
  await rig.listening();
  const turn = await rig.prompt("Go");
  const asked = rig.ask(acpPayload("request-permission-claude"));
  await rig.card();
  await bridge.owner.sessions.interrupt({ session: rig.session });
  await asked.reply();
  expect(rig.agent.heard.slice(-2)).toMatchObject([
    { method: "session/cancel", params: { sessionId: "s1" } },
    { id: asked.id, result: { outcome: { outcome: "cancelled" } } },
  ]);
  await rig.editor.next("$/cancel_request");
  await turn.end({ result: { stopReason: "cancelled" } });
  await soon(session).toMatchObject({ state: SessionState.DONE, stopping: false, activity: "Interrupted." });
});

test("S8: a turn that fails says why and closes its card, and a closed session is gone", async () => {
  const { bridge, rig, session } = await opened();
  const turn = await rig.prompt("Go");
  rig.ask(acpPayload("request-permission-claude"));
  const card = await rig.card();
  await turn.end({ error: { code: -32603, message: "Internal error", data: { details: "No credit" } } });
  await soon(session).toMatchObject({
    state: SessionState.FAILED,
    announcement: { text: "Internal error: No credit" },
  });
  expect((await bridge.status(card)).state).toBe(State.WITHDRAWN);
  await rig.call("session/close", { sessionId: "s1" }, {});
  await soon(session).toMatchObject({ state: SessionState.GONE });
});

test.for([
  ["inside another proxy", { standingDown: true }],
  ["with another version of the protocol", { version: 2 }],
])("%s, messages pass and no session is shown", async ([, options]) => {
  const complaints = vi.spyOn(console, "error").mockReturnValue();
  onTestFinished(() => complaints.mockRestore());
  const { bridge, rig } = await opened(options);
  await rig.prompt("Go");
  rig.ask(acpPayload("request-permission-claude"));
  await rig.editor.next("session/request_permission");
  await rig.settle();
  await expect(bridge.timeline(rig.session)).rejects.toThrow("no such session");
});
