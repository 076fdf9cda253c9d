// The payloads here were written from each editor's documentation. No editor was run.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect, State } from "@compa/proto/request";
import { SessionState } from "@compa/proto/session";
import { Code } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { isOurMcpTool } from "../src/guard/own-tools.ts";
import { documentedPayload } from "./editor-player.ts";
import { scratchFolder, startTestBridge } from "./harness.ts";

const EDITORS = ["cursor", "vscode", "antigravity", "windsurf", "kiro"];
const PATIENCE = { timeout: 10_000, interval: 10 };

async function working(name, { away }) {
  const bridge = await startTestBridge();
  const driver = (await import(`./contracts/${name}.ts`)).default(bridge);
  await driver.prompt("Fix the prices");
  const setAway = (away) => bridge.owner.inbox.setAway({ away });
  await setAway(away);
  const session = async () => (await bridge.sessions())[0];
  const send = async (text) => bridge.owner.sessions.sendFollowUp({ session: (await session()).id, text, key: text });
  const hook = (event, changes) => bridge.hook(documentedPayload(name, event, changes), { agent: name });
  return { bridge, driver, setAway, session, send, hook };
}

test.each(EDITORS)("S34: at the desk %s is not held, and its session is marked watch only", async (name) => {
  const { bridge, driver, session } = await working(name, { away: false });
  expect(await (await driver.askShell("npm run deploy")).verdict).toEqual({ effect: "none" });
  expect(await bridge.pending()).toEqual([]);
  expect((await session()).watchOnly).toContain("Turn on Away");
});

test("S34: while away, only an editor that can be approved stops being watch only, and only for that long", async () => {
  const vscode = await working("vscode", { away: true });
  await vscode.hook("gate");
  expect((await vscode.session()).watchOnly).toBe("");
  await vscode.setAway(false);
  expect((await vscode.session()).watchOnly).toContain("Turn on Away");
  const cursor = await working("cursor", { away: true });
  await cursor.hook("gate");
  expect((await cursor.session()).watchOnly).toContain("only the desk can answer");
});

test("a held action that is left to the editor, expires, or outlasts Away gets no opinion", async () => {
  const { bridge, setAway, hook } = await working("vscode", { away: true });
  const endings = [
    (request) => bridge.answer(request, request.options.find(({ effect }) => effect === Effect.DESK).id),
    () => bridge.advance(86_380_000),
    () => setAway(false).then(() => bridge.advance(16_000)),
  ];
  for (const [index, end] of endings.entries()) {
    await setAway(true);
    const { request, reply } = await hook("gate", { tool_use_id: `call-${index}` });
    await end(request);
    expect((await reply).output).toBe("");
    expect((await bridge.status(request)).state).not.toBe(State.ANSWERED);
  }
});

test("reads, our own MCP tools and Cursor's second gate make no card", async () => {
  const { bridge, hook } = await working("cursor", { away: true });
  await hook("gate", { tool_name: "Read", tool_input: { file_path: "a.js" } });
  await hook("gate", { tool_name: "MCP:ask_human", tool_use_id: "call-2" });
  await hook("shellGate");
  expect(await bridge.pending()).toEqual([]);
});

test.each(["cursor", "vscode"])(
  "%s running Claude Code's hooks makes no second session, card or reply",
  async (name) => {
    const { bridge } = await working(name, { away: true });
    for (const hook_event_name of ["UserPromptSubmit", "PreToolUse", "PermissionRequest", "Stop"]) {
      const payload = documentedPayload(name, "gate", { hook_event_name, session_id: "same", prompt: "Hello" });
      const { request, reply } = await bridge.hook(payload, { agent: "claude-code" });
      expect(request).toBeUndefined();
      expect((await reply).output).toBe("");
    }
    expect((await bridge.sessions()).map(({ agent }) => agent)).toEqual([name]);
  },
);

test("an edit shows as a diff, unless a field that we do not know could change it", async () => {
  const { hook } = await working("vscode", { away: true });
  const filePath = join(scratchFolder(), "price.js");
  writeFileSync(filePath, "one\ntwo\n");
  const card = async (tool_use_id, more) => {
    const tool_input = { filePath, oldString: "two", newString: "2", ...more };
    return (await hook("gate", { tool_name: "replace_string_in_file", tool_input, tool_use_id })).request.action.kind;
  };
  expect((await card("a")).value.hunks[0].lines).toEqual([" one", "-two", "+2"]);
  expect(await card("b", { everywhere: true })).toMatchObject({
    case: "edit",
    value: { path: filePath, hunks: [{ lines: expect.arrayContaining([expect.stringContaining("everywhere")]) }] },
  });
});

test("a command's unknown fields show on its card", async () => {
  const { hook } = await working("vscode", { away: true });
  const { request } = await hook("gate", { tool_input: { command: "ls", explanation: "Look", asRoot: true } });
  expect(request).toMatchObject({ reason: "Look", action: { kind: { value: { notes: ["asRoot: true"] } } } });
});

test("the same command twice, from an editor that gives no ids, is two finished items", async () => {
  const { bridge, driver, session } = await working("windsurf", { away: false });
  await driver.tool("npm test");
  bridge.advance(5);
  await driver.tool("npm test");
  const tools = (await bridge.timeline((await session()).id)).filter(({ kind }) => kind.case === "tool");
  expect(tools.map(({ kind }) => kind.value.title)).toEqual(["npm test", "npm test"]);
});

test.each(["cursor", "vscode", "antigravity"])(
  "while away, %s waits at the end of its turn for a reply",
  async (name) => {
    const { driver, session, send } = await working(name, { away: true });
    const given = driver.followUp();
    await expect.poll(session, PATIENCE).toMatchObject({ state: SessionState.DONE, cannotSend: "" });
    await send("Yes");
    expect(await given).toBe("Yes");
    expect((await session()).state).toBe(SessionState.WORKING);
  },
);

test("a held turn ends when Away does, and a follow-up is then refused", async () => {
  const { setAway, session, send, hook } = await working("cursor", { away: true });
  const { reply } = await hook("stop");
  await setAway(false);
  expect((await reply).output).toBe("");
  expect((await session()).state).toBe(SessionState.DONE);
  await expect(send("Yes")).rejects.toMatchObject({ code: Code.FailedPrecondition });
});

test("a turn that was stopped at the desk is not held, even while away", async () => {
  const { session, hook } = await working("cursor", { away: true });
  await (await hook("stop", { status: "aborted" })).reply;
  expect(await session()).toMatchObject({
    activity: "Interrupted.",
    cannotSend: expect.stringContaining("cannot be woken"),
  });
});

test("an interrupt denies the action that is being held, and does not reach into the next turn", async () => {
  const { bridge, driver, session } = await working("kiro", { away: true });
  const { verdict } = await driver.askShell("npm run deploy");
  await bridge.owner.sessions.interrupt({ session: (await session()).id });
  expect(await verdict).toMatchObject({ effect: "deny", note: expect.stringContaining("stop") });
  bridge.advance(5);
  await driver.prompt("Try again");
  expect(await (await driver.askShell("ls")).verdict).toEqual({ effect: "none" });
});

test.each([
  ["mcp_compa_request_approval", undefined, true],
  ["notify", "compa", true],
  ["delete_merge_request_approval", "gitlab", false],
  ["request_approval", "gitlab", false],
  ["mcp_gitlab_delete_merge_request_approval", undefined, false],
])("only our own MCP tools pass unheld: %s of %s", (name, server, ours) => {
  expect(isOurMcpTool(name, server)).toBe(ours);
});
