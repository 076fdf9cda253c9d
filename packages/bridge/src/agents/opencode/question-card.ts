import { resolve } from "node:path";
import { create } from "@bufbuild/protobuf";
import { Effect, type Question, QuestionSchema, type Request } from "@compa/proto/request";
import * as z from "zod/mini";
import { chosenOption, planOptions, questionOptions } from "../../inbox/options.ts";
import { action } from "../actions.ts";
import { readTextFile } from "../file-edit.ts";
import type { Card } from "../plugins/adapter.ts";
import type { Answer } from "./answer.ts";
import { toolCall } from "./tools.ts";

const text = z.optional(z.string());
const flag = z.optional(z.boolean());
const choices = z._default(z.array(z.object({ label: z.string(), description: text, value: text })), []);

const questionAsked = z.object({
  data: z.object({
    questions: z
      .array(z.object({ question: z.string(), header: text, options: choices, multiple: flag, custom: flag }))
      .check(z.minLength(1)),
  }),
  call: z.optional(toolCall),
  worktree: text,
});

const field = z.object({
  key: z.string(),
  type: z.enum(["string", "multiselect"]),
  title: text,
  description: text,
  options: choices,
  custom: flag,
});

const formCreated = z.object({
  data: z.object({ form: z.object({ fields: z.array(field).check(z.minLength(1)) }) }),
  answerable: z.boolean(),
});

/** `open`: every question takes free text. Otherwise only a lone question's choices can be offered. */
function card(items: Question[], open: boolean, answer: (words: string[][]) => Answer): Card<Answer> {
  const all = questionOptions(items);
  const closed = all.filter(({ effect }) => effect !== Effect.REPLY);
  return {
    action: action({ case: "question", value: { items } }),
    options: open ? all : closed.length > 1 ? closed : [],
    answer(request) {
      const { text = "", replies = [] } = request.status?.answer ?? {};
      if (chosenOption(request)?.effect === Effect.DENY) return { kind: "reject", note: text.trim() || undefined };
      return answer(replies.map((reply) => [...reply.choices, reply.text.trim()].filter(Boolean)));
    },
  };
}

/** OpenCode takes any answer but "No" for approval, so this question must never take free text. */
function planCard(question: string, folder: string): Card<Answer> {
  const [, path = ""] = /^Plan at (.+) is complete\./.exec(question) ?? [];
  const file = readTextFile(resolve(folder, path));
  const markdown = file.kind === "text" ? file.text : `${question}\n\nThe plan's file could not be read.`;
  return {
    action: action({ case: "plan", value: { markdown } }),
    options: planOptions("Switches to the build agent, which follows your permission rules."),
    answer: (request: Request) =>
      chosenOption(request)?.effect === Effect.ALLOW
        ? { kind: "answers", answers: [["Yes"]] }
        : { kind: "answers", answers: [["No"]], note: request.status?.answer?.text.trim() },
  };
}

/** A question of 1.x. */
export function questionCard(event: unknown, workspace: string): Card<Answer> | undefined {
  const { data, call, worktree = workspace } = questionAsked.safeParse(event).data ?? {};
  if (!data) return undefined;
  if (call?.name === "plan_exit") return planCard(data.questions[0]?.question ?? "", worktree);
  const items = data.questions.map(({ question, header, options, multiple }) =>
    create(QuestionSchema, { text: question, header, choices: options, multiSelect: multiple }),
  );
  const open = data.questions.every(({ custom }) => custom !== false);
  return card(items, open, (answers) => ({ kind: "answers", answers }));
}

/** A question of 2.x. */
export function formCard(event: unknown): Card<Answer> | undefined {
  const { data, answerable } = formCreated.safeParse(event).data ?? {};
  if (!data) return undefined;
  const { fields } = data.form;
  const items = fields.map(({ key, type, title, description = title ?? key, options }) =>
    create(QuestionSchema, { text: description, header: title, choices: options, multiSelect: type === "multiselect" }),
  );
  const open = fields.every(({ custom, options }) => custom || options.length === 0);
  const asked = card(items, open, (words) => {
    const entries = fields.map(({ key, type, options }, index) => {
      const values = (words[index] ?? []).map((word) => options.find(({ label }) => label === word)?.value ?? word);
      return [key, type === "multiselect" ? values : values.join(", ")];
    });
    return { kind: "form", fields: Object.fromEntries(entries) };
  });
  return answerable ? asked : { ...asked, options: [] };
}
