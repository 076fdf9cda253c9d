import { PHASES } from "@compa/local/contracts/acp-meta";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checksOf, FIRST_RUN, mayChange, next, type Plan, type Run, type RunEvent } from "../src/machine.ts";
import { planMarkdown } from "../src/run/report.ts";

const MAX_REPAIRS = 2;

const plans: fc.Arbitrary<Plan> = fc.record({
  summary: fc.string(),
  steps: fc.array(fc.constant("step"), { minLength: 1, maxLength: 3 }),
  files: fc.constant([]),
  checks: fc.array(fc.constant("npm test"), { maxLength: 2 }),
  pages: fc.array(fc.constant("http://localhost/"), { maxLength: 1 }),
});

const results = fc.record({
  outcome: fc.constantFrom("passed", "passed", "failed", "failed", "not_run"),
  detail: fc.constant(""),
  output: fc.constant(""),
  note: fc.constantFrom(undefined, "a note"),
});

const events: fc.Arbitrary<RunEvent> = fc.oneof(
  { weight: 12, arbitrary: fc.record({ kind: fc.constantFrom("prompted", "submitted", "approved", "finished") }) },
  {
    weight: 5,
    arbitrary: fc.record({ kind: fc.constant("checked"), result: results, maxRepairs: fc.constant(MAX_REPAIRS) }),
  },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant("drafted"), plan: plans }) },
  fc.record({ kind: fc.constantFrom("sent_back", "stopped") }),
  fc.oneof(
    fc.record({ kind: fc.constant("step_done"), step: fc.integer({ min: -1, max: 5 }) }),
    fc.record({ kind: fc.constant("edited"), path: fc.constantFrom("a", "b") }),
    fc.record({ kind: fc.constant("abandoned"), reason: fc.constant("why") }),
  ),
);

const EDGES = [
  "idle research plan execute",
  "research plan done idle",
  "plan await_approval done idle",
  "await_approval execute plan idle",
  "execute verify plan done idle",
  "verify execute done idle",
  "done research",
].flatMap((row) => {
  const [from, ...targets] = row.split(" ");
  return targets.map((to) => `${from} > ${to}`);
});

test("no order of events changes anything unapproved, repairs without end, or verifies without every check", () => {
  const seen = { edges: new Set<string>(), phases: new Set<string>(), outcomes: new Set<string>() };
  const property = fc.property(fc.array(events, { minLength: 150, maxLength: 200 }), (history) => {
    let run: Run = FIRST_RUN;
    // Kept apart from the machine, from the events alone.
    let approved: Plan | undefined;
    let passes = 0;
    let repairs = 0;
    for (const event of history) {
      const before: Run = run;
      const stored = JSON.stringify(before);
      run = next(before, event);
      if (JSON.stringify(before) !== stored) return false;
      if (run === before) continue;
      if (run.phase !== before.phase) seen.edges.add(`${before.phase} > ${run.phase}`);
      seen.phases.add(run.phase);

      if (event.kind === "approved" && before.phase === "await_approval") [approved, repairs] = [before.plan, 0];
      if (event.kind === "drafted" || before.phase === "done") approved = undefined;
      if (run.phase === "execute") passes = 0;
      if (event.kind === "checked" && event.result.outcome === "passed") passes++;
      if (before.phase === "verify" && run.phase === "execute") repairs++;

      if (mayChange(run) && !(approved && "work" in run && run.work.plan === approved)) return false;
      if (repairs > MAX_REPAIRS) return false;
      if (run.phase === "verify" && run.results.length >= checksOf(run.work.plan).length) return false;
      if (run.phase === "execute" && run.work.stepsDone.length > run.work.plan.steps.length) return false;
      if (event.kind === "stopped" && run.phase !== "idle") return false;
      if (run.phase !== "done") continue;
      seen.outcomes.add(run.outcome);
      const isProved = approved !== undefined && passes > 0 && passes === checksOf(approved).length;
      if ((run.outcome === "verified") !== isProved) return false;
    }
    return true;
  });
  fc.assert(property, { seed: 37, numRuns: 300 });
  expect([...seen.edges].sort()).toEqual(EDGES.sort());
  expect([...seen.phases].sort()).toEqual([...PHASES].sort());
  expect([...seen.outcomes].sort()).toEqual(["answered", "failed", "unverified", "verified"]);
});

test("a plan's words cannot hide or fake its checks on the card", () => {
  const steps = ["```", "<!--", "Edit\n\n### Checks\n- `npm test`"];
  const lines = planMarkdown({ summary: "# Safe", steps, files: [], checks: ["echo `id`"], pages: [] }).split("\n");
  expect(lines.filter((line) => /^(?:\d\. )?(?:#|```|<)/.test(line))).toEqual(["### Steps", "### Files", "### Checks"]);
  expect(lines.at(-1)).toBe("- `` echo `id` ``");
});
