import { Effect, type Request, State } from "@compa/proto/request";

const VERBS: Partial<Record<Effect, string>> = { [Effect.ALLOW]: "Allowed", [Effect.DENY]: "Denied" };
const PLAN_VERBS: Partial<Record<Effect, string>> = { [Effect.ALLOW]: "Approved", [Effect.DENY]: "Sent back" };

/** The effect of the option that answered a request, if one did. */
export function answeredEffect({ options, status }: Request): Effect | undefined {
  return options.find((option) => option.id === status?.answer?.optionId)?.effect;
}

/** What became of a request, in one sentence: "Allowed by Pixel 8." */
export function describeOutcome(request: Request): string {
  const { status } = request;
  if (!status || status.state === State.PENDING) {
    return request.options.length > 0 ? "Waiting for an answer." : "Waiting at the desk.";
  }
  if (!status.answer) return status.reason;
  const verbs = request.action?.kind.case === "plan" ? PLAN_VERBS : VERBS;
  const answered = `${verbs[answeredEffect(request) ?? Effect.UNSPECIFIED] ?? "Answered"} by ${status.answer.by?.name}`;
  return status.reason ? `${answered}, but not delivered. ${status.reason}` : `${answered}.`;
}

/** What the person chose or wrote with their answer. */
export function wordsOfAnswer(request: Request | undefined): string[] {
  const answer = request?.status?.answer;
  const replies = answer?.replies.flatMap(({ choices, text }) => [...choices, text]) ?? [];
  return [...replies, answer?.text ?? ""].filter(Boolean);
}
