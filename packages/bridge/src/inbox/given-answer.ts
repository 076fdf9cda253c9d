import { create } from "@bufbuild/protobuf";
import { MAX_COMMAND_BYTES } from "@compa/local/limits";
import { Scope } from "@compa/proto/device";
import type { AnswerRequest } from "@compa/proto/inbox";
import {
  type Answer,
  AnswerSchema,
  Effect,
  type Option,
  type Question,
  type Reply,
  ReplySchema,
  type Request,
} from "@compa/proto/request";
import { Code, ConnectError } from "@connectrpc/connect";
import { answerer, type Caller } from "../server/access.ts";

const MAX_KEY_LENGTH = 200;

const invalid = (message: string): ConnectError => new ConnectError(message, Code.InvalidArgument);

export function findOption({ options }: Request, name: string): Option {
  const found =
    options.find(({ id }) => id === name) ??
    options.find(({ label }) => label === name) ??
    options.find(({ label }) => label.toLowerCase() === name.toLowerCase());
  if (found) return found;
  if (options.length === 0) throw invalid("This agent can be answered only at the desk. Answer it there.");
  throw invalid(`This request has no such option. Choose one of: ${options.map(({ id }) => id).join(", ")}.`);
}

function repliesFrom(given: AnswerRequest, chosen: Option, count: number): Reply[] {
  if (chosen.effect === Effect.CHOOSE) return [create(ReplySchema, { choices: [chosen.label], text: given.text })];
  if (given.replies.length > 0) return given.replies;
  const texts = count === 1 ? [given.text] : given.text.trim().split(/\r?\n/);
  return texts.map((text) => create(ReplySchema, { text }));
}

function checkReplies(replies: Reply[], questions: Question[]): void {
  if (replies.length !== questions.length) {
    throw invalid(`There are ${questions.length} questions. Give one reply for each, or one line of text for each.`);
  }
  for (const [index, { choices, text }] of replies.entries()) {
    const name = `Question ${index + 1}`;
    const labels = new Set(questions[index]?.choices.map(({ label }) => label));
    if (choices.length === 0 && text.trim() === "") throw invalid(`${name} has no reply. Choose or write one.`);
    if (choices.length > 1 && !questions[index]?.multiSelect) throw invalid(`${name} takes one choice. Keep one.`);
    // Deleting as we go also refuses a choice that is given twice.
    if (!choices.every((label) => labels.delete(label))) throw invalid(`${name} has no such choice. Write it as text.`);
  }
}

/** Checks what a caller sent against what the request offers. Undefined stands for "Answer at the desk". */
export function readGivenAnswer(request: Request, given: AnswerRequest, caller: Caller): Answer | undefined {
  const chosen = findOption(request, given.optionId);
  if (chosen.lasting && caller.kind === "device" && caller.scope < Scope.DRIVE) {
    throw new ConnectError("This device may give one-time answers only. Choose Allow or Deny.", Code.PermissionDenied);
  }
  const textBytes = [given, ...given.replies].reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  if (textBytes > MAX_COMMAND_BYTES) throw invalid("The answer's text is longer than 1 MiB. Shorten it.");
  if (given.key.length > MAX_KEY_LENGTH) throw invalid(`The key is longer than ${MAX_KEY_LENGTH} characters.`);
  if (chosen.effect === Effect.DESK) return undefined;

  const by = given.inEditor && caller.kind === "owner" ? { name: "the editor" } : answerer(caller);
  const common = { optionId: chosen.id, key: given.key, by };
  const kind = request.action?.kind;
  if (kind?.case !== "question" || chosen.effect === Effect.DENY) {
    // No agent reads a note with an allow, so keeping one would record a condition that was never made.
    return create(AnswerSchema, { ...common, text: chosen.effect === Effect.DENY ? given.text : "" });
  }
  const replies = repliesFrom(given, chosen, kind.value.items.length);
  checkReplies(replies, kind.value.items);
  return create(AnswerSchema, { ...common, replies });
}
