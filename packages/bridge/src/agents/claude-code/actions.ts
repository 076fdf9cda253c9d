import { resolve } from "node:path";
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { type Action, ActionSchema } from "@compa/proto/request";
import * as z from "zod/mini";
import { describeReplacement, describeWrite, readTextFile } from "../file-edit.ts";

interface Described {
  kind: MessageInitShape<typeof ActionSchema>["kind"];
  reason?: string;
}

/** Returns undefined for input that is not of the shape we know. */
type Translation = (input: unknown, cwd: string) => Described | undefined;

function tool<Input>(schema: z.ZodMiniType<Input>, describe: (input: Input, cwd: string) => Described): Translation {
  return (input, cwd) => {
    const read = schema.safeParse(input);
    return read.success ? describe(read.data, cwd) : undefined;
  };
}

const text = z.string();
const optionalText = z.optional(text);

const SHELL_FLAGS = new Map([
  ["dangerouslyDisableSandbox", "Runs outside the sandbox"],
  ["run_in_background", "Keeps running in the background"],
]);

function shell(...always: string[]): Translation {
  const schema = z.looseObject({ command: text, description: optionalText });
  return tool(schema, ({ command, description, timeout: _, ...rest }, cwd) => {
    const notes = Object.entries(rest)
      .filter(([, value]) => value !== false)
      .map(([name, value]) => SHELL_FLAGS.get(name) ?? `${name}: ${JSON.stringify(value)}`);
    return { kind: { case: "shell", value: { command, cwd, notes: [...always, ...notes] } }, reason: description };
  });
}

const question = z.object({
  question: text,
  header: optionalText,
  options: z._default(z.array(z.object({ label: text, description: optionalText })), []),
  multiSelect: z.optional(z.boolean()),
});

const TOOLS = new Map<string, Translation>(
  Object.entries({
    Bash: shell(),
    PowerShell: shell("Runs in PowerShell"),
    Edit: tool(
      z.object({ file_path: text, old_string: text, new_string: text, replace_all: z._default(z.boolean(), false) }),
      (input, cwd) => {
        const path = resolve(cwd, input.file_path);
        const value = describeReplacement(path, input.old_string, input.new_string, input.replace_all);
        return { kind: { case: "edit", value } };
      },
    ),
    Write: tool(z.object({ file_path: text, content: text }), (input, cwd) => ({
      kind: { case: "edit", value: describeWrite(resolve(cwd, input.file_path), input.content) },
    })),
    Read: tool(z.object({ file_path: text }), (input, cwd) => ({
      kind: { case: "read", value: { path: resolve(cwd, input.file_path) } },
    })),
    WebFetch: tool(z.object({ url: text, prompt: optionalText }), ({ url, prompt }) => ({
      kind: { case: "fetch", value: { url } },
      reason: prompt,
    })),
    AskUserQuestion: tool(z.object({ questions: z.array(question).check(z.minLength(1)) }), ({ questions }) => {
      const items = questions.map(({ question, options, ...rest }) => ({ ...rest, text: question, choices: options }));
      return { kind: { case: "question", value: { items } } };
    }),
    ExitPlanMode: tool(z.object({ plan: optionalText, planFilePath: optionalText }), ({ plan, planFilePath }, cwd) => {
      const file = !plan && planFilePath ? readTextFile(resolve(cwd, planFilePath)) : undefined;
      const markdown = plan || (file?.kind === "text" ? file.text : "");
      const reason = markdown ? "" : "The agent wants to leave plan mode, and no plan could be read.";
      return { kind: { case: "plan", value: { markdown } }, reason };
    }),
  }),
);

function anyTool(toolName: string, input: unknown): Described {
  const [, server = "", name = toolName] = /^mcp__(.+?)__(.+)$/s.exec(toolName) ?? [];
  return { kind: { case: "tool", value: { name, server, input: JSON.stringify(input ?? {}, null, 2) } } };
}

/** What a tool call wants. Anything that we do not know is shown whole, as a tool with its input. */
export function describeCall(toolName: string, input: unknown, cwd: string): { action: Action; reason?: string } {
  const { kind, reason } = TOOLS.get(toolName)?.(input, cwd) ?? anyTool(toolName, input);
  return { action: create(ActionSchema, { kind }), reason };
}
