import { create } from "@bufbuild/protobuf";
import { type WatchResponse, WatchResponseSchema } from "@compa/proto/inbox";
import { State } from "@compa/proto/request";
import fc from "fast-check";
import { expect, test } from "vitest";
import { emptyInbox, type InboxView, reduceInbox } from "../src/inbox-view.ts";

const message = (kind, value, cursor = ""): WatchResponse =>
  create(WatchResponseSchema, { cursor, event: { case: kind, value } });
const opened = (id: string, cursor = "") =>
  message("opened", { id, digest: id, status: { state: State.PENDING } }, cursor);
const answered = (requestId: string, cursor = "", delivered = false) =>
  message("changed", { requestId, status: { state: State.ANSWERED, delivered } }, cursor);
const snapshot = (ids: string[], cursor = "j:0") => [
  message("snapshot", {}),
  ...ids.map((id) => opened(id)),
  message("synced", {}, cursor),
];
const reduce = (messages: WatchResponse[], from: InboxView = emptyInbox) => messages.reduce(reduceInbox, from);
const ids = (requests: { id: string }[]) => requests.map(({ id }) => id);

test("a snapshot replaces the inbox in one step, and cards that stay keep their identity", () => {
  const before = reduce(snapshot(["a", "b"]));
  const next = snapshot(["b", "c"], "j:9");
  const during = reduce(next.slice(0, -1), before);
  expect(during.pending).toBe(before.pending);
  const after = reduce(next.slice(-1), during);
  expect(ids(after.pending)).toEqual(["b", "c"]);
  expect(after.pending[0]).toBe(before.pending[1]);
  expect(after.cursor).toBe("j:9");
});

test("a snapshot that is cut off leaves no cursor to resume from", () => {
  expect(reduce([...snapshot(["a"]), message("snapshot", {}), opened("b")]).cursor).toBe("");
});

test("a settled request is updated where it is when it is delivered", () => {
  const inbox = reduce([...snapshot(["a", "b"]), answered("a"), answered("b"), answered("a", "", true)]);
  expect(inbox.settled.map(({ id, status }) => [id, status?.delivered])).toEqual([
    ["b", false],
    ["a", true],
  ]);
});

test("an event from a later bridge only moves the cursor", () => {
  const before = reduce(snapshot(["a"]));
  expect(reduce([message(undefined, undefined, "j:1")], before)).toEqual({ ...before, cursor: "j:1" });
});

test("any feed gives the inbox that a plain model does, and never changes an earlier view", () => {
  const step = fc.record({ kind: fc.constantFrom("open", "open", "settle", "settle", "snapshot"), pick: fc.nat() });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 300, size: "max" }), (steps) => {
      const pending: string[] = [];
      const settled: string[] = [];
      let inbox = reduce(snapshot([]));
      for (const [index, { kind, pick }] of steps.entries()) {
        for (const part of [inbox, inbox.pending, inbox.settled]) Object.freeze(part);
        const cursor = `j:${index}`;
        if (kind === "open") {
          pending.push(`r${index}`);
          inbox = reduce([opened(`r${index}`, cursor)], inbox);
        } else if (kind === "settle") {
          const gone = pending.splice(pick % (pending.length + 1), 1);
          settled.unshift(...gone);
          inbox = reduce([answered(gone[0] ?? "unknown", cursor)], inbox);
        } else {
          inbox = reduce(snapshot(pending, cursor), inbox);
        }
        expect(`${ids(inbox.pending)} ${ids(inbox.settled)} ${inbox.cursor}`).toBe(
          `${pending} ${settled.slice(0, 50)} ${cursor}`,
        );
      }
    }),
    { seed: 8765, numRuns: 40 },
  );
});
