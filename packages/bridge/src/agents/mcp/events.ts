// What the MCP server and its adapter say to each other.
import * as z from "zod/mini";

const maybeText = z.optional(z.string());

const mcpEvent = z.discriminatedUnion("event", [
  z.object({
    event: z.literal("question"),
    question: z.string(),
    options: z.optional(z.array(z.string())),
    multiple: z.optional(z.boolean()),
  }),
  z.object({ event: z.literal("approval"), action: z.string(), command: maybeText, details: maybeText }),
  z.object({ event: z.literal("notify"), id: z.string(), message: z.string() }),
  /** The client has been given the answer to this request. */
  z.object({ event: z.literal("collected"), request: z.string() }),
  z.object({ event: z.literal("closed") }),
]);

/** Each event names its session in full, so that any of them can be the first that a bridge hears. */
export const mcpPayload = z.object({
  session: z.string(),
  workspace: z.string(),
  label: maybeText,
  pid: z.number(),
  /** Undefined for an event from a newer server. */
  said: z.catch(z.optional(mcpEvent), undefined),
});

export type McpEvent = z.infer<typeof mcpEvent>;
export type McpPayload = z.infer<typeof mcpPayload>;

export interface McpOutcome {
  status: "approved" | "denied" | "answered" | "dismissed" | "unanswered";
  /** The request's id, if a person answered it. */
  request?: string;
  choices?: string[];
  /** The person's own words, or why there is no answer. */
  text?: string;
}
