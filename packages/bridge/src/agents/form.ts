import { create } from "@bufbuild/protobuf";
import { type Question, QuestionSchema, type Reply } from "@compa/proto/request";
import * as z from "zod/mini";

// Elicitation forms, which MCP, ACP and Copilot describe with a flat JSON Schema, as questions and back.

const text = z.catch(z.optional(z.string()), undefined);
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const titled = z.optional(z.array(z.object({ const: scalar, title: text, description: text })));
const choosable = z.object({
  enum: z.optional(z.array(scalar)),
  enumNames: z.optional(z.array(z.string())),
  oneOf: titled,
  anyOf: titled,
});
const field = z.extend(choosable, { type: text, title: text, description: text, items: z.optional(choosable) });
const form = z.object({ properties: z.record(z.string(), z.catch(field, {})) });

type Field = z.infer<typeof field>;
type Scalar = z.infer<typeof scalar>;

function fieldsOf(schema: unknown): [string, Field][] {
  return Object.entries(form.safeParse(schema).data?.properties ?? {});
}

function choicesOf(one: Field): { label: string; description?: string; value: Scalar }[] {
  if (one.type === "boolean") return [true, false].map((value) => ({ label: value ? "Yes" : "No", value }));
  const source = one.items ?? one;
  const named = (source.oneOf ?? source.anyOf)?.map((choice) => ({
    label: choice.title ?? String(choice.const),
    description: choice.description,
    value: choice.const,
  }));
  return (
    named ?? source.enum?.map((value, index) => ({ label: source.enumNames?.[index] ?? String(value), value })) ?? []
  );
}

/** One question for each field. Empty for a form with none. */
export function formQuestions(message: string, schema: unknown): Question[] {
  return fieldsOf(schema).map(([name, one], index, all) => {
    const own = one.description ?? one.title ?? (all.length > 1 ? name : "");
    const lead = index === 0 && !own.includes(message) ? message : "";
    const choices = choicesOf(one).map(({ label, description }) => ({ label, description }));
    const header = one.description ? one.title : "";
    const asked = [lead, own].filter(Boolean).join("\n");
    return create(QuestionSchema, { text: asked || name, header, choices, multiSelect: one.type === "array" });
  });
}

/** The form's values. Text that is not of a field's type is passed on as it was written. */
export function formContent(schema: unknown, replies: readonly Reply[]): Record<string, Scalar | Scalar[]> {
  const entries = fieldsOf(schema).map(([name, one], index): [string, Scalar | Scalar[]] => {
    const { choices = [], text: written = "" } = replies[index] ?? {};
    const chosen = choicesOf(one).filter(({ label }) => choices.includes(label));
    const own = written.trim();
    const isNumber = (one.type === "number" || one.type === "integer") && Number.isFinite(Number(own));
    const values = [...chosen.map(({ value }) => value), ...(own ? [isNumber ? Number(own) : own] : [])];
    if (one.type === "array") return [name, values];
    return [name, values.length === 1 ? (values[0] ?? "") : values.join(", ")];
  });
  return Object.fromEntries(entries);
}
