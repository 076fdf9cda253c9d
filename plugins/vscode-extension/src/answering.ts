import { randomUUID } from "node:crypto";
import { requestHeading, requestPreview } from "@compa/cli/terminal/request-text";
import { describeOutcome, levelWord, reasonTexts } from "@compa/client";
import type { OwnerClient } from "@compa/client/node";
import { Effect, Level, type Option, type Question, type Request } from "@compa/proto/request";
import * as vscode from "vscode";
import { plainText } from "./plain-text.ts";
import { requireTrust } from "./trust.ts";

export function riskLines(request: Request): string[] {
  return request.risk ? [`Risk: ${levelWord(request.risk.level)}`, ...reasonTexts(request).map(plainText)] : [];
}

/** The one-time option with this effect. */
export function plainOption({ options }: Request, effect: Effect): Option | undefined {
  return options.find((option) => option.effect === effect && !option.lasting);
}

async function confirmed(request: Request, option: Option): Promise<boolean> {
  if (option.effect !== Effect.ALLOW) return true;
  const facts = [plainText(requestPreview(request)), ...riskLines(request), plainText(option.detail)].filter(Boolean);
  if (request.risk?.level === Level.CRITICAL) {
    // Typed, since Enter or a second click would pass a dialog by accident.
    const typed = await vscode.window.showInputBox({
      title: 'This is critical. Type "allow" to allow it.',
      prompt: facts.join(" · "),
      ignoreFocusOut: true,
      validateInput: (text) => (text && !"allow".startsWith(text) ? 'Type "allow", or press Escape.' : undefined),
    });
    return typed === "allow";
  }
  if (!option.detail) return true;
  const shown = { modal: true, detail: facts.join("\n") };
  return !!(await vscode.window.showWarningMessage(plainText(requestHeading(request)), shown, plainText(option.label)));
}

async function replyTo({
  text,
  choices,
  multiSelect,
}: Question): Promise<{ choices?: string[]; text?: string } | undefined> {
  const items = [
    ...choices.map(({ label, description }) => ({
      label: plainText(label),
      detail: plainText(description),
      choice: label,
    })),
    { label: "Type an answer…", choice: undefined },
  ];
  const title = plainText(text);
  const picking = multiSelect
    ? vscode.window.showQuickPick(items, { title, canPickMany: true })
    : vscode.window.showQuickPick(items, { title });
  const picked = [(await picking) ?? []].flat();
  if (picked.length === 0) return undefined;
  const chosen = picked.flatMap(({ choice }) => choice ?? []);
  if (chosen.length === picked.length) return { choices: chosen };
  const typed = await vscode.window.showInputBox({ title, ignoreFocusOut: true });
  return typed ? { choices: chosen, text: typed } : undefined;
}

export async function answer(
  { inbox }: OwnerClient,
  request: Request,
  option: Option | undefined,
  text = "",
): Promise<void> {
  if (!option) return;
  const refuses = option.effect === Effect.DENY || option.effect === Effect.DESK;
  if (!(refuses || requireTrust("Allowing or answering an agent")) || !(await confirmed(request, option))) return;
  const kind = request.action?.kind;
  const replies = [];
  for (const question of option.effect === Effect.REPLY && kind?.case === "question" ? kind.value.items : []) {
    const reply = await replyTo(question);
    if (!reply) return;
    replies.push(reply);
  }
  const { id: requestId, digest } = request;
  const given = { requestId, digest, optionId: option.id, text, replies, key: randomUUID(), inEditor: true };
  const { accepted, status } = await inbox.answer(given);
  const outcome = plainText(describeOutcome({ ...request, status }));
  if (accepted) vscode.window.setStatusBarMessage(outcome, 5000);
  else void vscode.window.showWarningMessage(`Already settled. ${outcome}`);
}

/** On the phone "Submit" stands under a filled form. Here the questions come after it. */
function optionLabel({ action }: Request, { effect, label }: Option): string {
  if (effect !== Effect.REPLY || action?.kind.case !== "question") return plainText(label);
  return action.kind.value.items.length > 1 ? "Answer each question…" : "Give an answer…";
}

/** Every option, with a note for a denial. */
export async function chooseAnswer(client: OwnerClient, request: Request): Promise<void> {
  const items = request.options.map((option) => ({
    label: optionLabel(request, option),
    detail: [plainText(option.detail), ...(option.effect === Effect.ALLOW ? riskLines(request) : [])]
      .filter(Boolean)
      .join(" · "),
    option,
  }));
  const { option } = (await vscode.window.showQuickPick(items, { title: plainText(requestHeading(request)) })) ?? {};
  const text =
    option?.effect === Effect.DENY ? await vscode.window.showInputBox({ title: "A note for the agent, if any" }) : "";
  if (text !== undefined) await answer(client, request, option, text);
}
