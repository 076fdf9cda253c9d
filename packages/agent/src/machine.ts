// The state machine of a run. It is pure: the loop does the work, and reports what happened as events.
//
//                        sent back            a check failed
//                      ┌───────────┐          ┌────────────┐
//                      ▼           │          ▼            │
//   IDLE → RESEARCH → PLAN → AWAIT_APPROVAL → EXECUTE → VERIFY → DONE
//             │        ▲                      │                   ▲
//             │        └────── a new plan ────┘                   │
//             └───────────────── a plain answer ──────────────────┘
//
// A run that is stopped on the way waits in IDLE, and the next prompt takes it up again.

export interface Plan {
  summary: string;
  steps: string[];
  files: string[];
  /** Commands that must exit with 0. */
  checks: string[];
  /** Addresses that must load with no error. */
  pages: string[];
}

export type Check = { kind: "command" | "page"; target: string };

export interface CheckResult {
  outcome: "passed" | "failed" | "not_run";
  /** Such as "exit code 1". */
  detail: string;
  output: string;
  /** What the person wrote when they denied it. */
  note?: string;
}

/** An approved plan, and how far it has come. */
export interface Work {
  plan: Plan;
  /** Counted from 1. */
  stepsDone: number[];
  edited: string[];
  repairs: number;
}

export interface Ending {
  phase: "done";
  outcome: "verified" | "failed" | "unverified";
  work: Work;
  /** Of the last round of checks, in their order. Those after a failure have none. */
  results: CheckResult[];
  /** If the model gave the plan up: its reason, or "". */
  abandoned?: string;
}

/** `earlier` is the work of a plan that the model has set aside. Its edits still belong in the evidence. */
type Resumable =
  { phase: "research" } | { phase: "plan"; draft?: Plan; earlier?: Work } | { phase: "execute"; work: Work };

export type Run =
  | { phase: "idle"; paused?: Resumable }
  | Resumable
  | { phase: "await_approval"; plan: Plan; earlier?: Work }
  | { phase: "verify"; work: Work; results: CheckResult[] }
  | { phase: "done"; outcome: "answered" }
  | Ending;

export type RunEvent =
  // From the person.
  | { kind: "prompted" }
  | { kind: "approved" }
  | { kind: "sent_back" }
  // From the model. `finished` is a reply with no call.
  | { kind: "drafted"; plan: Plan }
  | { kind: "step_done"; step: number }
  | { kind: "abandoned"; reason: string }
  | { kind: "finished" }
  // From the loop. `stopped` is a cancel, a budget, an open question, an error or a crash.
  | { kind: "submitted" }
  | { kind: "edited"; path: string }
  | { kind: "checked"; result: CheckResult; maxRepairs: number }
  | { kind: "stopped" };

export const FIRST_RUN: Run = { phase: "idle" };

/** The only phases in which anything may be changed. In `verify` the calls are ours, and not the model's. */
export function mayChange({ phase }: Run): boolean {
  return phase === "execute" || phase === "verify";
}

export function checksOf({ checks, pages }: Plan): Check[] {
  return [
    ...checks.map((target): Check => ({ kind: "command", target })),
    ...pages.map((target): Check => ({ kind: "page", target })),
  ];
}

/** An event that means nothing in a phase leaves the run as it is. */
export function next(run: Run, event: RunEvent): Run {
  if (event.kind === "stopped") return stopped(run);
  switch (run.phase) {
    case "idle":
      return event.kind === "prompted" ? (run.paused ?? { phase: "research" }) : run;
    case "research":
    case "plan":
      return planning(run.phase === "plan" ? run : {}, event) ?? run;
    case "await_approval": {
      const { plan, earlier } = run;
      if (event.kind === "sent_back") return { phase: "plan", earlier };
      if (event.kind !== "approved") return run;
      return { phase: "execute", work: { plan, stepsDone: [], edited: earlier?.edited ?? [], repairs: 0 } };
    }
    case "execute":
      return executing(run.work, event) ?? run;
    case "verify":
      return event.kind === "checked" ? checked(run.work, run.results, event) : run;
    case "done":
      return event.kind === "prompted" ? { phase: "research" } : run;
  }
}

function planning({ draft, earlier }: { draft?: Plan; earlier?: Work }, event: RunEvent): Run | undefined {
  if (event.kind === "drafted") return { phase: "plan", draft: event.plan, earlier };
  if (draft) return event.kind === "submitted" ? { phase: "await_approval", plan: draft, earlier } : undefined;
  if (event.kind !== "finished") return undefined;
  if (!earlier) return { phase: "done", outcome: "answered" };
  return { phase: "done", outcome: "unverified", work: earlier, results: [], abandoned: "" };
}

function executing(work: Work, event: RunEvent): Run | undefined {
  switch (event.kind) {
    case "step_done":
      if (work.plan.steps[event.step - 1] === undefined || work.stepsDone.includes(event.step)) return undefined;
      return { phase: "execute", work: { ...work, stepsDone: [...work.stepsDone, event.step] } };
    case "edited":
      if (work.edited.includes(event.path)) return undefined;
      return { phase: "execute", work: { ...work, edited: [...work.edited, event.path] } };
    case "drafted":
      return { phase: "plan", draft: event.plan, earlier: work };
    case "abandoned":
      return { phase: "done", outcome: "unverified", work, results: [], abandoned: event.reason };
    case "finished":
      if (checksOf(work.plan).length === 0) return { phase: "done", outcome: "unverified", work, results: [] };
      // Every round starts with no results, so none can be older than the last change.
      return { phase: "verify", work, results: [] };
    default:
      return undefined;
  }
}

function checked(work: Work, before: CheckResult[], { result, maxRepairs }: RunEvent & { kind: "checked" }): Run {
  const results = [...before, result];
  if (result.outcome === "passed") {
    const isLast = results.length === checksOf(work.plan).length;
    return isLast ? { phase: "done", outcome: "verified", work, results } : { phase: "verify", work, results };
  }
  const isRepairable = result.outcome === "failed" || result.note !== undefined;
  if (isRepairable && work.repairs < maxRepairs) {
    return { phase: "execute", work: { ...work, repairs: work.repairs + 1 } };
  }
  return { phase: "done", outcome: result.outcome === "failed" ? "failed" : "unverified", work, results };
}

/** The next prompt may change what is wanted, so a run always goes on in a phase where the model reads it. */
function stopped(run: Run): Run {
  switch (run.phase) {
    case "idle":
    case "done":
      return run;
    case "research":
      return { phase: "idle", paused: run };
    case "plan":
    case "await_approval":
      return { phase: "idle", paused: { phase: "plan", earlier: run.earlier } };
    case "execute":
    case "verify":
      return { phase: "idle", paused: { phase: "execute", work: run.work } };
  }
}
