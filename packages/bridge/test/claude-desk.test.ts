import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { State } from "@compa/proto/request";
import { SessionState } from "@compa/proto/session";
import { expect, onTestFinished, test } from "vitest";
import { claudePayload, scratchFolder, startTestBridge } from "./harness.ts";

const PERMISSION = claudePayload("permission-request-bash");
const SUBAGENT = claudePayload("permission-request-bash-subagent", { session_id: PERMISSION.session_id });
const AT_DESK = { state: State.WITHDRAWN, reason: "Answered at the computer." };

async function expectNoneWaiting(bridge) {
  await expect
    .poll(async () => (await bridge.sessions()).map(({ state }) => state))
    .not.toContain(SessionState.WAITING);
  expect(await bridge.sessions()).toHaveLength(1);
}

/** A process to stand behind the hooks, with the status file that Claude Code keeps. */
function agentProcess(entrypoint = "cli") {
  const child = spawn(process.execPath, ["-e", "process.stdin.resume()"]);
  onTestFinished(() => child.kill());
  const folder = scratchFolder();
  mkdirSync(join(folder, "sessions"));
  const report = (status, statusUpdatedAt = Date.now() + 1) => {
    const content = { sessionId: PERMISSION.session_id, entrypoint, status, statusUpdatedAt };
    writeFileSync(join(folder, "sessions", `${child.pid}.json`), JSON.stringify(content));
  };
  report("busy", Date.now() - 1000);
  return { child, report, input: { environment: { CLAUDE_PID: String(child.pid), CLAUDE_CONFIG_DIR: folder } } };
}

test("S1: five requests, two the same, appear in order and each answer releases its own", async () => {
  const bridge = await startTestBridge();
  const hooks = [];
  for (const command of ["a", "same", "b", "same", "c"]) {
    hooks.push(await bridge.hook({ ...PERMISSION, tool_input: { command } }));
  }
  const waiting = new Set(hooks);
  for (const index of [3, 0, 4, 1, 2]) {
    expect((await bridge.pending()).map(({ id }) => id)).toEqual([...waiting].map(({ request }) => request.id));
    await bridge.answer(hooks[index].request, "deny", { text: `note ${index}` });
    expect(await hooks[index].output).toContain(`note ${index}`);
    const tool_input = { command: hooks[index].request.action.kind.value.command };
    await bridge.hook(claudePayload("post-tool-use-bash", { tool_input, tool_use_id: `call-${index}` }));
    waiting.delete(hooks[index]);
  }
});

test("S3: the desk says yes and leaves the hook running; a tap just after is told so and does nothing", async () => {
  const bridge = await startTestBridge();
  const agent = agentProcess();
  agent.report("waiting");
  const { request, output } = await bridge.hook(PERMISSION, agent.input);
  agent.report("busy");
  expect(await bridge.answer(request, "deny")).toMatchObject({ accepted: false, status: AT_DESK });
  expect(await output).toBe("");
});

test("S3: the call's result closes its card, even with edited input, and another call's result does not", async () => {
  const bridge = await startTestBridge();
  await bridge.hook(claudePayload("pre-tool-use-bash"));
  const { request } = await bridge.hook(PERMISSION);
  await bridge.hook(claudePayload("post-tool-use-bash", { tool_use_id: "other", tool_input: PERMISSION.tool_input }));
  expect((await bridge.status(request)).state).toBe(State.PENDING);
  await bridge.hook(claudePayload("post-tool-use-bash"));
  expect(await bridge.status(request)).toMatchObject(AT_DESK);
});

test("S3: a result closes the card of a call whose start was missed", async () => {
  const bridge = await startTestBridge();
  const { request } = await bridge.hook(PERMISSION);
  await bridge.hook(claudePayload("post-tool-batch"));
  expect(await bridge.status(request)).toMatchObject(AT_DESK);
});

test("a status from before the request, or of an agent with no dialogs, withdraws nothing", async () => {
  const bridge = await startTestBridge();
  const slow = await bridge.hook(PERMISSION, agentProcess().input);
  expect((await bridge.answer(slow.request, "allow")).accepted).toBe(true);
  const headless = agentProcess("sdk-cli");
  const { request } = await bridge.hook(PERMISSION, headless.input);
  headless.report("idle");
  expect((await bridge.answer(request, "allow")).accepted).toBe(true);
});

test("the end of an earlier turn that arrives late withdraws nothing", async () => {
  const bridge = await startTestBridge();
  const startedAt = Date.now() - 1000;
  const { request } = await bridge.hook(PERMISSION);
  await bridge.hook(claudePayload("stop"), { startedAt });
  expect((await bridge.status(request)).state).toBe(State.PENDING);
});

test.each([
  ["StopFailure", "The agent's turn ended."],
  ["SessionEnd", "The agent is no longer running."],
])("S8: %s closes the card with the reason", async (hook_event_name, reason) => {
  const bridge = await startTestBridge();
  const { request, output } = await bridge.hook(PERMISSION);
  await bridge.hook(claudePayload("stop", { hook_event_name }));
  expect(await bridge.status(request)).toMatchObject({ state: State.WITHDRAWN, reason });
  expect(await output).toBe("");
  await expectNoneWaiting(bridge);
});

test("S8: killing the agent closes the card, though its hook lives on", async () => {
  const bridge = await startTestBridge();
  const agent = agentProcess();
  const { request, output } = await bridge.hook(PERMISSION, agent.input);
  agent.child.kill("SIGKILL");
  expect(await output).toBe("");
  expect((await bridge.status(request)).reason).toBe("The agent is no longer running.");
  await expectNoneWaiting(bridge);
});

test("S4: a subagent's card names it, and outlives the main agent's turn and dialogs but not its own turn", async () => {
  const bridge = await startTestBridge();
  const agent = agentProcess();
  agent.report("waiting");
  const { request } = await bridge.hook(SUBAGENT, agent.input);
  expect(request.subagent).toBe("general-purpose");
  await bridge.hook(claudePayload("stop"));
  agent.report("idle");
  await bridge.hook(claudePayload("stop"));
  expect((await bridge.status(request)).state).toBe(State.PENDING);
  await bridge.hook(claudePayload("stop", { hook_event_name: "SubagentStop", agent_id: SUBAGENT.agent_id }));
  expect((await bridge.status(request)).state).toBe(State.WITHDRAWN);
});

test("S4: a background subagent's request is held while away, and falls to the desk on return", async () => {
  const bridge = await startTestBridge();
  await bridge.owner.inbox.setAway({ away: true });
  const { request, output } = await bridge.hook(SUBAGENT);
  bridge.advance(60_000);
  await bridge.hook(claudePayload("stop"));
  expect((await bridge.status(request)).state).toBe(State.PENDING);
  await bridge.owner.inbox.setAway({ away: false });
  expect(await output).toBe("");
  expect((await bridge.status(request)).reason).toBe("Moved to the prompt on the computer.");
});

test('S4: "Answer at the desk" lets go of the hook and decides nothing', async () => {
  const bridge = await startTestBridge();
  const { request, output } = await bridge.hook(SUBAGENT);
  expect((await bridge.answer(request, "desk")).accepted).toBe(true);
  expect(await output).toBe("");
});

test("S4: a foreground subagent's request races its dialog, with no time limit", async () => {
  const bridge = await startTestBridge();
  const agent = agentProcess();
  await bridge.hook(claudePayload("pre-tool-use-agent", { session_id: PERMISSION.session_id }));
  agent.report("waiting");
  const { request, output } = await bridge.hook(SUBAGENT, agent.input);
  bridge.advance(60_000);
  await bridge.hook(claudePayload("notification-permission-prompt"));
  expect((await bridge.status(request)).state).toBe(State.PENDING);
  agent.report("busy");
  await output;
  expect(await bridge.status(request)).toMatchObject(AT_DESK);
});

test("a headless run is not kept waiting when no device is paired", async () => {
  const bridge = await startTestBridge();
  const { output } = await bridge.hook(PERMISSION, { environment: { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" } });
  bridge.advance(30_000);
  expect(await output).toBe("");
});

test("S8: the card of an agent that died while the bridge was down closes, though its hook returns", async () => {
  const bridge = await startTestBridge();
  const agent = agentProcess();
  const { request, output } = await bridge.hook(PERMISSION, agent.input);
  await bridge.stop();
  agent.child.kill("SIGKILL");
  await once(agent.child, "exit");
  await bridge.restart();
  expect(await output).toBe("");
  expect((await bridge.status(request)).reason).toBe("The agent is no longer running.");
  await expectNoneWaiting(bridge);
});

test.runIf(process.platform === "linux")("S8: an agent that its parent never collects counts as gone", async () => {
  const bridge = await startTestBridge();
  const parent = spawn("sh", ["-c", "sleep 60 & echo $!; exec sleep 60"]);
  onTestFinished(() => parent.kill());
  const pid = Number((await once(parent.stdout, "data"))[0]);
  const { request, output } = await bridge.hook(PERMISSION, { environment: { CLAUDE_PID: String(pid) } });
  process.kill(pid, "SIGKILL");
  await output;
  expect((await bridge.status(request)).reason).toBe("The agent is no longer running.");
});
