import { Effect, Level, type Question, type Request } from "@compa/proto/request";
import { requestRows } from "./rows.ts";
import { barred, marked } from "./wrap.ts";

interface Given {
  optionId: string;
  text?: string;
  replies?: { choices: string[]; text: string }[];
}

/** What a typed line comes to: an answer, the next question's rows, or nothing that can be sent. */
type Taken = { answer: Given } | { rows: string[] } | undefined;

function questionRows({ text, choices }: Question, columns: number): string[] {
  const listed = choices.map(
    ({ label, description }, index) => `${index + 1}. ${label}${description && `: ${description}`}`,
  );
  return barred([text, ...listed].join("\n"), columns);
}

function replyTo({ choices, multiSelect }: Question, line: string): { choices: string[]; text: string } {
  const numbers = /^\d[\d, ]*$/.test(line) ? line.split(/[, ]+/).filter(Boolean) : [];
  const labels = numbers.flatMap((number) => choices[Number(number) - 1]?.label ?? []);
  const fits = labels.length > 0 && labels.length === numbers.length && (multiSelect || labels.length === 1);
  return fits ? { choices: [...new Set(labels)], text: "" } : { choices: [], text: line };
}

/** A pending request in the terminal, and what the lines typed at it mean. */
export class Card {
  readonly request: Request;
  readonly #questions: Question[];
  readonly #replies: NonNullable<Given["replies"]> = [];

  constructor(request: Request) {
    this.request = request;
    this.#questions = request.action?.kind.case === "question" ? request.action.kind.value.items : [];
  }

  rows(columns: number): string[] {
    const [first] = this.#questions;
    const others = this.request.options.filter(({ lasting }) => lasting);
    return [
      ...requestRows(this.request, columns),
      ...(first ? questionRows(first, columns) : []),
      ...others.flatMap(({ id, label, detail }) => marked(" ", `Type ${id}: ${detail || label}`, columns, "dim")),
    ];
  }

  /** How to answer, the most needed first. */
  get hints(): string[] {
    const question = this.#questions[this.#replies.length];
    if (question) return [`Type ${question.choices.length > 0 ? "a number or " : ""}your answer`, "or use the phone"];
    const [allow, deny] = [this.#option(Effect.ALLOW), this.#option(Effect.DENY)];
    const yes = allow ? [this.#isCritical ? `Type "${allow.id}" in full` : `y: ${allow.label}`] : [];
    return [...yes, ...(deny ? [`n [note]: ${deny.label}`] : []), "or use the phone"];
  }

  take(line: string, columns: number): Taken {
    const question = this.#questions[this.#replies.length];
    if (question) {
      const replies = [...this.#replies, replyTo(question, line)];
      const next = this.#questions[replies.length];
      // The last one is not kept, so that it can be typed again if it is refused.
      if (!next) return { answer: { optionId: this.#option(Effect.REPLY)?.id ?? "", replies } };
      this.#replies.push(replyTo(question, line));
      return { rows: questionRows(next, columns) };
    }
    const [, word = "", text = ""] = /^([^\s,:]+)[\s,:]*(.*)/s.exec(line) ?? [];
    const option = /^no?$/i.test(word)
      ? this.#option(Effect.DENY)
      : /^y(?:es)?$/i.test(word) && !this.#isCritical
        ? this.#option(Effect.ALLOW)
        : this.request.options.find(({ id }) => id === word);
    // "yes, but leave the tests alone" is no plain yes, and an allow has no way to carry the rest.
    return option && (!text || option.effect === Effect.DENY) ? { answer: { optionId: option.id, text } } : undefined;
  }

  get #isCritical(): boolean {
    return this.request.risk?.level === Level.CRITICAL;
  }

  #option(effect: Effect): Request["options"][number] | undefined {
    return this.request.options.find((option) => option.effect === effect && !option.lasting);
  }
}
