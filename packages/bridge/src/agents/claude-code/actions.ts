import { resolve } from "node:path";
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Action, ActionSchema } from "@compa/proto/request";
import * as z from "zod/mini";
import { action, toolAction, undrawnEdit } from "../actions.ts";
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

function shell(windows: boolean): Translation {
  const schema = z.looseObject({ command: text, description: optionalText });
  return tool(schema, ({ command, description, timeout: _, ...rest }, cwd) => {
    const notes = Object.entries(rest)
      .filter(([, value]) => value !== false)
      .map(([name, value]) => SHELL_FLAGS.get(name) ?? `${name}: ${JSON.stringify(value)}`);
    if (windows) notes.unshift("Runs in PowerShell");
    return { kind: { case: "shell", value: { command, cwd, notes, windows } }, reason: description };
  });
}

const question = z.object({
  question: text,
  header: optionalText,
  options: z._default(z.array(z.object({ label: text, description: optionalText, preview: optionalText })), []),
  multiSelect: z.optional(z.boolean()),
});

const TOOLS = new Map<string, Translation>(
  Object.entries({
    Bash: shell(false),
    PowerShell: shell(true),
    Edit: tool(
      z.object({ file_path: text, old_string: text, new_string: text, replace_all: z._default(z.boolean(), false) }),
      (input, cwd) => {
        const { old_string: from, new_string: to } = input;
        const path = resolve(cwd, input.file_path);
        // When Claude Code deletes a text that ends a line, it deletes the line break too, and so joins two lines.
        const withLineEnd = (file: string): string =>
          to === "" && !from.endsWith("\n") && file.includes(`${from}\n`) ? `${from}\n` : from;
        const value = describeReplacement(path, from, to, input.replace_all, withLineEnd);
        return { kind: { case: "edit", value } };
      },
    ),
    Write: tool(z.object({ file_path: text, content: text }), (input, cwd) => ({
      kind: { case: "edit", value: describeWrite(resolve(cwd, input.file_path), input.content) },
    })),
    NotebookEdit: tool(z.looseObject({ notebook_path: text }), (input, cwd) => ({
      kind: undrawnEdit([resolve(cwd, input.notebook_path)], input).kind,
    })),
    Read: tool(z.object({ file_path: text }), (input, cwd) => ({
      kind: { case: "read", value: { path: resolve(cwd, input.file_path) } },
    })),
    WebFetch: tool(z.object({ url: text, prompt: optionalText }), ({ url, prompt }) => ({
      kind: { case: "fetch", value: { url } },
      reason: prompt,
    })),
    AskUserQuestion: tool(z.object({ questions: z.array(question).check(z.minLength(1)) }), ({ questions }) => {
      const items = questions.map(({ question, options, ...rest }) => {
        const choices = options.map(({ label, description, preview }) => ({
          label,
          description: [description, preview].filter(Boolean).join("\n\n"),
        }));
        return { ...rest, text: question, choices };
      });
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

/** What a tool call wants. Anything that we do not know is shown whole, as a tool with its input. */
export function describeCall(toolName: string, input: unknown, cwd: string): { action: Action; reason?: string } {
  const known = TOOLS.get(toolName)?.(input, cwd);
  return known ? { action: action(known.kind), reason: known.reason } : { action: toolAction(toolName, input) };
}
