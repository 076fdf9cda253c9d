import type { Phase } from "@compa/proto/session";

/** The phases of a run, in their order. */
export const PHASE_LABELS: ReadonlyMap<string, string> = new Map([
  ["research", "Research"],
  ["plan", "Plan"],
  ["await_approval", "Approval"],
  ["execute", "Execute"],
  ["verify", "Verify"],
]);

/** Empty unless a run is in one of those. */
export function phaseLabel(phase: Phase | undefined): string {
  return PHASE_LABELS.get(phase?.name ?? "") ?? "";
}

/** How far an approved plan has come: "2 of 4 done · Run the tests". */
export function describeSteps(phase: Phase | undefined): string {
  if (!phase?.steps || (phase.name !== "execute" && phase.name !== "verify")) return "";
  return [`${phase.done} of ${phase.steps} done`, phase.step].filter(Boolean).join(" · ");
}
