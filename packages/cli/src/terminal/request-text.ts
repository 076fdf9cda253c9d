import { basename } from "node:path";
import { levelWord, reasonTexts } from "@compa/client";
import type { Action, Question, Request } from "@compa/proto/request";
import { inLogicalOrder, oneLine, quoted } from "./text.ts";

function questionText({ text, choices }: Question): string[] {
  return [text, ...choices.map(({ label, description }) => `- ${label}${description && `: ${description}`}`)];
}

/** All that is asked, as it came from the agent. */
export function actionText(action: Action | undefined): string[] {
  const kind = action?.kind;
  switch (kind?.case) {
    case "shell":
      return [kind.value.command, ...kind.value.notes.map((note) => `(${note})`)];
    case "edit":
      return [
        kind.value.path,
        ...kind.value.otherPaths,
        ...kind.value.hunks.flatMap(({ lines }) => ["@@", ...lines]),
        ...kind.value.notes.map((note) => `(${note})`),
      ];
    case "read":
      return [kind.value.path];
    case "fetch":
      return [kind.value.url];
    case "tool":
      return [kind.value.name, kind.value.input];
    case "question":
      return kind.value.items.flatMap(questionText);
    case "plan":
      return [kind.value.markdown];
    default:
      return [];
  }
}

export function requestHeading({ demo, agentLabel, subagent, workspace, title }: Request): string {
  return oneLine(
    `${demo ? "[demo] " : ""}${agentLabel}${subagent && ` (${subagent})`} in ${basename(workspace)}: ${title}`,
  );
}

/** The start of what is asked, for a list. */
export function requestPreview(request: Request): string {
  return oneLine(actionText(request.action)[0]?.slice(0, 500) ?? "");
}

export function riskLines(request: Request): string[] {
  const { risk, heldBecause, details } = request;
  const rated = risk ? [`Risk: ${levelWord(risk.level)}`, ...reasonTexts(request).map((text) => `- ${text}`)] : [];
  return [...rated, heldBecause, details?.undo?.text].flatMap((line) => (line ? `  ${oneLine(line)}` : []));
}

/** A request in full. A bar marks the agent's own lines. */
export function requestText(request: Request): string {
  const options = request.options.map(
    ({ id, label, detail }) => `  ${id}: ${oneLine(label + (detail && ` (${detail})`))}`,
  );
  return [
    `${request.id}  ${requestHeading(request)}`,
    ...(request.reason ? [`  Why: ${oneLine(request.reason)}`] : []),
    inLogicalOrder(quoted(actionText(request.action).join("\n"))),
    ...riskLines(request),
    ...(options.length > 0 ? options : ["  Waiting at the desk: answer it in the agent's own prompt."]),
  ].join("\n");
}
