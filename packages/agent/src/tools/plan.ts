// The tools with which a model moves its own run on. They touch nothing else, so they run unasked.
import * as z from "zod";
import type { Run, RunEvent } from "../machine.ts";
import { type Tool, ToolError } from "./tool.ts";

interface Steering {
  readonly run: Run;
  apply(event: RunEvent): void;
}

const words = (most: number) => z.string().trim().min(1).max(most);
/** On one line, so that the plan's card shows it exactly as it will be used. */
const line = (most: number) => words(most).refine((text) => !/[\n\r\u2028\u2029]/.test(text), "must be one line");
const address = line(2000).refine((text) => /^https?:\/\//.test(text) && URL.canParse(text), "must be an http(s) URL");

const plan = z.object({
  summary: words(2000).describe("What will change and why, in a sentence or two"),
  steps: z.array(words(500)).min(1).max(30).describe("In order, a short sentence each"),
  files: z.array(line(500)).max(200).describe("The files or folders that will change, from the workspace's root"),
  checks: z
    .array(line(2000))
    .max(10)
    .describe("Shell commands that end by themselves, and exit with 0 only if the work is right, such as: npm test"),
  pages: z
    .array(address)
    .max(5)
    .default([])
    .describe("For web work: URLs that must then load with no error. Start their server as a background job"),
});

function steeringTool<Input>(
  about: Pick<Tool<Input>, "name" | "description" | "input" | "readOnly">,
  act: (input: Input) => string,
): Tool<Input, string> {
  return {
    ...about,
    prepare: async (input) => ({
      showing: { title: about.name, kind: "think" },
      reads: [],
      run: async () => act(input),
    }),
    tell: (text) => ({ text }),
  };
}

export function planTools(steering: Steering): Tool[] {
  return [
    steeringTool(
      {
        name: "plan",
        description:
          "Propose a plan for the person to approve. Nothing can be changed or run before that. It replaces any earlier plan.",
        input: plan,
        readOnly: true,
      },
      (drafted) => {
        steering.apply({ kind: "drafted", plan: drafted });
        return "The plan goes to the person.";
      },
    ),
    steeringTool(
      {
        name: "step_done",
        description: "Tell the person that a step of the plan is done. It can go along with your next call.",
        input: z.object({ step: z.int().min(1).describe("Its number, from 1") }),
        readOnly: false,
      },
      ({ step }) => {
        const { run } = steering;
        const count = run.phase === "execute" ? run.work.plan.steps.length : 0;
        if (step > count) throw new ToolError(`The plan's last step is ${count}.`);
        steering.apply({ kind: "step_done", step });
        return `Step ${step} of ${count} is done.`;
      },
    ),
    steeringTool(
      {
        name: "abandon",
        description:
          "End the approved plan unfinished and unchecked, because it cannot be done or the person no longer wants it.",
        input: z.object({ reason: words(2000) }),
        readOnly: false,
      },
      ({ reason }) => {
        steering.apply({ kind: "abandoned", reason });
        return "The plan is abandoned.";
      },
    ),
  ];
}
