import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { isRunning } from "@compa/local/processes/running";
import { AgentProcess, Delivery, SessionState } from "@compa/proto/session";
import { expect, onTestFinished, test } from "vitest";
import { pairPhone } from "./devices-rig.ts";
import { drivenRig, PATIENTLY } from "./driven-rig.ts";

const { DONE, FAILED, GONE } = SessionState;

test("ten sessions at once stay apart", async () => {
  const { bridge, start, cards, done, texts, workspace, agentPids } = await drivenRig();
  const ids = await Promise.all(Array.from({ length: 10 }, (_, index) => start(`run touch ${index}.txt`)));
  for (const card of await cards(10)) {
    const index = ids.indexOf(card.session);
    expect(card.action.kind.value.command).toBe(`touch ${index}.txt`);
    await bridge.answer(card, index % 2 ? "deny" : "allow", { text: index % 2 ? `not ${index}` : "" });
  }
  for (const [index, id] of ids.entries()) {
    await done(id);
    expect(await texts(id, "reply")).toEqual(index % 2 ? ["refused", `heard not ${index}`] : ["ran"]);
    expect(existsSync(join(workspace, `${index}.txt`))).toBe(index % 2 === 0);
  }
  expect(agentPids()).toHaveLength(10);
  await bridge.stop();
  expect(agentPids().filter(isRunning)).toEqual([]);
});

test("requests pass the rules, Pause and a checkpoint; follow-ups wait their turn; usage adds up", async () => {
  const { bridge, start, send, cards, done, texts, workspace, until, driven } = await drivenRig();
  writeFileSync(join(workspace, "kept.txt"), "precious");
  const rules = "rules:\n  - allow: rm kept.txt\n  - allow: touch a\n  - deny: touch b\n";
  writeFileSync(bridge.home.rules, rules);
  const id = await start("run rm kept.txt");
  await send(id, "run touch b");
  await send(id, "/compact now");
  await expect.poll(() => texts(id, "reply"), PATIENTLY).toHaveLength(4);
  expect(await texts(id, "reply")).toEqual([
    "ran",
    "refused",
    expect.stringContaining("forbids"),
    "heard /compact now",
  ]);
  await done(id);
  const { checkpoints } = await bridge.owner.checkpoints.listCheckpoints({ workspace });
  expect(checkpoints.map(({ title }) => title)).toContain("run rm kept.txt");
  await until(id, {
    title: "run rm kept.txt",
    driven: { usage: { inputTokens: 40, outputTokens: 8, cost: 0.25, contextUsed: 50 } },
  });
  expect((await driven.getControls({ session: id })).controls.commands).toMatchObject([{ name: "compact" }]);

  await bridge.owner.inbox.setPaused({ paused: true });
  await send(id, "run touch a");
  expect(await cards(1)).toMatchObject([{ heldBecause: "All agents are paused.", agent: "gemini" }]);
  await bridge.owner.sessions.interrupt({ session: id });
  await until(id, { state: DONE, stopping: false, activity: "Interrupted." });
  expect([await bridge.pending(), existsSync(join(workspace, "a"))]).toEqual([[], false]);
  // The command never ran, so it is not said to have been stopped.
  expect(await texts(id, "notice")).toEqual(["Interrupted."]);
});

test("S23: an interrupt ends a command that hangs, a deaf agent can be forced, and the session goes on", async () => {
  const { bridge, start, send, say, strewn, until, texts, driven, done, agentPids } = await drivenRig();
  const id = await start("strew");
  const earlier = await strewn(id);
  await done(id);
  // What an earlier turn left running is told from the command by its age.
  const [then, clockStep] = [uptime(), process.platform === "linux" ? 0.02 : 2];
  await expect.poll(uptime, PATIENTLY).toBeGreaterThan(then + clockStep);
  await send(id, "hang");
  const hanging = await strewn(id, 1);
  const tappedAt = performance.now();
  await bridge.owner.sessions.interrupt({ session: id });
  await until(id, { state: DONE, stopping: false });
  await expect.poll(() => hanging.filter(isRunning), PATIENTLY).toEqual([]);
  expect(performance.now() - tappedAt).toBeLessThan(5000);
  expect(earlier.filter(isRunning)).toEqual(earlier);
  expect(await texts(id, "notice")).toEqual(["Stopped: sleep 600", "Interrupted."]);

  await send(id, "hang deaf");
  const deaf = await strewn(id, 2);
  await bridge.owner.sessions.interrupt({ session: id });
  expect(await bridge.session(id)).toMatchObject({ stopping: true });
  await driven.stopSession({ session: id, force: true });
  expect([...earlier, ...deaf, ...agentPids()].filter(isRunning)).toEqual([]);
  expect(await bridge.session(id)).toMatchObject({ state: GONE, stopping: false, cannotSend: "" });
  expect(await say(id, "again")).toBe("heard again");
});

test("S24: through seven resumes one process drives it, nothing shows twice, and nothing is left behind", async () => {
  const { bridge, start, say, strewn, done, driven, texts, agentPids, until, log, workspace, program, PATH } =
    await drivenRig("it's $(touch x) \\ here");
  const id = await start("strew");
  const left = await strewn(id);
  await done(id);
  const resume = () => driven.resumeSession({ session: id });
  for (const round of [1, 2, 3, 4]) {
    const stopping = driven.stopSession({ session: id });
    await until(id, { state: GONE });
    const [reply] = await Promise.all([say(id, `round ${round}`), resume(), resume(), stopping]);
    expect([reply, agentPids().filter(isRunning).length]).toEqual([`heard round ${round}`, 1]);
  }
  expect(left.filter(isRunning)).toEqual([]);

  bridge.advance(16 * 60_000);
  await until(id, { state: DONE, driven: { process: AgentProcess.ENDED } });
  await say(id, "round 5");

  const { command } = await driven.handOverSession({ session: id });
  expect(await driven.handOverSession({ session: id })).toMatchObject({ command });
  expect(agentPids().filter(isRunning)).toEqual([]);
  const native = log().at(-1).params.sessionId;
  const scripted = execFileSync("/bin/sh", ["-c", 'cat "$(command -v gemini)"'], { encoding: "utf8" });
  program("gemini", `if [ "$1" = --resume ]; then printf '%s\\n' "$PWD $*"; read -r _; exit; fi\n${scripted}`);
  const terminal = spawn("/bin/sh", ["-c", command], { env: { PATH } });
  onTestFinished(() => terminal.stdin.end());
  expect(String(await once(terminal.stdout, "data"))).toBe(`${workspace} --resume ${native} --approval-mode default\n`);
  await expect(resume()).rejects.toThrow("still open at the computer");
  expect(await texts(id, "reply")).toHaveLength(6);
  terminal.stdin.end();
  await once(terminal, "close");
  await until(id, { canContinueHere: true });
  await resume();
  await say(id, "round 6");

  // Opened in a terminal behind our back, where its hooks tell of it.
  const hook = (event, more) =>
    bridge.hook({ session_id: native, cwd: workspace, hook_event_name: event, ...more }, { agent: "gemini" });
  await hook("BeforeAgent", { prompt: "At the desk" });
  await expect.poll(() => agentPids().filter(isRunning), PATIENTLY).toEqual([]);
  expect((await bridge.sessions()).map((session) => [session.id, session.driven])).toEqual([[id, undefined]]);
  await expect(resume()).rejects.toThrow("still open at the computer");
  await hook("SessionEnd");
  await resume();
  await say(id, "round 7");
  expect((await texts(id, "reply")).slice(1)).toEqual([1, 2, 3, 4, 5, 6, 7].map((round) => `heard round ${round}`));
  expect(agentPids()).toHaveLength(8);
});

test("S25: a session starts in a mode that asks, and a chosen one stays in force and is shown", async () => {
  const { bridge, start, say, send, done, driven, until, workspace, texts } = await drivenRig();
  const { controls } = await driven.getChoices({ agent: "gemini", workspace });
  expect(controls).toMatchObject({ mode: "default", model: "small", models: [{ id: "small" }, { id: "large" }] });
  expect(controls.modes.filter((mode) => mode.approvesItself)).toMatchObject([{ id: "yolo" }]);
  const id = await start("state", { model: "large" });
  await done(id);
  expect(await texts(id, "reply")).toEqual(["default large undefined 1"]);

  await driven.setMode({ session: id, mode: "plan" });
  await bridge.restart();
  expect(await bridge.session(id)).toMatchObject({ mode: "PLAN", state: DONE });
  await driven.setModel({ session: id, model: "small" });
  expect(await say(id, "state")).toMatch(/^plan small/);
  await expect(driven.setMode({ session: id, mode: "wild" })).rejects.toThrow("Choose one of: default, plan, yolo");

  await send(id, "switch default in words");
  await until(id, { mode: "DEFAULT", state: DONE });
  const early = await pairPhone(bridge);
  await send(id, "switch yolo");
  await until(id, { mode: "YOLO", state: DONE, driven: { modeId: "yolo", approvesItself: true } });
  for (const { connection } of [early, await pairPhone(bridge)])
    await expect.poll(() => connection.view.sessions.list.map(({ mode }) => mode)).toEqual(["YOLO"]);
  await driven.stopSession({ session: id });
  expect(await say(id, "state")).toMatch(/^yolo small/);
});

test("S25: an attached session that has ended goes on here in the mode that it had at the desk", async () => {
  const { bridge, driven, workspace, program, say, until } = await drivenRig();
  program("claude-agent-acp", "exec gemini");
  const hook = (event) =>
    bridge.hook({
      session_id: "desk-1",
      cwd: workspace,
      hook_event_name: event,
      permission_mode: "plan",
      prompt: "Hi",
    });
  await hook("UserPromptSubmit");
  await hook("SessionEnd");
  await until("desk-1", { canContinueHere: true });
  await driven.resumeSession({ session: "desk-1" });
  expect(await say("desk-1", "state")).toMatch(/^plan/);
});

test("each failure says what to do next, and leaves no card and no queue", async () => {
  const { bridge, start, until, texts, send, say, driven, PATH, done, workspace } = await drivenRig();
  const fails = async (id, words) => {
    await until(id, { state: FAILED, driven: { process: AgentProcess.ENDED } });
    expect((await texts(id, "notice")).at(-1)).toContain(words);
  };
  const quirk = (AGENT_QUIRK) => ({ environment: { PATH, AGENT_QUIRK } });
  await fails(await start("hi", quirk("never-asks")), "could not be put in a mode that asks");
  await fails(await start("hi", { mode: "wild" }), 'has no mode "wild"');
  await fails(await start("hi", { command: "no-such-agent" }), "exit code 127");

  const id = await start("hi", quirk("needs-key"));
  await fails(id, 'not logged in. Run "gemini"');
  expect((await bridge.timeline(id))[0]).toMatchObject({ text: "hi", kind: { value: { delivery: Delivery.FAILED } } });
  await driven.resumeSession({ session: id, environment: { PATH, AGENT_QUIRK: "needs-key", AGENT_KEY: "sesame" } });
  expect(await say(id, "hello")).toBe("heard hello");
  await send(id, "crash");
  await fails(id, "exit code 3).\nOut of memory");
  expect(() => execFileSync("grep", ["-r", "-D", "skip", "sesame", bridge.home.dir])).toThrow();

  const forgetful = await start("hi", quirk("forgets"));
  await done(forgetful);
  await driven.stopSession({ session: forgetful });
  await expect(send(forgetful, "more")).rejects.toThrow("cannot resume");
  rmSync(workspace, { recursive: true });
  await send(id, "more");
  await fails(id, "is no longer there");
});
