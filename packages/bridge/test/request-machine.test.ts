import { create } from "@bufbuild/protobuf";
import { AnswerSchema, State } from "@compa/proto/request";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Calls } from "../src/agents/claude-code/calls.ts";
import { keepsHolding } from "../src/inbox/desk.ts";
import { ALLOW, DENY } from "../src/inbox/options.ts";
import { answerRequest, openRequest } from "../src/inbox/request.ts";

const SEEDED = { seed: 20270104, numRuns: 500 };

function open(command, waitMs) {
  const action = { kind: { case: "shell", value: { command } } };
  const draft = { agent: "a", agentLabel: "A", session: "", workspace: "/", title: "", options: [ALLOW, DENY] };
  return openRequest("id", { ...draft, action, waitMs }, 0);
}

test("a request settles once, and only a timely answer to what was shown can answer it", () => {
  const attempt = fc.record({ optionId: fc.constantFrom("allow", "deny"), sawIt: fc.boolean(), wait: fc.nat(60) });
  fc.assert(
    fc.property(fc.array(attempt), (attempts) => {
      let request = open("ls", 100);
      let now = 0;
      const settlings = [];
      for (const { optionId, sawIt, wait } of attempts) {
        now += wait;
        const outcome = answerRequest(request, create(AnswerSchema, { optionId }), sawIt ? request.digest : "", now);
        if (outcome.kind !== "settled") continue;
        settlings.push(outcome);
        request = { ...request, status: outcome.status };
        expect(outcome.status.state === State.ANSWERED).toBe(sawIt && now < 100);
        expect(outcome.status.answer?.optionId).toBe(outcome.won ? optionId : undefined);
      }
      expect(settlings.length).toBeLessThanOrEqual(1);
    }),
    SEEDED,
  );
});

test("two commands share a digest only if they are the same", () => {
  fc.assert(
    fc.property(fc.string({ maxLength: 2 }), fc.string({ maxLength: 2 }), (one, other) => {
      expect(open(one, 1).digest === open(other, 1).digest).toBe(one === other);
    }),
    SEEDED,
  );
});

test("however identical calls interleave, none counts as ended before its own result, and all do in the end", () => {
  const calls = fc.array(fc.record({ command: fc.constantFrom("a", "b"), asks: fc.boolean() }), { maxLength: 6 });
  fc.assert(
    fc.property(calls, fc.boolean(), fc.infiniteStream(fc.nat()), (planned, startsSeen, picks) => {
      const tracker = new Calls();
      const running = planned.map(({ command, asks }, index) => ({
        call: { tool_name: "Bash", tool_input: { command }, tool_use_id: `call-${index}` },
        steps: startsSeen ? ["start", ...(asks ? ["ask"] : []), "end"] : ["ask", "end"],
      }));
      for (let time = 1; running.some(({ steps }) => steps.length > 0); time++) {
        const unfinished = running.filter(({ steps }) => steps.length > 0);
        const next = unfinished[picks.next().value % unfinished.length];
        const step = next.steps.shift();
        if (step === "start") tracker.started(next.call, time);
        if (step === "ask") next.ended = tracker.asked({ ...next.call, tool_use_id: undefined }, time);
        if (step === "end") tracker.ended(next.call, time);
        for (const { ended, steps } of running) if (ended?.()) expect(steps).toEqual([]);
      }
      for (const { ended } of running) if (ended) expect(ended()).toBe(true);
    }),
    SEEDED,
  );
});

const NOBODY = { away: false, devicePaired: false, deviceConnected: false };
const OPENED = 1_000_000;

test.each([
  ["briefly, when nothing is known", undefined, NOBODY, 14_000, true],
  ["no longer than that", undefined, NOBODY, 15_000, false],
  ["while away", undefined, { ...NOBODY, away: true }, 3_600_000, true],
  ["not after a key press, even while away", OPENED + 1, { ...NOBODY, away: true }, 1000, false],
  ["for a connected device", OPENED - 1000, { ...NOBODY, deviceConnected: true }, 60_000, true],
  ["not for one, where no key press could end it", undefined, { ...NOBODY, deviceConnected: true }, 60_000, false],
  ["for a paired device, once the desk is idle", OPENED - 120_000, { ...NOBODY, devicePaired: true }, 20_000, true],
  ["not while the desk was used lately", OPENED - 1000, { ...NOBODY, devicePaired: true }, 20_000, false],
])("S4: a request that hides the desk prompt is held %s", (_name, lastInputAt, whereabouts, age, held) => {
  expect(keepsHolding(OPENED, lastInputAt, whereabouts, OPENED + age)).toBe(held);
});
