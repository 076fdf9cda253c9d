// The card for each request of the daemon's, and what each answer tells it.
import { create } from "@bufbuild/protobuf";
import { type Action, type Answer, Effect, type Option, type Question, QuestionSchema } from "@compa/proto/request";
import * as z from "zod/mini";
import { ALLOW, DENY, lastingAllow, questionOptions } from "../../inbox/options.ts";
import { action, shellAction, toolAction } from "../actions.ts";
import { formContent, formQuestions } from "../form.ts";
import { changesAction } from "../patch.ts";
import { daemonChanges } from "./changes.ts";
import { bareCommand } from "./items.ts";
import { type Item, optionalText } from "./protocol.ts";

export interface Card {
  action: Action;
  options: Option[];
  reason?: string;
  /** Absent from a card that waits at the desk. */
  result?(chosen: Option, answer: Answer): object;
}

const commandSchema = z.object({
  kind: z.catch(z.string(), "command"),
  command: z.string(),
  cwd: optionalText,
  reason: optionalText,
  environmentId: z.catch(z.string(), "local"),
  networkApprovalContext: z.catch(z.object({ host: z.string() }), { host: "" }),
  additionalPermissions: z.optional(z.unknown()),
  availableDecisions: z.catch(z.array(z.unknown()), ["accept"]),
});

const ruleSchema = z.object({ acceptWithExecpolicyAmendment: z.object({ execpolicy_amendment: z.array(z.string()) }) });

const questionsSchema = z.object({
  questions: z.array(
    z.object({
      id: z.string(),
      header: optionalText,
      question: z.string(),
      isSecret: z.catch(z.boolean(), false),
      options: z.catch(z.array(z.object({ label: z.string(), description: optionalText })), []),
    }),
  ),
});

const elicitationSchema = z.object({
  serverName: z.string(),
  mode: z.string(),
  message: optionalText,
  requestedSchema: z.optional(z.unknown()),
  _meta: z.catch(
    z.object({ codex_approval_kind: optionalText, tool_name: optionalText, tool_params: z.optional(z.unknown()) }),
    { codex_approval_kind: "", tool_name: "" },
  ),
});

const grantSchema = z.object({ reason: optionalText, grantRoot: optionalText, permissions: z.optional(z.unknown()) });

const allows = ({ effect }: Option): boolean => effect === Effect.ALLOW;

/** Each option comes with the decision that it sends. */
function decisionCard(shown: Action, reason: string, decisions: [Option, unknown][]): Card {
  return {
    action: shown,
    reason,
    options: decisions.map(([offered]) => offered),
    result: ({ id }) => ({ decision: decisions.find(([offered]) => offered.id === id)?.[1] ?? "decline" }),
  };
}

function forSession(detail: string): [Option, unknown] {
  return [lastingAllow("allow-session", "Allow for this session", detail), "acceptForSession"];
}

function commandCard(params: unknown): Card {
  const { kind, command, cwd, reason, environmentId, availableDecisions, ...more } = commandSchema.parse(params);
  const { host } = more.networkApprovalContext;
  const notes = [
    kind === "writeStdin" ? "Types into a command that is already running" : "",
    host && `Connects to ${host}`,
    more.additionalPermissions ? `Also gets: ${JSON.stringify(more.additionalPermissions)}` : "",
    environmentId === "local" ? "" : `Runs in the environment "${environmentId}"`,
  ].filter(Boolean);
  // "decline" is never listed, yet it is the refusal that lets the turn go on.
  const decisions: [Option, unknown][] = [[DENY, "decline"]];
  if (availableDecisions.includes("accept")) decisions.unshift([ALLOW, "accept"]);
  if (availableDecisions.includes("acceptForSession")) {
    decisions.push(forSession(`Allows ${host ? `connections to ${host}` : "this command"} until this session ends.`));
  }
  const rule = availableDecisions.map((decision) => ruleSchema.safeParse(decision).data).find(Boolean);
  if (rule) {
    const prefix = rule.acceptWithExecpolicyAmendment.execpolicy_amendment.join(" ");
    const detail = `Allows every command that starts with "${prefix}", outside the sandbox and in every project.`;
    decisions.push([lastingAllow("allow-always", "Always allow", detail), rule]);
  }
  return decisionCard(shellAction(bareCommand(command), cwd, notes), reason, decisions);
}

function fileCard(params: unknown, item: Item | undefined): Card {
  const { reason, grantRoot } = grantSchema.parse(params);
  const notes = grantRoot ? [`Also asks to write anywhere in ${grantRoot} until this session ends`] : [];
  const edit = changesAction(daemonChanges(item?.changes), notes);
  // Nobody can allow a change that they cannot see.
  if (!edit) return { action: toolAction("apply_patch", params), reason, options: [] };
  return decisionCard(edit, reason, [
    [ALLOW, "accept"],
    [DENY, "decline"],
    forSession("Allows further changes to these files until this session ends."),
  ]);
}

function permissionsCard(params: unknown): Card {
  const { reason, permissions } = grantSchema.parse(params);
  return {
    action: toolAction("request_permissions", permissions),
    reason,
    options: [ALLOW, DENY],
    result: (chosen) => ({ permissions: allows(chosen) ? permissions : {}, scope: "turn" }),
  };
}

function questionsCard(items: Question[], result: NonNullable<Card["result"]>): Card {
  return { action: action({ case: "question", value: { items } }), options: questionOptions(items), result };
}

function userInputCard(params: unknown): Card {
  const { questions } = questionsSchema.parse(params);
  const items = questions.map(({ question, header, options }) =>
    create(QuestionSchema, { text: question, header, choices: options }),
  );
  const card = questionsCard(items, (_chosen, { replies }) => {
    const answers = replies.map(({ choices, text }, index) => [
      questions[index]?.id,
      { answers: [...choices, text.trim()].filter(Boolean) },
    ]);
    return { answers: Object.fromEntries(answers) };
  });
  // An answer is kept in the journal for good, which is no place for a password.
  return questions.some(({ isSecret }) => isSecret) ? { action: card.action, options: [] } : card;
}

function elicitationCard(params: unknown): Card {
  const { serverName, mode, message, requestedSchema, _meta: meta } = elicitationSchema.parse(params);
  const declined = { action: "decline", content: null, _meta: null };
  const accepted = (content: object): object => ({ action: "accept", content, _meta: null });
  if (meta.codex_approval_kind === "mcp_tool_call") {
    return {
      action: toolAction(meta.tool_name || message, meta.tool_params ?? {}, serverName),
      options: [ALLOW, DENY],
      result: (chosen) => (allows(chosen) ? accepted({}) : declined),
    };
  }
  const questions = mode === "form" && !meta.codex_approval_kind ? formQuestions(message, requestedSchema) : [];
  if (questions.length === 0) return { action: toolAction(mode, params, serverName), reason: message, options: [] };
  return questionsCard(questions, ({ effect }, { replies }) =>
    effect === Effect.DENY ? declined : accepted(formContent(requestedSchema, replies)),
  );
}

const CARDS = new Map<string, (params: unknown, item: Item | undefined) => Card>([
  ["item/commandExecution/requestApproval", commandCard],
  ["item/fileChange/requestApproval", fileCard],
  ["item/permissions/requestApproval", permissionsCard],
  ["item/tool/requestUserInput", userInputCard],
  ["mcpServer/elicitation/request", elicitationCard],
]);

/** `item` is the one that the request names. A request that we cannot read waits at the desk. */
export function cardFor(method: string, params: unknown, item: Item | undefined): Card {
  const generic = (): Card => ({ action: toolAction(method, params), options: [] });
  try {
    return CARDS.get(method)?.(params, item) ?? generic();
  } catch {
    return generic();
  }
}
