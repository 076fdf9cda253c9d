import { State } from "@compa/proto/request";
import { Code } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { butDetails, startTestBridge } from "./harness.ts";

const QUESTIONS = {
  question: {
    items: [
      { text: "Database?", choices: [{ label: "SQLite" }, { label: "Postgres" }] },
      { text: "Checks?", choices: [{ label: "Lint" }, { label: "Tests" }], multiSelect: true },
    ],
  },
};

test("an answer reaches the asker, and is then marked delivered", async () => {
  const bridge = await startTestBridge();
  const { request, settled } = await bridge.ask("make deploy");
  const answered = await bridge.answer(request, "deny", { text: "Not on a Friday" });
  expect(answered).toMatchObject({ accepted: true, status: { delivered: false } });
  expect((await settled).answer).toMatchObject({ optionId: "deny", text: "Not on a Friday" });
  await expect.poll(async () => (await bridge.status(request)).delivered).toBe(true);
});

test("a second answer is told who answered first", async () => {
  const bridge = await startTestBridge();
  const { request } = await bridge.ask("make deploy");
  await bridge.answer(request, "deny", { key: "one" });
  const second = await bridge.answer(request, "allow", { key: "two" });
  expect(second).toMatchObject({
    accepted: false,
    status: { answer: { optionId: "deny", by: { name: "the command line" } } },
  });
});

test("a repeated answer call learns that it won", async () => {
  const bridge = await startTestBridge();
  const { request } = await bridge.ask("make deploy");
  await bridge.answer(request, "allow", { key: "one" });
  expect((await bridge.answer(request, "allow", { key: "one" })).accepted).toBe(true);
  expect((await bridge.answer(request, "deny", { key: "one" })).accepted).toBe(false);
});

test("an answer to something other than what was shown, or with an unknown option, changes nothing", async () => {
  const bridge = await startTestBridge();
  const { request } = await bridge.ask("make deploy");
  await expect(bridge.answer(request, "allow", { digest: "" })).rejects.toMatchObject({
    code: Code.FailedPrecondition,
  });
  await expect(bridge.answer(request, "yes")).rejects.toThrow("Choose one of: allow, deny");
  await expect(bridge.answer({ id: "none" }, "allow")).rejects.toMatchObject({ code: Code.NotFound });
  expect((await bridge.status(request)).state).toBe(State.PENDING);
});

test("a key that is used again for another command does not get the first one's answer", async () => {
  const bridge = await startTestBridge();
  const first = await bridge.ask("ls", { key: "same" });
  await bridge.answer(first.request, "allow");
  const second = await bridge.ask("rm -rf src", { key: "same" });
  expect(second.request.status.state).toBe(State.PENDING);
});

test("a request that nobody answers expires, and a late answer allows nothing", async () => {
  const bridge = await startTestBridge();
  const unanswered = await bridge.ask("one");
  const late = await bridge.ask("two");
  bridge.advance(24 * 3600_000);
  expect(await bridge.answer(late.request, "allow")).toMatchObject({
    accepted: false,
    status: { state: State.EXPIRED },
  });
  expect(await unanswered.settled).toMatchObject({ state: "STATE_EXPIRED", reason: "Nobody answered in time." });
});

test("replies are checked against their questions", async () => {
  const bridge = await startTestBridge();
  const { request, settled } = await bridge.ask("", { action: QUESTIONS });
  const reply = (...replies) => bridge.answer(request, "reply", { replies });
  await expect(reply({ choices: ["SQLite"] })).rejects.toThrow("There are 2 questions");
  await expect(reply({ choices: ["SQLite"] }, { text: " " })).rejects.toThrow("Question 2 has no reply");
  await expect(reply({ choices: ["SQLite", "Postgres"] }, { text: "x" })).rejects.toThrow("takes one choice");
  await expect(reply({ choices: ["Oracle"] }, { text: "x" })).rejects.toThrow("no such choice");
  await bridge.answer(request, "reply", { text: "DuckDB\r\nAll of them\n" });
  expect((await settled).answer.replies).toEqual([{ text: "DuckDB" }, { text: "All of them" }]);
});

test("a lone question is answered by a choice's label, even one that reads like an option's id", async () => {
  const bridge = await startTestBridge();
  const action = {
    question: { items: [{ text: "Default policy?", choices: [{ label: "allow" }, { label: "deny" }] }] },
  };
  const { request, settled } = await bridge.ask("", { action });
  await bridge.answer(request, "deny");
  expect((await settled).answer.replies).toEqual([{ choices: ["deny"] }]);
});

test("text with a NUL comes back whole after a restart", async () => {
  const bridge = await startTestBridge();
  await bridge.ask("echo a\0; rm -rf b");
  await bridge.restart();
  expect((await bridge.pending())[0].action.kind.value.command).toBe("echo a\0; rm -rf b");
});

test("S8: after a restart a request whose asker returns still works", async () => {
  const bridge = await startTestBridge();
  const { request, settled } = await bridge.ask("make deploy");
  await bridge.restart();
  expect(butDetails(await bridge.pending())).toEqual(butDetails([request]));
  await bridge.answer(request, "allow");
  expect((await settled).answer.optionId).toBe("allow");
});

test("S8: after a restart a request whose asker never returns closes with the reason", async () => {
  const bridge = await startTestBridge();
  const leaving = new AbortController();
  const { request } = await bridge.askOnce("make deploy", leaving.signal);
  await bridge.restart();
  bridge.advance(10_000);
  await expect
    .poll(() => bridge.status(request))
    .toMatchObject({ state: State.WITHDRAWN, reason: "The agent stopped waiting." });
});

test("a request is withdrawn when its asker leaves", async () => {
  const bridge = await startTestBridge();
  const leaving = new AbortController();
  const { request } = await bridge.askOnce("make deploy", leaving.signal);
  leaving.abort();
  await expect.poll(async () => (await bridge.status(request)).state).toBe(State.WITHDRAWN);
});

test("a command past 1 MiB is refused, and one at the limit is taken", async () => {
  const bridge = await startTestBridge();
  await expect(bridge.ask("x".repeat(2 ** 20 + 1))).rejects.toThrow("longer than 1 MiB");
  expect((await bridge.ask("x".repeat(2 ** 20))).request.action.kind.value.command).toHaveLength(2 ** 20);
});

test("the request after 1,000 pending ones is refused", async () => {
  const bridge = await startTestBridge();
  for (let count = 0; count < 1000; count += 100) {
    await Promise.all(Array.from({ length: 100 }, () => bridge.askOnce("ls")));
  }
  await expect(bridge.ask("one more")).rejects.toThrow("1,000 requests are already waiting");
});

test("past decisions come newest first, in pages bounded by bytes", async () => {
  const bridge = await startTestBridge();
  const ids = [];
  for (let index = 0; index < 5; index++) {
    const { request } = await bridge.ask(`${index}`.repeat(100_000));
    await bridge.answer(request, "allow");
    ids.unshift(request.id);
  }
  const pages = [];
  let page = "";
  do {
    const { requests, nextPage } = await bridge.owner.inbox.listDecisions({ page });
    pages.push(requests.map(({ id }) => id));
    page = nextPage;
  } while (page);
  expect(pages).toEqual([ids.slice(0, 2), ids.slice(2, 4), ids.slice(4)]);
});
