import * as z from "zod/mini";

/** A field that is absent, null or of a shape that a newer agent gave it. */
export function lenient<Schema extends z.ZodMiniType>(schema: Schema) {
  return z.catch(z.optional(schema), undefined);
}

export const someText = lenient(z.string());

export const contentBlock = z.object({
  type: z.string(),
  text: someText,
  uri: someText,
  /** In base64. */
  data: someText,
  resource: lenient(z.object({ uri: someText })),
});

/** Pictures, sounds and attached files are only named. */
export function blockText({ type, text, uri, resource }: z.infer<typeof contentBlock>): string {
  return text ?? `[${(type === "resource_link" ? uri : resource?.uri) ?? type}]`;
}

export function promptText(prompt: unknown): string {
  return (z.array(contentBlock).safeParse(prompt).data ?? []).map(blockText).join("\n");
}
