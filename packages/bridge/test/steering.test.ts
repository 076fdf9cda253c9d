import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Delivery, SessionState } from "@compa/proto/session";
import { expect, onTestFinished, test } from "vitest";
import { isTypedAtDesk } from "../src/sessions/attendance.ts";
import { claudeAgent } from "./claude-agent.ts";
import { startTestBridge } from "./harness.ts";

async function working(options) {
  const bridge = await startTestBridge();
  const agent = claudeAgent(bridge, options);
  const { session } = agent;
  await agent.prompt("Start");
  return {
    bridge,
    agent,
    state: () => bridge.session(session),
    send: async (text, key = randomUUID()) => (await bridge.owner.sessions.sendFollowUp({ session, text, key })).item,
    interrupt: () => bridge.owner.sessions.interrupt({ session }),
    delivery: async ({ id }) => (await bridge.timeline(session)).find((item) => item.id === id).kind.value.delivery,
  };
}

test("S22: a follow-up waits for the turn to end, outlives a restart, and arrives once however often it is sent", async () => {
  const { bridge, agent, send, delivery } = await working();
  const item = await send("Now the tests", "key");
  await bridge.restart();
  await send("Now the tests", "key");
  await agent.tool("ls");
  expect([await delivery(item), agent.received]).toEqual([Delivery.QUEUED, []]);
  await agent.endTurn("Done");
  expect(await agent.nextMessage()).toBe("Now the tests");
  await agent.prompt("Now the tests");
  await agent.endTurn("Done again");
  expect((await send("Now the tests", "key")).kind.value.delivery).toBe(Delivery.DELIVERED);
  const texts = (await bridge.timeline(agent.session)).map(({ text }) => text);
  expect([texts, agent.received]).toEqual([["Start", "", "Done", "Now the tests", "Done again"], []]);
});

test("queued follow-ups go one for each turn, in order, but for one that was cancelled", async () => {
  const { bridge, agent, send, delivery } = await working();
  const items = [await send("one"), await send("two"), await send("three")];
  const cancel = ({ id }) => bridge.owner.sessions.cancelFollowUp({ session: agent.session, item: id });
  await cancel(items[1]);
  await agent.endTurn("A");
  expect(await agent.nextMessage()).toBe("one");
  expect(await delivery(items[2])).toBe(Delivery.QUEUED);
  await expect(cancel(items[0])).rejects.toThrow("no longer queued");
  await agent.endTurn("B");
  expect(await agent.nextMessage()).toBe("three");
});

test("a follow-up that cannot arrive is refused, never queued", async () => {
  const headless = await working({ entrypoint: "sdk-cli" });
  await expect(headless.send("Hello")).rejects.toThrow("takes no follow-ups");

  const { bridge, agent, send, state } = await working();
  await expect(send(" ")).rejects.toThrow("1 to 100,000 characters");
  await agent.endTurn("Done");
  await bridge.restart();
  bridge.advance(5000);
  await expect.poll(async () => (await state()).cannotSend, { timeout: 10_000 }).toContain("cannot be reached");
  await expect(send("Hello")).rejects.toThrow("cannot be reached");
});

test("a queued follow-up is marked failed when the session ends, or the agent turns out not to listen", async () => {
  const ending = await working();
  const lost = await ending.send("Hello");
  await ending.agent.hook("session-end");
  expect(await ending.delivery(lost)).toBe(Delivery.FAILED);

  const { agent, send, delivery, state } = await working();
  const item = await send("Hello");
  agent.closeInbox();
  await agent.endTurn("Done");
  await expect.poll(() => delivery(item), { timeout: 10_000 }).toBe(Delivery.FAILED);
  expect((await state()).state).toBe(SessionState.DONE);
});

test("an interrupt shows at once, stops the next calls of that turn, and none of the turn after", async () => {
  const { agent, interrupt, state } = await working();
  await interrupt();
  expect((await state()).stopping).toBe(true);
  for (const _parallel of [1, 2]) {
    const output = JSON.parse(await (await agent.hook("pre-tool-use-bash")).output);
    expect(output).toMatchObject({ continue: false, hookSpecificOutput: { permissionDecision: "deny" } });
  }
  expect(await state()).toMatchObject({ state: SessionState.DONE, stopping: false });
  expect((await state()).announcement).toBeUndefined();
  await expect(interrupt()).rejects.toThrow("not working");
  await agent.prompt("Try again");
  expect(await (await agent.hook("pre-tool-use-bash")).output).toBe("");
});

test("an interrupt withdraws a pending request and ends the turn through it", async () => {
  const { bridge, agent, interrupt } = await working();
  const { request, output } = await agent.hook("permission-request-bash");
  await interrupt();
  expect(JSON.parse(await output).hookSpecificOutput.decision).toMatchObject({ behavior: "deny", interrupt: true });
  expect((await bridge.status(request)).reason).toBe("Interrupted.");
});

test("a prompt typed at the desk turns Away off, and a follow-up does not", async () => {
  const { bridge, agent, send } = await working();
  const away = async () => (await bridge.owner.bridge.getStatus({})).away;
  await bridge.owner.inbox.setAway({ away: true });
  await send("From the phone");
  await agent.endTurn("Done");
  await agent.prompt(await agent.nextMessage());
  expect(await away()).toBe(true);
  await agent.prompt("From the desk");
  expect(await away()).toBe(false);
});

test("the agent's socket token is never stored", async () => {
  const { bridge, agent } = await working();
  await agent.hook("permission-request-bash");
  await bridge.stop();
  const files = readdirSync(bridge.home.dir).map((name) => join(bridge.home.dir, name));
  const stored = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, "latin1"));
  expect(stored.join("")).toContain("Start");
  expect(stored.join("")).not.toContain("secret-token");
});

test("a turn that ended while the bridge was down does not leave a message queued for ever", async () => {
  const { bridge, agent, send, delivery, state } = await working();
  const item = await send("Before the restart");
  await bridge.restart();
  bridge.advance(5000);
  await expect.poll(async () => (await state()).cannotSend, { timeout: 10_000 }).toContain("not been heard from");
  expect(await delivery(item)).toBe(Delivery.QUEUED);
  bridge.advance(30_000);
  await expect.poll(() => delivery(item), { timeout: 10_000 }).toBe(Delivery.FAILED);
  expect((await state()).state).toBe(SessionState.DONE);
  await agent.tool("ls");
  expect(await state()).toMatchObject({ state: SessionState.WORKING, cannotSend: "" });
});

test("a script's prompt leaves Away on", async () => {
  const { bridge, agent } = await working({ entrypoint: "sdk-cli" });
  await bridge.owner.inbox.setAway({ away: true });
  await agent.prompt("From cron");
  expect((await bridge.owner.bridge.getStatus({})).away).toBe(true);
  const { pid } = spawn(process.execPath, ["-e", "process.stdin.resume()"]);
  onTestFinished(() => void process.kill(pid));
  const now = Date.now();
  expect([{ pid }, { pid, attended: true }].map((facts) => isTypedAtDesk(facts, now, now))).toEqual([false, true]);
});

test("a prompt that only contains a follow-up's words is not taken for its echo", async () => {
  const { bridge, agent, send } = await working();
  await send("y");
  await agent.endTurn("Done");
  await agent.nextMessage();
  await agent.prompt("deploy everything");
  expect((await bridge.timeline(agent.session)).at(-1).text).toBe("deploy everything");
});

test.each([
  ["its turn's end arrives before its prompt", { stop: 2, prompt: 0, reply: 1 }],
  ["its reply's hook starts before its prompt's", { prompt: 1, reply: 0, stop: 2 }],
])("a follow-up and its reply show once when %s", async (_, starts) => {
  const { bridge, agent, send } = await working();
  await agent.endTurn("Ready");
  await send("Carry on");
  await agent.nextMessage();
  const hooks = {
    prompt: ["user-prompt-submit", { prompt: "Carry on" }],
    reply: ["message-display-final", { index: 0, delta: "Went on." }],
    stop: ["stop", { last_assistant_message: "Went on." }],
  };
  const now = bridge.now() + 1;
  for (const [name, after] of Object.entries(starts)) await agent.hook(...hooks[name], { startedAt: now + after });
  const texts = (await bridge.timeline(agent.session)).map(({ text }) => text);
  expect(texts.slice(2).sort()).toEqual(["Carry on", "Went on."]);
});
