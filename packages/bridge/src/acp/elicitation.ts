import { Effect, type Reply } from "@compa/proto/request";
import * as z from "zod/mini";
import { action, toolAction } from "../agents/actions.ts";
import { formContent, formQuestions } from "../agents/form.ts";
import { readPayload } from "../agents/payload.ts";
import { ALLOW, chosenOption, DENY, questionOptions } from "../inbox/options.ts";
import type { Card } from "./card.ts";
import { lenient, someText } from "./content.ts";

/** Claude and OpenCode follow each question with a field for other words. Our questions take those anyway. */
const OWN_WORDS = "_custom";

const properties = z.record(z.string(), z.looseObject({}));
const elicitation = z.object({
  message: z.string(),
  mode: someText,
  url: someText,
  requestedSchema: lenient(z.object({ properties: z.optional(properties) })),
});

type Fields = z.infer<typeof properties>;

function askedFields(fields: Fields, message: string): Fields {
  const isOwnWords = (name: string): boolean =>
    name.endsWith(OWN_WORDS) && Object.hasOwn(fields, name.slice(0, -OWN_WORDS.length));
  const asked = Object.entries(fields).filter(([name]) => !isOwnWords(name));
  // A lone question's text may be the message, which leaves the field's title as its header.
  return Object.fromEntries(
    asked.map(([name, field]) => [name, asked.length === 1 ? { description: message, ...field } : field]),
  );
}

function contentOf(fields: Fields, asked: Fields, replies: Reply[]): object {
  const values = Object.entries(asked).flatMap(([name, field], index) => {
    const reply = replies[index];
    if (!reply) return [];
    const fill = (given: Reply) => Object.entries(formContent({ properties: { [name]: field } }, [given]));
    if (!Object.hasOwn(fields, name + OWN_WORDS)) return fill(reply);
    const chosen = reply.choices.length > 0 ? fill({ ...reply, text: "" }) : [];
    return reply.text.trim() ? [...chosen, [name + OWN_WORDS, reply.text]] : chosen;
  });
  return Object.fromEntries(values);
}

export function elicitationCard(params: unknown): Card {
  const { message, mode = "form", url, requestedSchema } = readPayload(elicitation, params);
  if (mode !== "form" || !requestedSchema) {
    // Such as a sign-in, which has to happen in the computer's browser.
    const items = [{ text: [message, url].filter(Boolean).join("\n") }];
    return {
      draft: () => ({ action: action({ case: "question", value: { items } }), options: [] }),
      reply: () => ({}),
    };
  }
  const fields = requestedSchema.properties ?? {};
  const asked = askedFields(fields, message);
  return {
    draft() {
      // Those two agents put each question in its field, and a mere heading in the message.
      const isHeading = Object.entries(asked).every(([name, field]) => field.description && fields[name + OWN_WORDS]);
      const items = formQuestions(isHeading ? "" : message, { properties: asked });
      if (items.length === 0) return { action: toolAction("a confirmation", { message }), options: [ALLOW, DENY] };
      return { action: action({ case: "question", value: { items } }), options: questionOptions(items) };
    },
    reply(request) {
      const { effect } = chosenOption(request) ?? {};
      const { text = "", replies = [] } = request.status?.answer ?? {};
      if (effect === undefined) return {};
      if (effect === Effect.DENY) return { result: { action: "decline" }, note: text.trim() };
      return { result: { action: "accept", content: contentOf(fields, asked, replies) } };
    },
  };
}
