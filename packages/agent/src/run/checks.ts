// Runs one of a plan's checks. The result comes from the tool's typed output, and never from a model's words.
import * as z from "zod";
import type { Check, CheckResult } from "../machine.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { Stop } from "./budget.ts";
import { closing, type Gate, type Passage } from "./gate.ts";
import { UNKNOWN_OUTCOME } from "./prompts.ts";
import { fromUs, type Thread } from "./thread.ts";

const CHECK_SECONDS = 600;
const pageReport = z.object({ errors: z.array(z.string()) });

export const UNANSWERED = "Stopped, because a request got no answer. Say how to go on.";

export interface CheckParts {
  gate: Gate;
  thread: Thread;
  toolbox: Toolbox;
  signal: AbortSignal;
}

/** Stores the call, and gives a result unless it ran to its end. */
function unfinished(passage: Passage, { thread, signal }: CheckParts): CheckResult | undefined {
  const wasCut = signal.aborted && passage.verdict === "ran" && passage.output === undefined;
  thread.save({ ...closing(passage), message: wasCut ? fromUs(`A check: ${UNKNOWN_OUTCOME}`) : undefined });
  signal.throwIfAborted();
  switch (passage.verdict) {
    case "unanswered":
      throw new Stop("end_turn", UNANSWERED);
    case "denied":
      return { outcome: "not_run", detail: "denied", output: "", note: passage.note };
    case "refused":
      return { outcome: "not_run", detail: passage.told.text, output: "" };
    case "ran":
      if (passage.output !== undefined) return undefined;
      return { outcome: "failed", detail: "it could not be done", output: passage.told.text };
  }
}

async function runCommand(command: string, parts: CheckParts): Promise<CheckResult> {
  const input = { command, description: "A check of the approved plan", timeoutSeconds: CHECK_SECONDS };
  const passage = await parts.gate.pass(parts.toolbox.shell, input);
  const early = unfinished(passage, parts);
  if (early) return early;
  const { exitCode, timedOut, output = "" } = passage.output ?? {};
  const detail = timedOut ? "timed out" : exitCode === undefined ? "killed" : `exit code ${exitCode}`;
  return { outcome: exitCode === 0 && !timedOut ? "passed" : "failed", detail, output };
}

async function openPage(url: string, parts: CheckParts): Promise<CheckResult> {
  const { gate, toolbox } = parts;
  const passage = await gate.pass(toolbox.openPage, { url });
  const early = unfinished(passage, parts);
  if (early) return early;
  const picture = await gate.pass(toolbox.screenshot, {});
  unfinished(picture, parts);
  // An error may come after the page has loaded, and the picture's report then has it.
  const errors = [passage, picture].flatMap(({ output }) => (output ? pageReport.parse(output).errors : []));
  if (errors.length === 0) return { outcome: "passed", detail: "loaded with no error", output: "" };
  return { outcome: "failed", detail: "it has errors", output: errors.join("\n") };
}

export function runCheck({ kind, target }: Check, parts: CheckParts): Promise<CheckResult> {
  return kind === "command" ? runCommand(target, parts) : openPage(target, parts);
}
