import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { State } from "@compa/proto/request";
import { SessionState } from "@compa/proto/session";
import { expect, test } from "vitest";
import { copilotPlayer } from "./copilot-player.ts";
import { scratchFolder, startTestBridge } from "./harness.ts";
import { onlyCard, soon } from "./one-session.ts";
import notification from "./payloads/copilot/hook-notification.json" with { type: "json" };
import toolEnd from "./payloads/copilot/hook-post-tool-use.json" with { type: "json" };

async function play(pending) {
  const bridge = await startTestBridge();
  return { bridge, card: () => onlyCard(bridge), agent: await copilotPlayer(bridge.home, pending) };
}

const twoFiles = "diff --git a/a b/a\n@@ -1 +1 @@\n+one\ndiff --git a/b b/b\n@@ -1 +1 @@\n+two\n";

test.each([
  ["leaving the sandbox", { requestSandboxBypass: true }, "askShell", { notes: ["Runs outside the sandbox"] }],
  ["a new file", {}, "askCreate", { path: "/home/dev/shop/new.txt", createsFile: true, hunks: [{ lines: ["+new"] }] }],
  ["a diff of two files", { diff: twoFiles }, "askCreate", { input: expect.stringContaining("+two") }],
  [
    "an MCP tool",
    { kind: "mcp", serverName: "tracker", toolName: "file", args: {} },
    "askShell",
    { server: "tracker" },
  ],
])("the card for %s shows it", async (_name, changes, payload, shown) => {
  const { agent, card } = await play();
  agent.ask(changes, payload);
  expect((await card()).action.kind.value).toMatchObject(shown);
});

test("a request that a hook decided makes no card, and one under an organisation's policy waits at the desk", async () => {
  const { agent, card } = await play();
  agent.emit("askShell", { requestId: "decided", resolvedByHook: true });
  agent.ask({ managedApprovalRequired: true });
  expect((await card()).options).toEqual([]);
});

test("a dialog that opened before the extension joined gets a card", async () => {
  const { card } = await play([{ requestId: "early", request: { kind: "commands", fullCommandText: "make" } }]);
  expect((await card()).action.kind.value.input).toContain("make");
});

test("a question that takes no free text offers only its choices", async () => {
  const { bridge, agent, card } = await play();
  agent.emit("user_input.requested", { requestId: "q", question: "Which?", choices: ["A", "B"], allowFreeform: false });
  const request = await card();
  expect(request.options.map(({ label }) => label)).toEqual(["A", "B"]);
  await bridge.answer(request, "B");
  expect(await agent.told.next()).toEqual({ requestId: "q", response: { answer: "B", wasFreeform: false } });
});

test("a reply shows as it streams, and once when it is whole", async () => {
  const { bridge, agent } = await play();
  const texts = async () => (await bridge.timeline((await bridge.sessions())[0]?.id ?? "")).map(({ text }) => text);
  for (const deltaContent of ["Going ", "on"]) agent.emit("delta", { messageId: "m", deltaContent });
  await soon(texts).toEqual(["Going on"]);
  agent.emit("reply", { messageId: "m", content: "Going on." });
  await soon(texts).toEqual(["Going on."]);
});

test("S34: hooks add nothing beside the extension or for VS Code, and alone they only watch", async () => {
  const { bridge, agent, card } = await play();
  const folder = scratchFolder();
  const environment = { COPILOT_LOADER_PID: String(process.pid), COPILOT_HOOK_DIR: join(folder, "hooks") };
  const hook = async (event, payload, changes) =>
    (await bridge.hook({ ...payload, timestamp: Date.now(), ...changes }, { agent: `copilot:${event}`, environment }))
      .output;
  agent.emit("turnStart");
  const outputs = [
    await hook("notification", notification, { sessionId: agent.sessionId }),
    await hook("postToolUse", toolEnd, { sessionId: "vscode", timestamp: new Date().toISOString() }),
    await hook("notification", notification, { sessionId: "alone" }),
  ];
  expect(outputs.filter(Boolean)).toEqual([]);
  const request = await card();
  expect(request.options).toEqual([]);
  expect(await bridge.session(request.session)).toMatchObject({
    watchOnly: expect.stringContaining("without our extension"),
  });
  expect((await bridge.sessions()).map(({ watchOnly }) => watchOnly !== "").sort()).toEqual([false, true]);

  mkdirSync(join(folder, "session-state/alone"), { recursive: true });
  const abort = { type: "abort", timestamp: new Date().toISOString() };
  writeFileSync(join(folder, "session-state/alone/events.jsonl"), `${JSON.stringify(abort)}\n`);
  await soon(() => bridge.status(request)).toMatchObject({ state: State.WITHDRAWN });
  expect((await bridge.session(request.session)).state).toBe(SessionState.DONE);
});
