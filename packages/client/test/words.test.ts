import { create } from "@bufbuild/protobuf";
import { Effect, RequestSchema, State } from "@compa/proto/request";
import { Delivery, ItemSchema, SessionSchema, SessionState } from "@compa/proto/session";
import { expect, test } from "vitest";
import { describeFollowUp, describeOutcome, describeSessionState, visibleText } from "../src/index.ts";

const session = (state, stopping = false) => create(SessionSchema, { state, stopping });
const followUp = (value) => create(ItemSchema, { kind: { case: "followUp", value } });

test("a session is stopping only while its turn is under way", () => {
  expect(describeSessionState(session(SessionState.WAITING))).toBe("Waiting for you");
  expect(describeSessionState(session(SessionState.WORKING, true))).toBe("Stopping");
  expect(describeSessionState(session(SessionState.DONE, true))).toBe("Done");
  expect(describeSessionState(session(99))).toBe("Unknown");
});

test("S2: a follow-up says what it waits for, or what became of it", () => {
  const queued = followUp({ delivery: Delivery.QUEUED });
  const waiting = session(SessionState.WAITING);
  expect(describeFollowUp(queued, session(SessionState.WORKING))).toBe("Queued until the turn ends");
  expect(describeFollowUp(queued, waiting)).toBe("Waiting behind a request");
  expect(describeFollowUp(followUp({ delivery: Delivery.DELIVERED }), waiting)).toBe("Delivered");
  const failed = followUp({ delivery: Delivery.FAILED, reason: "The session ended." });
  expect(describeFollowUp(failed, waiting)).toBe("Not delivered. The session ended.");
});

test("a request with no options waits at the desk, and an answer that did not arrive says why", () => {
  expect(describeOutcome(create(RequestSchema, {}))).toBe("Waiting at the desk.");
  const status = { state: State.ANSWERED, answer: { optionId: "a", by: { name: "Pixel" } }, reason: "It had gone." };
  const request = create(RequestSchema, { options: [{ id: "a", effect: Effect.ALLOW }], status });
  expect(describeOutcome(request)).toBe("Allowed by Pixel, but not delivered. It had gone.");
});

test("combining marks are spelled out after three in a row", () => {
  expect(visibleText("Vie\u0323\u0302t")).toBe("Vie\u0323\u0302t");
  expect(visibleText(`a${"\u030d".repeat(5)}b`)).toBe("a\u030d\u030d\u030d<U+030D><U+030D>b");
});
