import { type Action, Effect, type Option, type Request } from "@compa/proto/request";
import {
  ALLOW,
  chosenOption,
  DENY,
  denialNote,
  lastingAllow,
  planOptions,
  questionOptions,
} from "../../inbox/options.ts";
import type { Payload } from "./payload.ts";
import { grantsFrom } from "./suggestions.ts";

// The options that a card offers, and what each of them tells Claude Code.

const ACCEPT_EDITS = lastingAllow(
  "allow-edits",
  "Approve and accept edits",
  "Allows all file edits and file commands in the project until this session ends.",
);

const DENIALS: Partial<Record<string, string>> = {
  question: "The user chose not to answer.",
  plan: "The user did not approve this plan.",
};

export function optionsFor({ kind }: Action, payload: Payload): Option[] {
  if (kind.case === "question") return questionOptions(kind.value.items);
  if (kind.case === "plan") return [...planOptions("The agent still asks before each edit."), ACCEPT_EDITS];
  const grants = grantsFrom(payload.permission_suggestions);
  return [ALLOW, DENY, ...grants.map(({ id, label, detail }) => lastingAllow(id, label, detail))];
}

function decisionFor(request: Request, payload: Payload): object | undefined {
  const chosen = chosenOption(request);
  const answer = request.status?.answer;
  const kind = request.action?.kind;
  if (!chosen || !answer || !kind?.case) return undefined;
  if (chosen.effect === Effect.DENY) {
    return { behavior: "deny", message: denialNote(request, DENIALS[kind.case]) };
  }
  if (kind.case === "question") {
    const answers = answer.replies.map(({ choices, text }, index) => [
      kind.value.items[index]?.text,
      [...choices, text.trim()].filter(Boolean).join(", "),
    ]);
    const updatedInput = Object.assign({}, payload.tool_input, { answers: Object.fromEntries(answers) });
    return { behavior: "allow", updatedInput };
  }
  if (chosen.effect !== Effect.ALLOW) return undefined;
  if (kind.case === "plan") {
    // Claude Code ignores a plan's approval that has no updatedInput.
    const mode = chosen.id === ACCEPT_EDITS.id ? "acceptEdits" : "default";
    const updatedPermissions = [{ type: "setMode", mode, destination: "session" }];
    return { behavior: "allow", updatedInput: payload.tool_input, updatedPermissions };
  }
  const grant = chosen.lasting
    ? grantsFrom(payload.permission_suggestions).find(({ id }) => id === chosen.id)
    : undefined;
  return { behavior: "allow", updatedPermissions: grant?.updates };
}

/** Empty, which means no opinion, for a request that ended with no answer. */
export function hookOutput(request: Request, payload: Payload): string {
  const decision = decisionFor(request, payload);
  return decision
    ? `${JSON.stringify({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } })}\n`
    : "";
}

/** What the pre-tool hook prints. It never allows. */
export function preToolOutput(permissionDecision: "deny" | "ask", permissionDecisionReason: string): string {
  const hookSpecificOutput = { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason };
  return `${JSON.stringify({ hookSpecificOutput })}\n`;
}

const INTERRUPTED = "The user interrupted this from Code Compa.";

/** Ends the turn from either of the two hooks that wait. `continue: false` alone would let the call run first. */
export function interruptOutput(hookEventName: string): string {
  const asking = { decision: { behavior: "deny", message: INTERRUPTED, interrupt: true } };
  if (hookEventName === "PermissionRequest")
    return JSON.stringify({ hookSpecificOutput: { hookEventName, ...asking } });
  const hookSpecificOutput = { hookEventName, permissionDecision: "deny", permissionDecisionReason: INTERRUPTED };
  return JSON.stringify({ hookSpecificOutput, continue: false, stopReason: INTERRUPTED });
}
