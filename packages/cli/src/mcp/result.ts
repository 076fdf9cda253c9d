import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import type { Standing } from "./tickets.ts";

export const outputSchema = {
  status: z.enum(["approved", "denied", "answered", "dismissed", "pending", "unanswered"]),
  approved: z.boolean().describe("True only if the person allowed the action."),
  ticket: z.string().describe("For wait_for_answer."),
  choices: z.array(z.string()).optional().describe("The options that the person chose."),
  text: z.string().optional().describe("The person's own words, or why there is no answer."),
  message: z.string().describe("What this means, and what to do next."),
};

function messageOf({ ticket, isApproval, outcome }: Standing): string {
  const { status, choices = [], text = "" } = outcome ?? {};
  const caution = isApproval ? "NOT approved: do not go ahead. " : "";
  const note = text ? ` They said: ${text}` : "";
  switch (status) {
    case "approved":
      return `Approved by the person.${note}`;
    case "denied":
      return `${caution}The person denied it.${note}`;
    case "answered":
      return `The person answered: ${[...choices, text].filter(Boolean).join(", ")}`;
    case "dismissed":
      return `The person dismissed the question.${note}`;
    case "unanswered":
      return `${caution}There is no answer. ${text}`.trim();
    default:
      return `${caution}No answer yet, and the request is still open. Call wait_for_answer with the ticket "${ticket}".`;
  }
}

/** Some clients show the model only the text and some only the structure, so each says everything. */
export function resultOf(standing: Standing): CallToolResult {
  const { status = "pending", choices, text } = standing.outcome ?? {};
  const message = messageOf(standing);
  const approved = standing.isApproval && status === "approved";
  return {
    content: [{ type: "text", text: message }],
    structuredContent: { status, approved, ticket: standing.ticket, choices, text: text || undefined, message },
  };
}
