import { readFileSync, statSync } from "node:fs";
import { create } from "@bufbuild/protobuf";
import { State } from "@compa/proto/request";
import { ItemSchema } from "@compa/proto/session";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../src/journal/database.ts";
import { SessionLog } from "../src/sessions/session-log.ts";
import { deleteOld } from "../src/upkeep/retention.ts";
import { claudePayload, scratchFolder, startTestBridge } from "./harness.ts";

const DAY = 86_400_000;
const PATIENCE = { timeout: 15_000 };
const ALIVE = {
  CLAUDE_PID: `${process.pid}`,
  CLAUDE_CODE_MESSAGING_SOCKET: "/nowhere",
  CLAUDE_CODE_MESSAGING_TOKEN: "t",
};

async function bridgeWithHistory() {
  const bridge = await startTestBridge();
  const play = (session_id, name, changes = {}, environment = {}) =>
    bridge.hook(claudePayload(name, { session_id, ...changes }), { environment });
  const keep = (days) => bridge.owner.bridge.changeSetting({ name: "retention-days", value: `${days}` });
  const output = (session, id, stdout, environment) =>
    play(session, "post-tool-use-bash", { tool_use_id: id, tool_response: { stdout } }, environment);
  const texts = async (session) => (await bridge.timeline(session)).map(({ text }) => text);
  const onDisk = () => ["", "-wal"].map((end) => readFileSync(bridge.home.journal + end, "latin1")).join("");
  return { bridge, play, keep, output, texts, onDisk };
}

test("after 30 days items and emptied sessions go by themselves, and decisions stay whole", async () => {
  const { bridge, play, output, texts } = await bridgeWithHistory();
  await bridge.owner.bridge.listSettings({});
  const command = `echo ${"long ".repeat(10_000)}`;
  const { request, output: reply } = await play("old", "permission-request-bash", { tool_input: { command } });
  await bridge.answer(request, "deny", { text: "Not that" });
  await reply;
  await expect.poll(async () => (await bridge.status(request)).delivered, PATIENCE).toBe(true);
  await play("old", "session-end");
  await output("mixed", "1", "first");
  const { requests } = await bridge.owner.inbox.listDecisions({});
  expect(requests[0].action.kind.value.command).toBe(command);
  bridge.advance(2 * DAY);
  await output("mixed", "2", "second");
  bridge.advance(29 * DAY);

  await expect.poll(() => texts("mixed"), PATIENCE).toEqual(["second"]);
  await expect.poll(() => texts("old").catch((error) => error.rawMessage), PATIENCE).toMatch(/no such session/);
  expect((await bridge.sessions()).map(({ id }) => id)).toEqual(["mixed"]);
  await bridge.restart();
  expect((await bridge.owner.inbox.listDecisions({})).requests).toEqual(requests);
  expect((await bridge.sessions()).map(({ id }) => id)).toEqual(["mixed"]);
});

test("a queued follow-up outlasts any age, and a watcher still gets what comes after", async () => {
  const { bridge, play, keep, output, texts } = await bridgeWithHistory();
  await play("s", "user-prompt-submit", {}, ALIVE);
  await bridge.owner.sessions.sendFollowUp({ session: "s", text: "queued", key: "k" });
  await output("s", "newest", "old", ALIVE);
  await texts("s");
  const leaving = new AbortController();
  const watch = bridge.owner.sessions
    .watchTimeline({ session: "s" }, { signal: leaving.signal })
    [Symbol.asyncIterator]();
  await watch.next();
  bridge.advance(3 * DAY);
  await keep(2);
  await expect.poll(() => texts("s"), PATIENCE).toEqual(["queued"]);
  await output("s", "later", "new", ALIVE);
  expect((await watch.next()).value).toMatchObject({ reset: false, items: [{ text: "new" }] });
  leaving.abort();
});

test("deleted text cannot be read from the files, and its space is used again", async () => {
  const { bridge, play, keep, output, onDisk } = await bridgeWithHistory();
  const round = async (session) => {
    await play(session, "user-prompt-submit", { prompt: "hunter2 in a title" });
    for (let index = 0; index < 120; index++) {
      // Reported twice, so that an earlier copy is freed long before the sweep.
      await output(session, `${index % 80}`, "hunter2 ".repeat(1 + ((index * 7919) % (index % 10 ? 60 : 20_000))));
    }
    await play(session, "session-end");
    await bridge.timeline(session);
    expect(onDisk().includes("hunter2")).toBe(true);
    bridge.advance(2 * DAY);
    await keep(1);
    await expect.poll(() => onDisk().includes("hunter2"), PATIENCE).toBe(false);
    return statSync(bridge.home.journal).size;
  };
  const first = await round("a");
  expect(first).toBeGreaterThan(500_000);
  expect(await round("b")).toBeLessThan(first * 1.2);
});

// Without a bridge, in which a request would expire before it was old enough.
test("a pending request outlasts any age and keeps its session, and a sweep lets other work run between slices", async () => {
  const database = await openDatabase(`${scratchFolder()}/journal.db`);
  onTestFinished(() => database.close());
  const sessionLog = new SessionLog(database, console);
  sessionLog.putRecord({ id: "s", updatedAt: 1 });
  for (let index = 0; index < 5000; index++) {
    const request = { status: { state: index === 7 ? State.PENDING : State.WITHDRAWN } };
    const kind = { case: "request", value: { request } };
    sessionLog.putItem("s", create(ItemSchema, { id: `${index}`, at: 1, kind }));
  }
  const stores = { database, sessionLog, sessions: { unlistGone() {}, all: () => [] } };
  const sweep = deleteOld(stores, Date.now, new AbortController().signal);
  expect(sessionLog.items.page("s").items.length).toBeGreaterThan(1);
  await sweep;
  expect(sessionLog.items.page("s").items).toMatchObject([{ id: "7" }]);
  expect(sessionLog.record("s")).toBeDefined();
});
