import { create } from "@bufbuild/protobuf";
import { Effect, type Option, OptionSchema, type Question, type Request } from "@compa/proto/request";

export function option(id: string, label: string, effect: Effect, detail = ""): Option {
  return create(OptionSchema, { id, label, effect, detail });
}

/** An allow that also grants what `detail` says. */
export function lastingAllow(id: string, label: string, detail: string): Option {
  return { ...option(id, label, Effect.ALLOW, detail), lasting: true };
}

export const ALLOW = option("allow", "Allow", Effect.ALLOW);
export const DENY = option("deny", "Deny", Effect.DENY);
export const DESK = option("desk", "Answer at the desk", Effect.DESK);

export function questionOptions(questions: readonly Question[]): Option[] {
  const choices = questions.length === 1 ? (questions[0]?.choices ?? []) : [];
  // A choice is also given by its label, so one that is called "deny" must not be taken for the option of that id.
  const unlikeAnyChoice = (id: string): string => (choices.some(({ label }) => label === id) ? `${id}-option` : id);
  return [
    ...choices.map(({ label }, index) => option(`choice-${index + 1}`, label, Effect.CHOOSE)),
    option(unlikeAnyChoice("reply"), "Submit", Effect.REPLY),
    option(unlikeAnyChoice("deny"), "Dismiss", Effect.DENY),
  ];
}

/** The option that answered a request, if one did. */
export function chosenOption({ options, status }: Request): Option | undefined {
  return options.find(({ id }) => id === status?.answer?.optionId);
}

/** `detail` says what approving lets the agent do. */
export function planOptions(detail = ""): Option[] {
  return [option("allow", "Approve", Effect.ALLOW, detail), option("deny", "Send back", Effect.DENY)];
}

/** What the model reads after a denial. Some agents end the turn on one with no words. */
export function denialNote(request: Request | undefined, otherwise = "The user denied this."): string {
  return request?.status?.answer?.text.trim() || otherwise;
}
