import { rmSync } from "node:fs";
import { State } from "@compa/proto/request";
import { Delivery, Progress, SessionState } from "@compa/proto/session";
import { expect, onTestFinished, test, vi } from "vitest";
import { consentFile } from "../src/agents/codex/consent.ts";
import { codexDaemon, codexPayload, THREAD } from "./codex-daemon.ts";
import { oneSessionBridge, optionIds, soon } from "./one-session.ts";

const COMMAND = "item-command-execution-request-approval";

async function inTurn() {
  const rig = await oneSessionBridge();
  const daemon = codexDaemon(rig.bridge);
  daemon.startTurn("Fix the tax rate");
  await daemon.attach();
  return { ...rig, daemon };
}

test("the daemon is dialled only between connect and disconnect, also if it starts later or restarts", async () => {
  const { bridge, session } = await oneSessionBridge();
  const daemon = codexDaemon(bridge);
  daemon.startTurn("Go");
  await daemon.listen();
  await daemon.hook("session-end");
  expect(daemon.calls("initialize")).toEqual([]);
  daemon.stop();
  daemon.consent();
  await daemon.hook("session-end");

  await daemon.listen();
  await soon(session).toMatchObject({ state: SessionState.WORKING });
  daemon.stop();
  await soon(session).toMatchObject({ state: SessionState.GONE });
  daemon.startTurn("Go again");
  await daemon.listen();
  await soon(session).toMatchObject({ state: SessionState.WORKING, cannotSend: "" });

  rmSync(consentFile(bridge.home));
  await soon(daemon.clients).toBe(0);
  await soon(session).toMatchObject({ state: SessionState.GONE });
}, 20_000);

test("S3: an answer at the desk withdraws the card, and a late tap sends nothing", async () => {
  const { bridge, daemon, card } = await inTurn();
  const { atDesk } = daemon.request(COMMAND);
  const shown = await card();
  atDesk();
  await soon(() => bridge.status(shown)).toMatchObject({ state: State.WITHDRAWN, reason: "Answered at the computer." });
  expect((await bridge.answer(shown, "deny", { text: "No" })).accepted).toBe(false);
  expect(daemon.calls("turn/steer")).toEqual([]);
});

test("S8, S21: after a restart a request is the same card, history shows once, and a repeated prompt twice", async () => {
  const { bridge, daemon, card, texts } = await inTurn();
  for (const words of ["One", "Two"]) {
    daemon.endTurn(words);
    daemon.startTurn("continue");
  }
  const { result } = daemon.request(COMMAND);
  const shown = await card();
  await bridge.restart();
  await soon(() => daemon.calls("thread/resume")).toHaveLength(2);
  await bridge.answer(shown, "allow");
  expect(await result).toEqual({ decision: "accept" });
  await soon(() => bridge.status(shown)).toMatchObject({ delivered: true });
  expect(await texts("prompt")).toEqual(["Fix the tax rate", "continue", "continue"]);
  expect(await texts("reply")).toEqual(["One", "Two"]);
  expect(await texts("request")).toHaveLength(1);
});

test("S8: losing the daemon closes the card, and a request that it still has gets a new one", async () => {
  const { bridge, daemon, card, session } = await inTurn();
  const { result } = daemon.request(COMMAND);
  const first = await card();
  daemon.hangUp();
  await soon(() => bridge.status(first)).toMatchObject({ reason: "The agent is no longer running." });
  await bridge.answer(await card(), "deny");
  expect(await result).toEqual({ decision: "decline" });
  expect((await session()).state).toBe(SessionState.WORKING);
});

test("a denial goes out even if its note is refused, and always-allow sends the rule that was shown", async () => {
  const { bridge, daemon, card } = await inTurn();
  daemon.refusals.set("turn/steer", "no active turn");
  const denied = daemon.request(COMMAND);
  await bridge.answer(await card(), "deny", { text: "Not now" });
  expect(await denied.result).toEqual({ decision: "decline" });
  // Its note keeps a rule of ours from taking the place of Codex's.
  const allowed = daemon.request(COMMAND, { networkApprovalContext: { host: "example.com" } });
  const shown = await card();
  expect(shown.options.at(-1)).toMatchObject({ lasting: true, detail: expect.stringContaining('starts with "touch"') });
  await bridge.answer(shown, "allow-always");
  expect(await allowed.result).toEqual({
    decision: { acceptWithExecpolicyAmendment: { execpolicy_amendment: ["touch"] } },
  });
});

test("a change to several files shows them all", async () => {
  const { daemon, card } = await inTurn();
  const changes = [
    ...codexPayload("server-item-started-file-change").params.item.changes,
    { path: "/home/dev/shop/src/new.js", kind: { type: "add" }, diff: "@@ new\n" },
    { path: "/home/dev/shop/old.js", kind: { type: "delete" }, diff: "old\n" },
  ];
  daemon.request("item-file-change-request-approval", { itemId: daemon.item("started-file-change", { changes }) });
  const { hunks, notes, path, otherPaths } = (await card()).action.kind.value;
  expect([path, ...otherPaths]).toEqual(changes.map((change) => change.path));
  expect(notes).toEqual(["Deletes old.js"]);
  expect(hunks.flatMap(({ lines }) => lines)).toEqual([
    ...["\\ Changes price.js", "-export const TAX = 0.21;", "+export const TAX = 0.22;"],
    ...["\\ Creates src/new.js", "+@@ new", "\\ Deletes old.js", "-old"],
  ]);
});

test.each([
  ["a change whose diff is unknown", "item-file-change-request-approval", {}],
  [
    "a question for a secret",
    "item-tool-request-user-input",
    { questions: [{ id: "p", question: "?", isSecret: true }] },
  ],
  ["a request to visit an address", "mcp-server-elicitation-request", { mode: "url", _meta: null }],
  ["a command in a new shape", COMMAND, { command: ["ls"] }],
  ["a request of a newer Codex", COMMAND, {}, "item/teleport/requestApproval"],
])("%s waits at the desk", async (_what, name, changes, method) => {
  const { daemon, card } = await inTurn();
  daemon.request(name, changes, method);
  expect(optionIds(await card())).toEqual([]);
});

test("a form is filled in, and further permissions last for the turn alone", async () => {
  const { bridge, daemon, card } = await inTurn();
  const requestedSchema = { type: "object", properties: { urgent: { type: "boolean" } } };
  const form = daemon.request("mcp-server-elicitation-request", { _meta: null, requestedSchema });
  await bridge.answer(await card(), "Yes");
  expect(await form.result).toMatchObject({ action: "accept", content: { urgent: true } });
  const permissions = { network: { enabled: true } };
  for (const [option, granted] of [
    ["allow", permissions],
    ["deny", {}],
  ]) {
    const { result } = daemon.request(COMMAND, { permissions }, "item/permissions/requestApproval");
    await bridge.answer(await card(), option);
    expect(await result).toEqual({ permissions: granted, scope: "turn" });
  }
});

test("S6, S25: approving a plan keeps the model and effort, and is not repeated after a restart", async () => {
  const { bridge, daemon, card, session } = await inTurn();
  daemon.settings.collaborationMode = { mode: "plan", settings: { reasoning_effort: "high" } };
  daemon.notify("thread/settings/updated", { threadSettings: daemon.settings });
  daemon.item("completed-plan");
  daemon.endTurn();
  const plan = await card();
  await bridge.answer(plan, "allow");
  const settings = { model: "gpt-6-sol", reasoning_effort: "high", developer_instructions: null };
  expect((await daemon.called("turn/start")).collaborationMode).toEqual({ mode: "default", settings });
  await soon(() => bridge.status(plan)).toMatchObject({ delivered: true });
  await bridge.restart();
  await soon(() => daemon.calls("thread/resume")).toHaveLength(2);
  daemon.notify("thread/name/updated", { threadName: "Taxes" });
  await soon(session).toMatchObject({ title: "Taxes", state: SessionState.DONE });
  expect(daemon.calls("turn/start")).toHaveLength(1);
});

test("the timeline has streamed replies, tools, diffs, to-do lists, unknown items and a failure", async () => {
  const { daemon, items, texts, session } = await inTurn();
  for (const delta of ["Look", "ing"]) daemon.notify("item/agentMessage/delta", { itemId: "m", delta });
  await soon(() => texts("reply")).toEqual(["Looking"]);
  for (const status of ["pending", "completed"])
    daemon.notify("turn/plan/updated", { plan: [{ step: "Fix", status }] });
  daemon.item("completed-file-change");
  daemon.item("completed-mcp-tool-call");
  daemon.item("completed-plan", { type: "teleport" });
  daemon.endTurn("", { status: "failed", error: { message: "Quota exceeded" } });
  await soon(session).toMatchObject({ state: SessionState.FAILED, activity: "Quota exceeded" });
  expect((await items("tool")).map(({ kind, text }) => [kind.value.title, text])).toEqual([
    ["Edit price.js", ""],
    ["Use create_issue from tracker", "Created issue 42"],
    ["Use teleport", ""],
  ]);
  expect(await items("todos")).toMatchObject([{ kind: { value: { items: [{ progress: Progress.DONE }] } } }]);
});

test("S4: a subagent's request is in its parent's session, and its end does not end the turn", async () => {
  const { bridge, daemon, card, items, session, texts } = await inTurn();
  daemon.spawn("child", "explorer");
  const { result } = daemon.request(COMMAND, { threadId: "child" });
  const shown = await card();
  expect(shown).toMatchObject({ subagent: "explorer", session: (await session()).id });
  await bridge.answer(shown, "allow");
  await result;
  daemon.endTurn("Found it", {}, "child");
  await soon(() => items("run")).toMatchObject([{ text: "Found it", kind: { value: { progress: Progress.DONE } } }]);
  expect(await bridge.sessions()).toMatchObject([{ state: SessionState.WORKING }]);
  expect(await texts("prompt")).toEqual(["Fix the tax rate"]);
});

test("a follow-up that Codex refuses is shown as failed", async () => {
  const { daemon, send, items } = await inTurn();
  daemon.refusals.set("turn/start", "thread not found");
  await send("Go on");
  daemon.endTurn("Done");
  const value = { delivery: Delivery.FAILED, reason: "Codex did not take it: thread not found." };
  await soon(() => items("followUp")).toMatchObject([{ kind: { value } }]);
});

test("an idle thread is let go so that it can close, and is followed again when it wakes", async () => {
  const { daemon, session, texts } = await inTurn();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  daemon.endTurn("Done");
  await soon(session).toMatchObject({ state: SessionState.DONE });
  vi.advanceTimersByTime(30_000);
  vi.useRealTimers();
  await daemon.called("thread/unsubscribe");
  daemon.notify("thread/status/changed", { status: { type: "active" } });
  await soon(() => daemon.calls("thread/resume")).toHaveLength(2);
  daemon.notify("thread/closed", {});
  await soon(session).toMatchObject({ state: SessionState.GONE });
  expect(await texts("reply")).toEqual(["Done"]);
});

test("S21: a session that hooks began shows once, and has one card, when the daemon takes it over", async () => {
  const { bridge, card, texts } = await oneSessionBridge();
  const daemon = codexDaemon(bridge);
  await daemon.hook("user-prompt-submit");
  await daemon.hook("pre-tool-use-bash");
  await daemon.hook("permission-request-bash");
  expect(optionIds(await card())).toEqual([]);
  daemon.startTurn("Fix the tax rate", THREAD, codexPayload("hook-stop").turn_id);
  daemon.item("started-command-execution", { id: codexPayload("hook-pre-tool-use-bash").tool_use_id });
  daemon.request(COMMAND);
  await daemon.attach();
  await soon(async () => optionIds(await card())).toContain("allow");
  await daemon.hook("user-prompt-submit");
  expect(await texts("prompt")).toEqual(["Fix the tax rate"]);
  expect(await texts("tool")).toHaveLength(1);
});
