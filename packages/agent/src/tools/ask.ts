import * as z from "zod";
import type { Person } from "../run/person.ts";
import type { Tool } from "./tool.ts";

const input = z.object({
  question: z.string().trim().min(1).max(4000),
  options: z
    .array(z.string().trim().min(1).max(200))
    .max(10)
    .default([])
    .describe("Likely answers, which the person can tap. They can always write their own"),
});

/** A question that gets no answer in a form is passed to `leaveOpen` as text, and the next prompt answers it. */
export function askTool(person: Person, leaveOpen: (text: string) => void): Tool<z.output<typeof input>, string> {
  return {
    name: "ask",
    description: "Ask the person one question, and wait for the answer.",
    input,
    readOnly: true,
    prepare: async ({ question, options }) => ({
      showing: { title: "ask", kind: "think" },
      reads: [],
      async run({ signal }) {
        const answer = await person.answer(question, [...new Set(options)], signal);
        if (answer !== undefined) return `The person answered: ${answer}`;
        leaveOpen([question, options.map((option) => `- ${option}`).join("\n")].join("\n\n").trim());
        return "The question was shown. The person's next message may answer it.";
      },
    }),
    tell: (text) => ({ text }),
  };
}
