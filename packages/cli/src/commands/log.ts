import { once } from "node:events";
import { type Decision, readDecisions, verifyDecisions } from "@compa/bridge/audit";
import { answeredEffect, describeOutcome, levelWord, reasonTexts, visibleText } from "@compa/client";
import { localTime } from "@compa/local/text/local-time";
import { Effect, State } from "@compa/proto/request";
import { maskSecrets } from "@compa/risk/mask";
import { stringify } from "csv-stringify/sync";
import { type Context, EXIT } from "../context.ts";
import { actionText, requestHeading } from "../terminal/request-text.ts";
import { count, inLogicalOrder, jsonText, oneLine, printJson } from "../terminal/text.ts";

const SHOWN_BY_DEFAULT = 50;
const PREVIEW_LENGTH = 200;

const EFFECTS: Partial<Record<Effect, string>> = { [Effect.ALLOW]: "allow", [Effect.DENY]: "deny" };
const ENDINGS: Partial<Record<State, string>> = {
  [State.ANSWERED]: "answer",
  [State.WITHDRAWN]: "withdrawn",
  [State.EXPIRED]: "expired",
};

const COLUMNS = [
  "number",
  "at",
  "decision",
  "by",
  "agent",
  "workspace",
  "kind",
  "title",
  "command",
  "risk",
  "reasons",
  "option",
  "note",
  "shown",
  "undo",
  "device",
  "rule",
  "session",
  "id",
  "askedAt",
  "hash",
];

const masked = (lines: string[]): string => maskSecrets(lines.filter(Boolean).join("\n"));

function asRecord({ number, hash, request }: Decision) {
  if (!request?.status) return { number, decision: "unreadable", hash };
  const { id, agent, session, workspace, action, risk, status } = request;
  const { answer } = status;
  const replies = answer?.replies.flatMap(({ choices, text }) => [...choices, text]) ?? [];
  const granted = request.options.find((option) => option.id === answer?.optionId)?.detail ?? "";
  return {
    number,
    at: new Date(status.settledAt).toISOString(),
    decision: EFFECTS[answeredEffect(request) ?? Effect.UNSPECIFIED] ?? ENDINGS[status.state],
    by: answer?.by ? maskSecrets(answer.by.name) : null,
    agent,
    workspace,
    kind: action?.kind.case ?? null,
    title: maskSecrets(request.title),
    command: action?.kind.case === "shell" ? maskSecrets(action.kind.value.command) : null,
    risk: risk ? { level: levelWord(risk.level), reasons: reasonTexts(request).map(maskSecrets) } : null,
    option: answer?.optionId ?? null,
    note: masked([answer?.text ?? status.reason, ...replies, granted]),
    shown: masked([request.heldBecause, request.reason, ...actionText(action)]),
    undo: request.details?.undo?.text ?? null,
    device: answer?.by?.deviceId || null,
    rule: answer?.by?.ruleId || null,
    session,
    id,
    askedAt: new Date(request.createdAt).toISOString(),
    hash,
  };
}

function csvLine(record: object): string {
  const cast = { string: visibleText };
  return stringify([record], {
    columns: COLUMNS,
    escape_formulas: true,
    record_delimiter: "windows",
    quoted_match: /[\n;\t]/,
    cast,
  });
}

function asCsv(decision: Decision): string {
  const record = asRecord(decision);
  return csvLine({ ...record, risk: record.risk?.level, reasons: record.risk?.reasons.join("\n") });
}

function asText({ number, request }: Decision): string {
  if (!request?.status) return `${number}  This decision cannot be read. Run "compa log verify".\n`;
  const when = localTime(request.status.settledAt);
  const start = maskSecrets(actionText(request.action)[0] ?? "").slice(0, PREVIEW_LENGTH + 1);
  // A command's line ends matter, and are spelled out. A plan's do not.
  const what = oneLine(request.action?.kind.case === "plan" ? start.replaceAll("\n", " ") : start);
  return [
    `${number}  ${when}  ${oneLine(maskSecrets(describeOutcome(request)))}`,
    `  ${maskSecrets(requestHeading(request))}${request.risk ? ` (${levelWord(request.risk.level)} risk)` : ""}`,
    `  | ${inLogicalOrder(what.length > PREVIEW_LENGTH ? `${what.slice(0, -1)}…` : what)}\n`,
  ].join("\n");
}

/** Waits for a slow reader, so that a log of any length takes the same memory. False once the reader has left. */
async function print(text: string): Promise<boolean> {
  if (!process.stdout.write(text) && process.stdout.writable) await once(process.stdout, "drain").catch(() => {});
  return process.stdout.writable;
}

export async function log({ home, json }: Context, { csv, last }: { csv?: boolean; last?: number }): Promise<void> {
  let seen: Decision | undefined;
  let printed = 0;
  if (csv) await print(csvLine(Object.fromEntries(COLUMNS.map((name) => [name, name]))));
  for await (const decision of readDecisions(home, last ?? (json || csv ? undefined : SHOWN_BY_DEFAULT))) {
    const jsonItem = (): string => `${seen ? "," : "["}\n${jsonText(asRecord(decision), 0)}`;
    if (!(await print(json ? jsonItem() : csv ? asCsv(decision) : asText(decision)))) return;
    seen = decision;
    printed++;
  }
  if (json) await print(seen ? "\n]\n" : "[]\n");
  else if (!csv && !seen) console.log("Nothing has been decided yet.");
  else if (!csv && !last && seen && seen.number > printed) {
    console.log(`\nThese are the last ${printed}. For more, add --last ${seen.number}.`);
  }
}

export async function verify({ home, json }: Context): Promise<void> {
  const { head, problems } = await verifyDecisions(home);
  if (problems.length > 0) process.exitCode = EXIT.refused;
  if (json) printJson({ ok: problems.length === 0, decisions: head.number, head: head.hash, problems });
  else if (problems.length === 0)
    console.log(`The log is whole: ${count(head.number, "decision")}, ending in ${head.hash}.`);
  else console.error([...problems, `Compare ${home.journal} and ${home.auditHead} with a backup.`].join("\n"));
}
