import { resolve } from "node:path";
import { create } from "@bufbuild/protobuf";
import { type Action, Effect, QuestionSchema, type Request } from "@compa/proto/request";
import * as z from "zod/mini";
import { ALLOW, chosenOption, DENY, denialNote, planOptions, questionOptions } from "../../inbox/options.ts";
import { action, patchAction, shellAction, toolAction } from "../actions.ts";
import { formContent, formQuestions } from "../form.ts";
import type { Card } from "../plugins/adapter.ts";
import type { PluginEvent } from "../plugins/messages.ts";
import type { Answer } from "./extension.ts";

const text = z.optional(z.string());
const flag = z.optional(z.boolean());

const permission = z.looseObject({
  kind: z.string(),
  intention: text,
  fullCommandText: text,
  resolvedWorkingDirectory: text,
  warning: text,
  fileName: text,
  diff: text,
  path: text,
  url: text,
  serverName: text,
  toolName: text,
  requestSandboxBypass: flag,
  requestSandboxPermissive: flag,
  managedApprovalRequired: flag,
});

const permissionRequested = z.object({ permissionRequest: permission });
const elicitationRequested = z.object({ message: z.string(), url: text, requestedSchema: z.optional(z.unknown()) });
const inputRequested = z.object({
  question: z.string(),
  choices: z.optional(z.array(z.string())),
  allowFreeform: flag,
});
const planRequested = z.object({ summary: z.string(), planContent: z.string(), actions: z.array(z.string()) });

const isDenial = (request: Request): boolean => chosenOption(request)?.effect === Effect.DENY;
/** The edit in one of Copilot's diffs, unless that deletes the file or spans several. */
export function diffAction(path: string, diff: string): Action | undefined {
  const [head = ""] = diff.split("\n@@", 1);
  if (/^(?:deleted? file|rename )|^\+\+\+ (?:b)?\/dev\/null$/m.test(head) || diff.split(/^diff --git /m).length > 2)
    return undefined;
  return patchAction(path, diff, /^(?:create|new) file mode/m.test(head));
}

function actionOf(request: z.infer<typeof permission>, workspace: string): Action {
  const { kind, fullCommandText, fileName, diff, path, url, serverName, toolName, warning } = request;
  const { toolCallId: _, ...whole } = request;
  const unconfined = request.requestSandboxBypass || request.requestSandboxPermissive;
  if (kind === "shell" && fullCommandText !== undefined) {
    const notes = [
      unconfined && "Runs outside the sandbox",
      request.sandboxPathGrant && `Opens the sandbox to ${JSON.stringify(request.sandboxPathGrant)}`,
      warning,
    ].filter((note) => typeof note === "string");
    return shellAction(fullCommandText, request.resolvedWorkingDirectory ?? workspace, notes);
  }
  if (unconfined || request.sandboxPathGrant || request.redirectedFrom) return toolAction(kind, whole);
  const edit = kind === "write" && fileName && diff && diffAction(resolve(workspace, fileName), diff);
  if (edit) return edit;
  if (kind === "read" && path) return action({ case: "read", value: { path: resolve(workspace, path) } });
  if (kind === "url" && url) return action({ case: "fetch", value: { url } });
  if (kind === "mcp" && toolName) return toolAction(toolName, request.args, serverName);
  return toolAction(toolName ?? kind, whole);
}

/** It never offers a grant for the session, which would cover every use of the program. */
function permissionCard(data: unknown, workspace: string): Card<Answer> | undefined {
  const request = permissionRequested.safeParse(data).data?.permissionRequest;
  return (
    request && {
      action: actionOf(request, workspace),
      // An organisation's policy wants this one approved in Copilot's own dialog.
      options: request.managedApprovalRequired ? [] : [ALLOW, DENY],
      reason: request.intention,
      answer: (answered) =>
        chosenOption(answered)?.effect === Effect.ALLOW
          ? { kind: "approve-once" }
          : { kind: "reject", feedback: denialNote(answered) },
    }
  );
}

function formCard(data: unknown): Card<Answer> | undefined {
  const { message, url, requestedSchema } = elicitationRequested.safeParse(data).data ?? {};
  if (message === undefined) return undefined;
  const items = formQuestions(message, requestedSchema);
  if (url || items.length === 0) {
    const text = [message, url].filter(Boolean).join("\n");
    return { action: action({ case: "question", value: { items: [{ text }] } }), options: [] };
  }
  return {
    action: action({ case: "question", value: { items } }),
    options: questionOptions(items),
    answer: (request) =>
      isDenial(request)
        ? { action: "decline" }
        : { action: "accept", content: formContent(requestedSchema, request.status?.answer?.replies ?? []) },
  };
}

function questionCard(data: unknown): Card<Answer> | undefined {
  const asked = inputRequested.safeParse(data).data;
  if (!asked) return undefined;
  const items = [create(QuestionSchema, { text: asked.question, choices: asked.choices?.map((label) => ({ label })) })];
  return {
    action: action({ case: "question", value: { items } }),
    options: questionOptions(items).filter(({ effect }) => asked.allowFreeform !== false || effect === Effect.CHOOSE),
    answer(request) {
      if (isDenial(request)) return { answer: denialNote(request, "The user chose not to answer."), wasFreeform: true };
      const { choices = [], text: written = "" } = request.status?.answer?.replies[0] ?? {};
      const own = written.trim();
      return { answer: [...choices, own].filter(Boolean).join(", "), wasFreeform: own !== "" };
    },
  };
}

function planCard(data: unknown): Card<Answer> | undefined {
  const plan = planRequested.safeParse(data).data;
  if (!plan) return undefined;
  // The other ways to go on run on autopilot.
  const canApprove = plan.actions.includes("interactive");
  return {
    action: action({
      case: "plan",
      value: { markdown: [plan.summary, plan.planContent].filter(Boolean).join("\n\n---\n\n") },
    }),
    options: canApprove ? planOptions("The agent still asks before each edit.") : [],
    answer: (request) =>
      chosenOption(request)?.effect === Effect.ALLOW
        ? { approved: true, selectedAction: "interactive", autoApproveEdits: false }
        : { approved: false, feedback: denialNote(request, "The user did not approve this plan.") },
  };
}

export function cardOf({ type, data }: PluginEvent, workspace: string): Card<Answer> | undefined {
  if (type === "permission.requested") return permissionCard(data, workspace);
  if (type === "elicitation.requested") return formCard(data);
  return type === "user_input.requested" ? questionCard(data) : planCard(data);
}
