import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findHome } from "@compa/local/home";
import { State } from "@compa/proto/request";
import { Delivery, SessionState } from "@compa/proto/session";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openCodeInstaller } from "../src/agents/opencode/installer.ts";
import { scratchFolder, startTestBridge } from "./harness.ts";
import { onlyCard, soon } from "./one-session.ts";
import { firstLine, secondLine } from "./opencode-player.ts";

async function play(line) {
  const bridge = await startTestBridge();
  const session = async () => (await bridge.sessions())[0];
  return {
    bridge,
    session,
    agent: await line(bridge.home),
    texts: async () => (await bridge.timeline((await session()).id)).map(({ text }) => text),
    send: async (text) => bridge.owner.sessions.sendFollowUp({ session: (await session()).id, text, key: text }),
    card: () => onlyCard(bridge),
  };
}

describe("1.x", () => {
  test("a card has the whole command and where it runs, and offers no lasting grant", async () => {
    const { agent, card } = await play(firstLine);
    const call = { sessionID: agent.sessionID, callID: "call", tool: "bash" };
    await agent.hooks["tool.execute.before"](call, { args: { command: "ls > out", workdir: "../bank" } });
    await agent.emit("askShell", { tool: call, patterns: ["ls"], metadata: { command: "ls > out" } });
    const { action, options } = await card();
    expect(action.kind.value).toMatchObject({ command: "ls > out", cwd: "/home/dev/bank", notes: [] });
    expect(options.map(({ id }) => id)).toEqual(["allow", "deny"]);
  });

  test("an answer that came too late for OpenCode is not marked delivered", async () => {
    const { bridge, agent, card } = await play(firstLine);
    agent.state.refuse = true;
    await agent.emit("askShell");
    const request = await card();
    await bridge.answer(request, "allow");
    const reason = "The agent was no longer waiting for it.";
    await soon(() => bridge.status(request)).toMatchObject({ delivered: false, reason });
  });

  test("a turn that ends with its dialog open withdraws the card", async () => {
    const { bridge, agent, card } = await play(firstLine);
    await agent.emit("askShell");
    const request = await card();
    await agent.emit("idle");
    await soon(() => bridge.status(request)).toMatchObject({ state: State.WITHDRAWN, reason: "The turn ended." });
    expect(agent.posted.all).toEqual([]);
  });

  test("a request from before the bridge started gets a card, and keeps it across a restart", async () => {
    const { bridge, agent, card } = await play(firstLine);
    await bridge.stop();
    await agent.emit("askShell");
    await bridge.restart();
    const request = await card();
    await bridge.restart();
    await bridge.answer(request, "allow");
    await soon(() => bridge.status(request)).toMatchObject({ delivered: true });
    expect(agent.posted.all.map(({ body }) => body)).toEqual([{ reply: "once" }]);
    expect(await bridge.pending()).toEqual([]);
  });

  test("a command past the limit waits at the desk", async () => {
    const { agent, card } = await play(firstLine);
    await agent.emit("askShell", { patterns: [], metadata: { command: "x".repeat(1024 * 1024 + 1) } });
    expect(await card()).toMatchObject({ title: expect.stringContaining("too large"), options: [] });
  });

  test("S21: copies and summaries do not show, and a prompt that was sent twice does", async () => {
    const { agent, session, texts } = await play(firstLine);
    await agent.prompt("continue", "msg_1");
    await agent.part("text", { text: "" });
    for (const delta of ["Going ", "on"]) await agent.emit("delta", { delta });
    await agent.emit("delta", { partID: "reasoning", delta: "Hmm" });
    await agent.message("assistant", { id: "msg_summary", summary: true });
    await agent.part("text", { id: "summary", messageID: "msg_summary", text: "So far: continue" });
    await agent.message("user", { id: "msg_copy" });
    await agent.part("text", { id: "copy", messageID: "msg_copy", text: "continue" });
    await agent.emit("idle");
    await agent.part("toolEnd");
    await agent.prompt("continue", "msg_2");
    await soon(session).toBeDefined();
    await soon(texts).toEqual(["continue", "Going on", "continue"]);
  });

  test("a follow-up keeps the session's agent and model, and fails in the open if OpenCode refuses it", async () => {
    const { bridge, agent, session, send } = await play(firstLine);
    await agent.message("user", { agent: "plan" });
    agent.state.refuse = true;
    await soon(session).toMatchObject({ cannotSend: "" });
    await send("go-on");
    expect((await agent.posted.next()).body).toMatchObject({ agent: "plan", model: { modelID: "m" } });
    const deliveries = async () => (await bridge.timeline((await session()).id)).map(({ kind }) => kind.value.delivery);
    await soon(deliveries).toEqual([Delivery.FAILED]);
    expect((await session()).state).toBe(SessionState.DONE);
  });
});

describe("2.x", () => {
  test("a card has the command of its call, and the instance of another directory makes none", async () => {
    const { bridge, agent, card } = await play(secondLine);
    const other = await secondLine(bridge.home, "/home/dev/bank");
    for (const name of ["started", "toolNamed", "toolCalled", "askShell"])
      for (const each of [other, agent]) each.emit(name);
    const request = await card();
    expect(request.action.kind.value.command).toBe("echo hi > a.txt; cat a.txt");
    await bridge.answer(request, "allow");
    expect(await agent.replies.next()).toMatchObject({ decision: "once" });
    expect([other.replies.all, await bridge.pending()]).toEqual([[], []]);
  });

  test("pieces of a command that was not seen are not shown as a command", async () => {
    const { agent, card } = await play(secondLine);
    agent.emit("askShell");
    expect((await card()).action.kind).toMatchObject({
      case: "tool",
      value: { input: expect.stringContaining("cat a.txt") },
    });
  });

  test.each([
    [
      "several files",
      [
        { file: "a", patch: "+one" },
        { file: "b", patch: "+two" },
      ],
      "+two",
    ],
    ["a deletion", [{ file: "a", patch: "-one", status: "deleted" }], "deleted"],
  ])("a patch of %s is shown whole, with every path that it touches", async (_name, files, words) => {
    const { agent, card } = await play(secondLine);
    agent.emit("askEdit", { metadata: { files } });
    expect((await card()).action.kind).toMatchObject({
      case: "edit",
      value: {
        otherPaths: files.slice(1).map(({ file }) => `/home/dev/shop/${file}`),
        hunks: [{ lines: expect.arrayContaining([expect.stringContaining(words)]) }],
      },
    });
  });

  test("outside the shared service a question waits at the desk, and it goes with the plugin", async () => {
    const { bridge, agent, card, session } = await play(secondLine);
    agent.emit("form");
    expect(await card()).toMatchObject({ options: [], action: { kind: { case: "question" } } });
    await agent.stop();
    await soon(session).toMatchObject({ state: SessionState.GONE });
    expect(await bridge.pending()).toEqual([]);
  });
});

describe("the offer to make it ask", () => {
  function accept(name, text) {
    const folder = scratchFolder();
    vi.stubEnv("XDG_CONFIG_HOME", folder);
    onTestFinished(() => vi.unstubAllEnvs());
    const [home, file] = [findHome(join(folder, "compa")), join(folder, "opencode", name)];
    mkdirSync(join(folder, "opencode"));
    writeFileSync(file, text);
    const offers = openCodeInstaller.suggestions(home);
    for (const offer of offers) offer.apply();
    return {
      home,
      offered: offers.map(({ question }) => /commands|edits/.exec(question)[0]),
      read: () => readFileSync(file, "utf8"),
    };
  }

  test.each([
    [{}, ["commands", "edits"]],
    [{ permission: { bash: { "rm *": "deny" } } }, ["edits"]],
    [{ permission: { edit: "allow" } }, ["commands"]],
    [{ tools: { bash: false, write: false } }, []],
    [{ permission: { "*": "deny" } }, []],
    [{ permission: "deny" }, []],
    [{ permissions: [] }, []],
  ])("with %j, it is for %j", (settings, expected) => {
    expect(accept("opencode.json", JSON.stringify(settings)).offered).toEqual(expected);
  });

  test("it goes in opencode.jsonc, and comes out byte for byte", () => {
    const text = '{\r\n  // Mine\r\n  "permission": { "webfetch": "deny", },\r\n}\r\n';
    const { home, read } = accept("opencode.jsonc", text);
    expect(read()).toContain('"bash*": "ask"');
    expect(openCodeInstaller.suggestions(home)).toEqual([]);
    openCodeInstaller.disconnect(home);
    expect(read()).toBe(text);
  });
});
