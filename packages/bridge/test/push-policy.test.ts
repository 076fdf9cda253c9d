import fc from "fast-check";
import { expect, test } from "vitest";
import {
  afterLook,
  afterPush,
  emptyMemory,
  GAP_MS,
  GATHER_MS,
  GRACE_MS,
  isQuiet,
  LOOK_MS,
  NEWS_MS,
  plan,
  pruned,
  REMIND_MS,
} from "../src/push/policy.ts";

const START = Date.UTC(2027, 0, 4, 12);
const RUNS = { seed: 5, numRuns: 150 };
const request = (key, at, lasts = Infinity) => ({ key, kind: "request", at: START + at, session: "s", lasts });
const touch = (at, shown) => ({ at: START + at, inbox: false, request: "", session: "", ...shown });

/** Runs the policy from event to event, as the bridge does. Its memory passes through JSON at each step, as at a restart. */
function simulate(all, looks = [], quiet = undefined) {
  const events = [...all.flatMap(({ at, lasts }) => [at, at + lasts]), ...looks.map(({ at }) => at)];
  const pushes = [];
  let [memory, look] = [emptyMemory, undefined];
  for (let now = START; now < Infinity; ) {
    const alerts = all.filter(({ at, lasts }) => at <= now && now < at + lasts);
    for (look of [...looks.filter(({ at }) => at === now)]) memory = afterLook(memory, alerts, look);
    memory = JSON.parse(JSON.stringify(pruned(memory, alerts)));
    const next = plan(memory, { alerts, look, quiet, now });
    if (next.kind === "push") {
      pushes.push({ at: now, keys: next.alerts.map(({ key }) => key), reminder: next.reminder });
      memory = afterPush(memory, next.alerts, now);
    }
    if (next.kind === "wait") expect(next.until).toBeGreaterThan(now);
    const wanted = next.kind === "idle" ? Infinity : (next.until ?? now + 1);
    now = Math.min(wanted, ...events.filter((at) => at > now));
  }
  return pushes;
}

const times = (pushes) => pushes.map(({ at }) => at - START);
const moment = fc.oneof(fc.nat(30_000), fc.nat(900_000));
const alerts = fc
  .array(
    fc.record({
      kind: fc.constantFrom("request", "done", "failed"),
      at: moment,
      session: fc.constantFrom("s", "t"),
      lasts: fc.oneof(moment, fc.constant(Infinity)),
    }),
    { maxLength: 12 },
  )
  .map((list) => list.map((alert, index) => ({ ...alert, key: `k${index}`, at: START + alert.at })));
const looks = fc.uniqueArray(
  fc
    .tuple(moment, fc.constantFrom({}, { inbox: true }, { request: "k0" }, { session: "s" }))
    .map(([at, shown]) => touch(at, shown)),
  { maxLength: 6, selector: ({ at }) => at },
);
const shows = (look, { key, session }) => look.inbox || look.request === key || look.session === session;

test("nothing is pushed early, late, too often, or while it is looked at", () => {
  fc.assert(
    fc.property(alerts, looks, (all, touches) => {
      const pushes = simulate(all, touches);
      for (const [index, { at }] of pushes.entries())
        expect(at - (pushes[index - 1]?.at ?? 0)).toBeGreaterThanOrEqual(GAP_MS);
      for (const alert of all) {
        const own = pushes.filter(({ keys }) => keys.includes(alert.key));
        expect(own.length).toBeLessThanOrEqual(alert.kind === "request" ? 2 : 1);
        if (own[1]) expect(own[1].at - own[0].at).toBeGreaterThanOrEqual(REMIND_MS);
        for (const { at } of own) {
          expect(at).toBeGreaterThanOrEqual(alert.at + GRACE_MS);
          expect(at).toBeLessThan(alert.at + alert.lasts);
          const [last] = touches.filter((look) => look.at <= at).sort((a, b) => b.at - a.at);
          if (last && shows(last, alert)) expect(at - last.at).toBeGreaterThanOrEqual(LOOK_MS);
        }
      }
    }),
    RUNS,
  );
});

test("whatever lasts and is not seen is pushed soon", () => {
  const soon = LOOK_MS + GAP_MS + GATHER_MS;
  fc.assert(
    fc.property(alerts, looks, (all, touches) => {
      const pushes = simulate(all, touches);
      for (const alert of all) {
        if (alert.lasts <= soon || touches.some((look) => look.at >= alert.at && shows(look, alert))) continue;
        expect(pushes.find(({ keys }) => keys.includes(alert.key))?.at).toBeLessThanOrEqual(alert.at + soon);
      }
    }),
    RUNS,
  );
});

test("quiet hours hold every push back, and what still waits is pushed when they end", () => {
  fc.assert(
    fc.property(alerts, fc.nat(20), fc.integer({ min: 1, max: 20 }), (all, from, minutes) => {
      const quiet = { start: 17 * 60 + 30 + from, end: 17 * 60 + 30 + from + minutes, timeZone: "Asia/Kolkata" };
      const pushes = simulate(all, [], quiet);
      for (const at of times(pushes)) expect(at < from * 60_000 || at >= (from + minutes) * 60_000).toBe(true);
      const pushed = pushes.flatMap(({ keys }) => keys);
      for (const { key, lasts } of all) if (lasts === Infinity) expect(pushed).toContain(key);
    }),
    { ...RUNS, numRuns: 40 },
  );
});

test("quiet hours cross midnight, and follow summer time", () => {
  const night = { start: 22 * 60, end: 7 * 60, timeZone: "Europe/Berlin" };
  const at = ["01-04T20:59", "01-04T21:00", "01-04T23:10", "01-05T05:59", "01-05T06:00", "07-05T05:00"];
  expect(at.map((time) => isQuiet(night, Date.parse(`2027-${time}Z`)))).toEqual([
    false,
    true,
    true,
    true,
    false,
    false,
  ]);
});

test("a turn that ended in the night is no news in the morning", () => {
  const quiet = { start: 12 * 60, end: 12 * 60 + NEWS_MS / 60_000 + 1, timeZone: "UTC" };
  expect(simulate([{ ...request("a", 0), kind: "done" }], [], quiet)).toEqual([]);
});

test("a burst is one push, and one reminder", () => {
  const burst = Array.from({ length: 30 }, (_, index) => request(`k${index}`, index * 20));
  expect(simulate(burst).map(({ keys, reminder }) => [keys.length, reminder])).toEqual([
    [30, false],
    [30, true],
  ]);
});

test("S30: a tab that was left ten seconds ago does not count as looking, and a touch on the card does", () => {
  const asked = [request("a", 10_000, 60_000)];
  expect(times(simulate(asked, [touch(0, { inbox: true })]))).toEqual([10_000 + GRACE_MS]);
  expect(times(simulate(asked, [touch(9000, { inbox: true })]))).toEqual([9000 + LOOK_MS]);
  expect(times(simulate(asked, [touch(11_000, { request: "b" })]))).toEqual([10_000 + GRACE_MS]);
  expect(simulate(asked, [touch(11_000, { request: "a" })])).toEqual([]);
  expect(simulate([request("a", 0)], [touch(1000, { inbox: true })])).toMatchObject([{ reminder: true }]);
});
