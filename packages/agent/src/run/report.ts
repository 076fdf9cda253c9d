// What the person reads of a run: the plan, its progress and the evidence. No model writes any verdict here.
import { posix } from "node:path";
import type { PlanEntry } from "@agentclientprotocol/sdk";
import { type Check, type CheckResult, checksOf, type Ending, type Plan, type Run } from "../machine.ts";

const EVIDENCE_LINES = { passed: 8, failed: 30, not_run: 0 };
const MAX_EVIDENCE_LENGTH = 3000;
const MAX_LISTED_FILES = 50;

/** Longer than any run of backticks in the text, so that the text cannot end its own quotation. */
function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));
}

function code(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

function block(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}\n${text}\n${fence}`;
}

/** The model's words on one line, where they cannot open a comment or a block that would swallow what follows. */
function prose(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/<(?=[!?]|\/?(?:script|pre|style|textarea))|^(?=[#>]|```|~~~|\[[^\]]*\]:)/gi, "\\$&");
}

function named({ kind, target }: Check): string {
  return kind === "page" ? `Open ${code(target)}` : code(target);
}

export function isPlanned({ files }: Plan, path: string): boolean {
  return files.some((file) => `${path}/`.startsWith(posix.normalize(`${file.replaceAll("\\", "/")}/`)));
}

export function planMarkdown(plan: Plan): string {
  const list = (items: string[], none: string): string => items.map((item) => `- ${item}`).join("\n") || none;
  return [
    prose(plan.summary),
    "### Steps",
    plan.steps.map((step, index) => `${index + 1}. ${prose(step)}`).join("\n"),
    "### Files",
    list(plan.files.map(code), "None."),
    "### Checks",
    list(checksOf(plan).map(named), "None, so nothing will prove that it works."),
  ].join("\n\n");
}

/** Undefined for a run that has no approved plan. */
export function planEntries(run: Run): PlanEntry[] | undefined {
  if (!("work" in run)) return undefined;
  const { plan, stepsDone } = run.work;
  const results = "results" in run ? run.results : [];
  // The model need not tick its steps off: saying that it has finished covers them all.
  const isFinished = run.work.repairs > 0 || (run.phase !== "execute" && !("abandoned" in run));
  const isDone = (index: number): boolean => isFinished || stepsDone.includes(index + 1);
  const current = run.phase === "execute" ? plan.steps.findIndex((_, index) => !isDone(index)) : -1;
  const entry = (content: string, done: boolean, running: boolean): PlanEntry => ({
    content,
    priority: "medium",
    status: done ? "completed" : running ? "in_progress" : "pending",
  });
  const isRepairing = run.phase === "execute" && run.work.repairs > 0;
  return [
    ...plan.steps.map((step, index) => entry(step, isDone(index), index === current)),
    ...(isRepairing ? [entry(`Repair ${run.work.repairs}`, false, true)] : []),
    ...checksOf(plan).map(({ target }, index) => {
      const outcome = results[index]?.outcome;
      const content = `Check: ${target}${outcome === "failed" ? " (failed)" : ""}`;
      return entry(content, outcome === "passed", run.phase === "verify" && index === results.length);
    }),
  ];
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function verdict({ outcome, work, results, abandoned }: Ending): string {
  const after = work.repairs > 0 ? `, after ${counted(work.repairs, "repair")}` : "";
  if (outcome === "verified") {
    return `**Verified.** ${results.length} of ${counted(results.length, "check")} passed${after}.`;
  }
  if (outcome === "failed") return `**Failed.** A check does not pass${after}. The changes are still in place.`;
  if (abandoned === "") return "**Not verified.** The model gave the plan up.";
  if (abandoned) return `**Not verified.** The model gave the plan up, and said: ${prose(abandoned)}`;
  return `**Not verified.** ${results.length > 0 ? "A check was not run" : "The plan has no checks"}.`;
}

function proof(check: Check, result: CheckResult | undefined): string[] {
  if (!result) return [`Not run: ${named(check)}`];
  const { outcome, detail, output } = result;
  const word = { passed: "Passed", failed: "Failed", not_run: "Not run" }[outcome];
  const lines = output.trim().split("\n");
  const end = lines.slice(Math.max(lines.length - EVIDENCE_LINES[outcome], 0)).join("\n");
  return [`${word}: ${named(check)} (${prose(detail)})`, ...(end ? [block(end.slice(-MAX_EVIDENCE_LENGTH))] : [])];
}

export function evidence(ending: Ending): string {
  const { plan, edited } = ending.work;
  const listed = (label: string, paths: string[]): string[] => {
    const more = paths.length > MAX_LISTED_FILES ? ` and ${paths.length - MAX_LISTED_FILES} more` : "";
    return paths.length > 0 ? [`${label}: ${paths.slice(0, MAX_LISTED_FILES).map(code).join(", ")}${more}`] : [];
  };
  const unplanned = edited.filter((path) => !isPlanned(plan, path));
  const planned = edited.filter((path) => isPlanned(plan, path));
  return [
    verdict(ending),
    ...checksOf(plan).flatMap((check, index) => proof(check, ending.results[index])),
    ...listed("Edited", planned),
    ...listed("Edited, though not in the plan", unplanned),
  ].join("\n\n");
}
