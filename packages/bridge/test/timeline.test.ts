import { PluginLink } from "@compa/local/socket/plugin-link";
import { State } from "@compa/proto/request";
import { Progress, SessionState } from "@compa/proto/session";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { patchAction } from "../src/agents/actions.ts";
import { formContent, formQuestions } from "../src/agents/form.ts";
import { claudeAgent } from "./claude-agent.ts";
import { pairPhone } from "./devices-rig.ts";
import { butDetails, claudePayload, startTestBridge } from "./harness.ts";
import { addRelay, phoneNetwork } from "./routes-rig.ts";

const outline = (items) => items.map(({ kind, text }) => `${kind.case}: ${kind.value.title ?? text}`);

async function start(options) {
  const bridge = await startTestBridge();
  const agent = claudeAgent(bridge, options);
  return { bridge, agent, state: () => bridge.session(agent.session), items: () => bridge.timeline(agent.session) };
}

function watch(bridge, session, cursor = "") {
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const messages = bridge.owner.sessions.watchTimeline({ session, cursor }, { signal: leaving.signal });
  const iterator = messages[Symbol.asyncIterator]();
  return async () => (await iterator.next()).value;
}

async function reportMany(bridge, session_id, count) {
  const link = new PluginLink(bridge.home, "claude-code");
  const payload = claudePayload("post-tool-use-bash", { session_id });
  for (let index = 0; index < count; index++) {
    const subagent = index % 3 === 0 && { agent_id: "sub", agent_type: "Explore" };
    link.report({ ...payload, ...subagent, tool_use_id: `call-${index}`, tool_input: { command: `step ${index}` } });
  }
  await link.flush();
}

test("a turn shows its prompt, tools, request and reply in order, and is announced with its last words", async () => {
  const { bridge, agent, state, items } = await start();
  await agent.prompt("Fix the tax rate");
  await agent.tool("ls", "price.js");
  expect(await state()).toMatchObject({ state: SessionState.WORKING, title: "Fix the tax rate", activity: "ls" });
  const { request } = await agent.hook("permission-request-bash");
  expect((await state()).state).toBe(SessionState.WAITING);
  await bridge.answer(request, "deny");
  await agent.hook("post-tool-use-edit");
  await agent.endTurn("Done. Shall I go on?");

  const all = await items();
  expect(outline(all)).toEqual([
    "prompt: Fix the tax rate",
    "tool: ls",
    "request: touch ran-1.txt",
    "tool: Edit price.js",
    "reply: Done. Shall I go on?",
  ]);
  expect(all[1]).toMatchObject({ text: "price.js", kind: { value: { progress: Progress.DONE } } });
  expect(all[2].kind.value.request.status.answer).toMatchObject({ optionId: "deny", by: { name: "the command line" } });
  expect(all[3].kind.value.action.kind.value.hunks[0].lines).toContain("+export const TAX = 0.21;");
  expect(await state()).toMatchObject({ state: SessionState.DONE, announcement: { text: "Done. Shall I go on?" } });
});

test("in whatever order a turn's hooks arrive, the timeline and the state come out the same", async () => {
  const bridge = await startTestBridge();
  const call = { tool_use_id: "call", tool_input: { command: "ls" } };
  const hooks = [
    ["user-prompt-submit", {}],
    ["pre-tool-use-bash", call],
    ["post-tool-use-bash", call],
    ["message-display-partial", {}],
    ["message-display-final", {}],
    ["stop", { last_assistant_message: "I will install the test runner first.\nThen I will fix the tax." }],
  ].map(([name, changes], index) => ({ name, changes, startedAt: Date.now() - 100 + index }));
  let runs = 0;
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(hooks, { minLength: hooks.length }), async (arriving) => {
      const session_id = `session-${runs++}`;
      for (const { name, changes, startedAt } of arriving) {
        await bridge.hook(claudePayload(name, { ...changes, session_id }), { startedAt });
      }
      expect(outline(await bridge.timeline(session_id))).toEqual([
        "prompt: Fix the tax rate",
        "tool: ls",
        "reply: I will install the test runner first.\nThen I will fix the tax.",
      ]);
      expect((await bridge.session(session_id)).state).toBe(SessionState.DONE);
    }),
    { seed: 3, numRuns: 60 },
  );
});

test("to-do lists change in place, and a subagent's work is marked as its own", async () => {
  const { agent, items } = await start();
  const todos = (status) => ({ tool_name: "TodoWrite", tool_input: { todos: [{ content: "Add a test", status }] } });
  await agent.hook("post-tool-use-bash", todos("pending"));
  await agent.hook("post-tool-use-bash", todos("completed"));
  await agent.hook("pre-tool-use-agent");
  await agent.hook("subagent-start");
  await agent.hook("pre-tool-use-bash-subagent");
  await agent.hook("subagent-start", { hook_event_name: "SubagentStop", last_assistant_message: "Prices are right" });
  expect(await items()).toMatchObject([
    { kind: { case: "todos", value: { items: [{ text: "Add a test", progress: Progress.DONE }] } } },
    { text: "Prices are right", kind: { value: { title: "general-purpose: Check prices", progress: Progress.DONE } } },
    { subagent: "general-purpose", kind: { case: "tool" } },
  ]);
});

test("a failed turn says why, and an ended session is gone", async () => {
  const { agent, state, items } = await start();
  await agent.prompt("Go");
  await agent.hook("stop", { hook_event_name: "StopFailure", last_assistant_message: "API Error: overloaded" });
  expect((await state()).state).toBe(SessionState.FAILED);
  expect((await items()).at(-1)).toMatchObject({ text: "API Error: overloaded", kind: { value: { problem: true } } });
  await agent.hook("session-end");
  expect((await state()).state).toBe(SessionState.GONE);
});

test("a watcher gets a streamed reply as continuations, and resumes from its cursor", async () => {
  const { bridge, agent } = await start();
  await agent.prompt("Go");
  const next = watch(bridge, agent.session);
  expect(await next()).toMatchObject({ reset: true, items: [{ text: "Go" }] });
  await agent.hook("message-display-partial");
  const { cursor, items } = await next();
  await agent.hook("message-display-final");
  expect((await next()).items).toMatchObject([{ continuesAt: items[0].text.length, text: "Then I will fix the tax." }]);
  const resumed = await watch(bridge, agent.session, cursor)();
  expect(resumed).toMatchObject({ reset: false, items: [{ text: `${items[0].text}Then I will fix the tax.` }] });
  await bridge.restart();
  expect((await watch(bridge, agent.session, cursor)()).reset).toBe(true);
});

test("S2: a request that 500 entries have followed is in a new client's snapshot", async () => {
  const { bridge, agent } = await start();
  const { request } = await agent.hook("permission-request-bash");
  await reportMany(bridge, agent.session, 500);
  expect(butDetails(await bridge.pending())).toEqual(butDetails([request]));
  expect((await bridge.session(agent.session)).state).toBe(SessionState.WAITING);
});

test("S19: a 50 MB output and screenshots are cut with a mark, pages stay small, and it all opens over the relay", async () => {
  const { bridge, agent, items } = await start();
  const link = new PluginLink(bridge.home, "claude-code");
  const result = (name, tool_use_id, tool_response) =>
    link.report(claudePayload(name, { session_id: agent.session, tool_use_id, tool_response }));
  for (let index = 0; index < 30; index++) {
    result("post-tool-use-mcp", `shot-${index}`, [{ type: "image", source: { data: "A".repeat(200_000) } }]);
  }
  result("post-tool-use-bash", "huge", { stdout: "0123456789".repeat(5_000_000) });
  await link.flush();

  const page = await items();
  expect(page.reduce((sum, { text }) => sum + text.length, 0)).toBeLessThan(10_000);
  expect(page[0].text).toBe("[A picture, which is not kept]");
  const { id, text, fullLength } = page.at(-1);
  expect([text.length, fullLength > 4_000_000]).toEqual([4000, true]);
  const read = (from) => bridge.owner.sessions.readItem({ session: agent.session, item: id, from });
  expect(await read(0)).toMatchObject({ text: "0123456789".repeat(6400), next: 64_000 });
  expect(await read(fullLength - 100)).toMatchObject({
    text: expect.stringMatching(/more characters were not kept]$/),
    next: 0,
  });

  await addRelay(bridge);
  const { open, runtime } = phoneNetwork();
  open.direct = false;
  const phone = await pairPhone(bridge, { runtime });
  const shown = await new Promise((resolve) =>
    phone.connection.watchTimeline(agent.session, (view) => view.items.length > 0 && resolve(view.items)),
  );
  expect(shown).toEqual(page);
  const reading = Array.from({ length: 30 }, (_, index) =>
    phone.connection.readItem(agent.session, id, index * 64_000),
  );
  await phone.shows((await bridge.ask("npm publish")).request);
  await Promise.all(reading);
  expect(phone.states().filter((state) => state !== "connecting")).toEqual(["online"]);
});

test("S20: a long session opens at its newest item, and pages both ways with no gap", async () => {
  const { bridge, agent } = await start();
  await reportMany(bridge, agent.session, 2000);
  const list = (bounds) => bridge.owner.sessions.listItems({ session: agent.session, ...bounds });
  let { items, earlier } = await watch(bridge, agent.session)();
  expect(items.length).toBeLessThanOrEqual(50);
  while (earlier) {
    const page = await list({ page: earlier });
    expect(page.later).toBe(true);
    [items, earlier] = [[...page.items, ...items], page.earlier];
  }
  expect(outline(items)).toEqual(Array.from({ length: 2000 }, (_, index) => `tool: step ${index}`));
  const place = { at: items[1990].at, order: items[1990].order };
  expect(await list({ after: place })).toMatchObject({ items: items.slice(1991), later: false });
  expect((await list({ before: place })).items.at(-1)).toEqual(items[1989]);
});

test("S21: history that is reported again shows once, and the same prompt sent twice shows twice", async () => {
  const { bridge, agent, items } = await start();
  const history = async () => {
    for (const name of [
      "pre-tool-use-bash",
      "post-tool-use-bash",
      "message-display-partial",
      "message-display-final",
    ]) {
      await agent.hook(name);
    }
  };
  await history();
  await bridge.restart();
  await agent.hook("session-start", { source: "resume" });
  await history();
  await agent.prompt("continue");
  await agent.prompt("continue");
  expect((await items()).map(({ kind }) => kind.case)).toEqual(["tool", "reply", "prompt", "prompt"]);
});

test("S34: a session in an editor's panel is watch only until a request of it has reached us", async () => {
  const { agent, state } = await start({ entrypoint: "claude-vscode" });
  await agent.prompt("Go");
  expect((await state()).watchOnly).toContain("may ask there without telling us");
  const { request } = await agent.hook("permission-request-bash");
  expect([request.status.state, (await state()).watchOnly]).toEqual([State.PENDING, ""]);
  await agent.hook("pre-tool-use-bash", { permission_mode: "bypassPermissions" });
  expect((await state()).watchOnly).toContain("permissions bypassed");
});

test("search takes text as text, in any letter case, and leads to the place", async () => {
  const { bridge, agent } = await start();
  await agent.prompt("Fix ÜBER [100%] * 'or'");
  await agent.tool("cat log", `${"x".repeat(9000)} needle\0 after`);
  await reportMany(bridge, "other", 70);
  const search = (query, more) => bridge.owner.sessions.search({ query, ...more });
  const excerpts = async (query) => (await search(query)).hits.map(({ excerpt }) => excerpt);
  for (const query of ["über", "[100%] *", "'OR'"]) expect(await excerpts(query)).toEqual(["Fix ÜBER [100%] * 'or'"]);
  for (const query of ["F*x", "F?x", "[a-z]", "^"]) expect(await excerpts(query)).toEqual([]);
  const [hit] = (await search("after")).hits;
  expect((await bridge.owner.sessions.listItems({ session: hit.session, page: hit.page })).items.at(-1).id).toBe(
    hit.item,
  );
  expect((await search("step", { session: agent.session })).hits).toEqual([]);
  const first = await search("step");
  const second = await search("step", { page: first.nextPage });
  expect([first.hits[0].excerpt, second.hits[0].excerpt]).toEqual(["step 69", "step 39"]);
  await expect(search(" ")).rejects.toThrow("1 to 200 characters");
});

test("no line of a diff after its first hunk header is dropped", () => {
  const line = fc
    .oneof(fc.constantFrom("--- a", "+++ b", "", "-x", "+y"), fc.string())
    .filter((text) => !text.startsWith("@@"));
  fc.assert(
    fc.property(fc.array(line, { minLength: 1 }), (lines) => {
      const [hunk] = patchAction("a", `--- a\n+++ b\n@@ -3,9 +4 @@\n${lines.join("\n")}\n`).kind.value.hunks;
      expect(hunk).toMatchObject({
        oldStart: 3,
        newStart: 4,
        lines: lines.map((text) => expect.stringContaining(text)),
      });
    }),
    { seed: 5 },
  );
});

test("a form becomes questions, and their replies its values", () => {
  const properties = {
    db: { type: "string", oneOf: [{ const: "pg", title: "Postgres" }] },
    checks: { type: "array", items: { enum: ["lint", "test"] } },
    port: { type: "integer" },
    sure: { type: "boolean" },
  };
  const questions = formQuestions("Set it up", { properties });
  expect(questions.map(({ choices }) => choices.map(({ label }) => label))).toEqual([
    ["Postgres"],
    ["lint", "test"],
    [],
    ["Yes", "No"],
  ]);
  const replies = [{ choices: ["Postgres"] }, { choices: ["test"] }, { text: "80" }, { choices: ["No"] }];
  expect(formContent({ properties }, replies)).toEqual({ db: "pg", checks: ["test"], port: 80, sure: false });
});
