import { Effect, State } from "@compa/proto/request";
import { expect, test } from "vitest";
import { proposedAction } from "../src/acp/tool-call.ts";
import { acpPayload, acpRig, soon } from "./acp-rig.ts";
import { startTestBridge } from "./harness.ts";

const CLAUDE = acpPayload("request-permission-claude");
const selected = (optionId) => ({ outcome: { outcome: "selected", optionId } });

async function working() {
  const bridge = await startTestBridge();
  const rig = acpRig(bridge);
  await rig.ready;
  const turn = await rig.prompt("Go");
  /** Raises a request, answers its card, and gives both the card and what the agent was told. */
  async function answered(params, optionId, more = {}, method = undefined) {
    const asked = rig.ask(params, method);
    const card = await rig.card();
    await bridge.answer(card, optionId, more);
    return { card, asked, result: (await asked.reply()).result };
  }
  return { bridge, rig, turn, answered };
}

test("each real agent's request is a command card whose options go by kind", async () => {
  const { answered } = await working();
  const theirIds = {
    claude: { allow: "allow-once", deny: "reject" },
    codex: { allow: "allow_once", deny: "cancel" },
    copilot: { allow: "allow_once", deny: "reject_once" },
    gemini: { allow: "proceed_once", deny: "cancel" },
    "opencode-v1": { allow: "once", deny: "reject" },
    "opencode-v2": { allow: "once", deny: "reject" },
  };
  for (const [name, ids] of Object.entries(theirIds)) {
    for (const [ours, theirs] of Object.entries(ids)) {
      const { card, result } = await answered(acpPayload(`request-permission-${name}`), ours);
      expect(result, name).toEqual(selected(theirs));
      expect(card.agentLabel).toBe("Scripted Agent");
      expect(card.action.kind.value).toMatchObject({ command: "touch a.txt", cwd: "/home/dev/shop" });
      expect(card.options.slice(0, 2).map(({ id }) => id)).toEqual(["allow", "deny"]);
      for (const { id, lasting, detail } of card.options)
        expect([lasting, !!detail]).toEqual(Array(2).fill(!(id in ids)));
    }
  }
});

test("the agent's own lasting option stays where no rule of ours can stand for the action, and is replaced elsewhere", async () => {
  const { answered } = await working();
  const asked = acpPayload("request-permission-opencode-v1");
  const noted = { toolCallId: "2", kind: "execute", rawInput: { command: "touch a.txt", unsandboxed: true } };
  expect((await answered({ ...asked, toolCall: noted }, "allow-always")).result).toEqual(selected("always"));
  expect((await answered(asked, "allow-always")).result).toEqual(selected("once"));
});

test("when the phone is first, the editor's dialog is cancelled and its late reply is dropped", async () => {
  const { bridge, rig, answered } = await working();
  const { card, asked } = await answered(CLAUDE, "deny");
  expect((await rig.editor.next("$/cancel_request")).params).toEqual({ requestId: asked.id });
  rig.editor.send({ id: asked.id, result: selected("allow-once") });
  await soon(async () => (await bridge.status(card)).delivered).toBe(true);
  expect(asked.replies().map(({ result }) => result)).toEqual([selected("reject")]);
});

test("S3: when the editor is first, the card closes as answered at the computer and a late tap does nothing", async () => {
  const { bridge, rig } = await working();
  const asked = rig.ask(CLAUDE);
  const card = await rig.card();
  rig.editor.send({ id: asked.id, result: selected("reject") });
  await rig.settle();
  const { accepted, status } = await bridge.answer(card, "allow");
  expect({ accepted, ...status }).toMatchObject({ accepted: false, reason: "Answered at the computer." });
  expect(asked.replies().map(({ result }) => result)).toEqual([selected("reject")]);
});

test("an editor that answers at once leaves no card, and nor does an agent that takes its request back", async () => {
  const { bridge, rig } = await working();
  rig.editor.send({ id: rig.ask(CLAUDE).id, result: selected("allow-once") });
  const toolCall = { toolCallId: "2", kind: "execute", rawInput: { command: "touch b.txt" } };
  const second = rig.ask({ ...CLAUDE, toolCall });
  await soon(() => bridge.pending()).toMatchObject([{ action: { kind: { value: { command: "touch b.txt" } } } }]);
  const card = await rig.card();
  rig.agent.send({ method: "$/cancel_request", params: { requestId: second.id } });
  await soon(() => bridge.status(card)).toMatchObject({ state: State.WITHDRAWN, reason: "The agent stopped waiting." });
});

test("a denial's note is the next prompt, once the turn has ended", async () => {
  const { rig, turn, answered } = await working();
  await answered(CLAUDE, "deny", { text: "Use b.txt" });
  await rig.settle();
  expect(rig.agent.heard.filter(({ method }) => method === "session/prompt")).toHaveLength(1);
  await turn.end({ result: { stopReason: "cancelled" } });
  expect((await rig.prompted()).text).toBe("Use b.txt");
});

test("an agent that takes notes gets one with the denial, and its phase shows", async () => {
  const { bridge, rig, turn } = await working();
  rig.update({ sessionUpdate: "session_info_update", _meta: { "compa/phase": "verify" } });
  const asked = rig.ask({ ...CLAUDE, _meta: { "compa/takesNote": true } });
  await bridge.answer(await rig.card(), "deny", { text: "Use b.txt" });
  expect((await asked.reply()).result._meta).toEqual({ "compa/note": "Use b.txt" });
  await turn.end();
  expect(rig.agent.heard.filter(({ method }) => method === "session/prompt")).toHaveLength(1);
  expect((await bridge.session(rig.session)).phase.name).toBe("verify");
});

test("a request is merged with its call's updates, and one that says nothing cannot be allowed", async () => {
  const { rig, answered } = await working();
  rig.update({ sessionUpdate: "tool_call", toolCallId: "m", title: "mcp__shop__refund", rawInput: { order: 7 } });
  const merged = await answered({ ...CLAUDE, toolCall: { toolCallId: "m", title: null } }, "allow");
  expect(merged.card.title).toBe("Use refund from shop");
  expect(JSON.parse(merged.card.action.kind.value.input)).toEqual({ order: 7 });
  const blind = await answered({ ...CLAUDE, toolCall: { toolCallId: "unheard-of" } }, "deny");
  expect(blind.card.options.map(({ effect }) => effect)).toEqual([Effect.DENY]);
});

test("a card hides nothing that the call would do", async () => {
  const { answered } = await working();
  const shown = async (toolCall) =>
    (await answered({ ...CLAUDE, toolCall: { toolCallId: String(Math.random()), title: "T", ...toolCall } }, "allow"))
      .card;
  const diff = (path) => ({ type: "diff", path, oldText: "a\nb\n", newText: "a\nc\n" });

  const rawInput = { command: ["sh", "-c", "echo 'x'"], cwd: "sub", unsandboxed: true };
  expect((await shown({ kind: "execute", rawInput })).action.kind.value).toMatchObject({
    command: `sh -c 'echo '\\''x'\\'''`,
    cwd: "/home/dev/shop/sub",
    notes: ["unsandboxed: true"],
  });
  const edit = await shown({ kind: "edit", content: [diff("/home/dev/shop/a.js")] });
  expect([edit.title, edit.action.kind.value.hunks[0].lines]).toEqual(["Edit a.js", [" a", "-b", "+c"]]);
  const both = await shown({ kind: "edit", content: [diff("/a.js"), diff("/b.js")] });
  expect(both.action.kind.value).toMatchObject({ path: "/a.js", otherPaths: ["/b.js"] });
  expect(both.action.kind.value.hunks[0].lines.join("\n")).toMatch(/a\.js.*newText.*b\.js.*newText/s);
  const plan = await shown({ kind: "switch_mode", rawInput: { plan: "# Steps" } });
  expect([plan.action.kind.value.markdown, ...plan.options.map(({ label }) => label)]).toEqual([
    "# Steps",
    "Approve",
    "Send back",
  ]);
});

test("a form is one question, and other words go to its field for them", async () => {
  const { answered } = await working();
  const form = (name, ...answer) => answered(acpPayload(`elicitation-${name}`), ...answer, "elicitation/create");
  const claude = await form("claude", "reply", { replies: [{ choices: ["SQLite"], text: "in memory" }] });
  expect(claude.card.action.kind.value.items).toMatchObject([{ text: "Which database?", header: "Database" }]);
  expect(claude.result).toEqual({
    action: "accept",
    content: { question_0: "SQLite", question_0_custom: "in memory" },
  });
  const opencode = await form("opencode-v2", "reply", { text: "DuckDB" });
  expect(opencode.card.action).toEqual(claude.card.action);
  expect(opencode.result.content).toEqual({ q0_custom: "DuckDB" });
  expect((await form("opencode-v2", "deny", {})).result).toEqual({ action: "decline" });
});

test("a sign-in waits at the desk", async () => {
  const { rig } = await working();
  rig.ask({ mode: "url", message: "Sign in", url: "https://example.test", elicitationId: "1" }, "elicitation/create");
  expect((await rig.card()).options).toEqual([]);
});

test("S8: a card works after a restart of the bridge", async () => {
  const { bridge, rig } = await working();
  const asked = rig.ask(CLAUDE);
  const card = await rig.card();
  await bridge.restart();
  await bridge.answer(card, "allow");
  expect((await asked.reply()).result).toEqual(selected("allow-once"));
  await soon(async () => (await bridge.status(card)).delivered).toBe(true);
});

test("S15: with no bridge the editor answers as ever, and a bridge that starts later shows what still waits", async () => {
  const bridge = await startTestBridge();
  await bridge.stop();
  const rig = acpRig(bridge);
  await rig.ready;
  await rig.prompt("Go");
  const [first, second] = [rig.ask(CLAUDE), rig.ask(acpPayload("request-permission-codex"))];
  await rig.editor.next("session/request_permission");
  rig.editor.send({ id: first.id, result: selected("reject") });
  expect((await first.reply()).result).toEqual(selected("reject"));
  expect(second.replies()).toEqual([]);

  await bridge.restart();
  await bridge.answer(await rig.card(), "allow");
  expect((await second.reply()).result).toEqual(selected("allow_once"));
  expect(await bridge.pending()).toEqual([]);
});

test.each([
  ["edit", { replace_all: true }, { content: [{ type: "diff", path: "a", oldText: "false", newText: "true" }] }],
  ["read", { command: "cat a > /tmp/x" }, { locations: [{ path: "a" }] }],
  ["fetch", { url: "https://example.invalid", method: "DELETE" }, {}],
])("input that the card of a %s would hide is shown whole instead", (kind, rawInput, more) => {
  const { kind: shown } = proposedAction({ toolCallId: "1", kind, rawInput, ...more }, "/shop");
  expect(shown.case).toBe(kind === "edit" ? "edit" : "tool");
  expect(shown.value.input ?? shown.value.hunks[0].lines.join("\n")).toContain(Object.keys(rawInput).at(-1));
});
