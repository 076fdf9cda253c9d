import { expect, test } from "vitest";
import { startTestBridge } from "./harness.ts";

const kinds = (messages) => messages.map(({ event }) => event.case);

test("a new client gets a snapshot of what is pending, oldest first", async () => {
  const bridge = await startTestBridge();
  const asked = [await bridge.ask("echo one"), await bridge.ask("echo two"), await bridge.ask("echo three")];
  await bridge.answer(asked[1].request, "deny");
  expect(kinds(await bridge.catchUp())).toEqual(["snapshot", "opened", "opened", "presence", "synced"]);
  expect(await bridge.pending()).toEqual([asked[0].request, asked[2].request]);
});

test("a cursor gets what came after it, once and in order, across a restart", async () => {
  const bridge = await startTestBridge();
  await bridge.ask("echo before");
  const { cursor } = (await bridge.catchUp()).at(-1);
  const { request } = await bridge.ask("echo after");
  await bridge.owner.inbox.setAway({ away: true });
  await bridge.restart();
  const missed = await bridge.catchUp(cursor);
  expect(kinds(missed)).toEqual(["opened", "presence", "presence", "synced"]);
  expect(missed[0].event.value).toEqual(request);
  expect(missed[2].event.value.away).toBe(true);
  expect(kinds(await bridge.catchUp(missed.at(-1).cursor))).toEqual(["presence", "synced"]);
});

test("a foreign, future, broken or stale cursor gets a snapshot", async () => {
  const bridge = await startTestBridge();
  const { cursor } = (await bridge.catchUp()).at(-1);
  for (const other of ["abc:0", cursor.replace(/:\d+/, ":99"), "::"]) {
    expect((await bridge.catchUp(other))[0].event.case).toBe("snapshot");
  }
  for (let index = 0; index <= 1000; index++) await bridge.owner.inbox.setAway({ away: index % 2 === 0 });
  expect(kinds(await bridge.catchUp(cursor))).toEqual(["snapshot", "presence", "synced"]);
});

test("a client that has stopped reading does not hold up an answer", async () => {
  const bridge = await startTestBridge();
  await bridge.owner.inbox.watch({})[Symbol.asyncIterator]().next();
  for (let index = 0; index < 4; index++) await bridge.ask("x".repeat(2 ** 20));
  const { request, settled } = await bridge.ask("ls");
  await bridge.answer(request, "allow");
  expect((await settled).answer.optionId).toBe("allow");
});
