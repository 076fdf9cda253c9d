import { resolve } from "node:path";
import { MAX_PICTURE_BYTES, pictureType } from "@compa/local/files/picture";
import { quoted } from "@compa/local/text/quoted";
import type { Action } from "@compa/proto/request";
import * as z from "zod/mini";
import { action, shellAction, textOf, toolAction, undrawnEdit } from "../agents/actions.ts";
import { describeChange, describeWrite } from "../agents/file-edit.ts";
import { blockText, contentBlock, lenient, someText } from "./content.ts";

const MAX_PICTURES = 8;

const toolContent = z.object({
  type: z.string(),
  content: lenient(contentBlock),
  path: someText,
  oldText: someText,
  newText: someText,
});

export const toolCall = z.object({
  toolCallId: z.string(),
  title: someText,
  name: someText,
  kind: someText,
  status: someText,
  content: lenient(z.array(toolContent)),
  locations: lenient(z.array(z.object({ path: z.string() }))),
  rawInput: z.optional(z.unknown()),
  rawOutput: z.optional(z.unknown()),
});

export type ToolCall = z.infer<typeof toolCall>;

const knownInput = z.object({
  command: lenient(z.union([z.string(), z.array(z.string())])),
  cwd: someText,
  description: someText,
  url: someText,
  plan: someText,
});

/** What a command's card shows in its own places. `commands` is Copilot's copy of the command. */
const SHOWN_INPUT = new Set(["command", "commands", "cwd", "description"]);

/** An update replaces only the fields that it has. */
export function merged(before: ToolCall | undefined, update: ToolCall): ToolCall {
  if (!before) return update;
  const given = Object.entries(update).filter(([, value]) => value !== undefined && value !== null);
  return { ...before, ...Object.fromEntries(given) };
}

function inputEntries({ rawInput }: ToolCall): [string, unknown][] {
  if (rawInput === undefined || rawInput === null) return [];
  return typeof rawInput === "object" ? Object.entries(rawInput) : [["input", rawInput]];
}

function inputOf(call: ToolCall): z.infer<typeof knownInput> {
  return (call.rawInput ? knownInput.safeParse(call.rawInput).data : undefined) ?? {};
}

function textsOf({ content = [] }: ToolCall): string[] {
  return content.flatMap((part) => (part.content ? blockText(part.content) : []));
}

function diffsOf({ content = [] }: ToolCall): { path: string; oldText?: string; newText: string }[] {
  return content.flatMap(({ type, path, oldText, newText }) =>
    type === "diff" && path !== undefined && newText !== undefined ? { path, oldText, newText } : [],
  );
}

/** Sticky, so that a quote which is never closed ends the search. */
const PIECE = /'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*"|\\.|[^\s'"\\;&|<>()$`]+/gsy;

/**
 * Codex's adapter takes "bash -lc" off a command but, where the script holds both kinds of quote, leaves it quoted.
 * As one word it would hide from the rating and the deny rules. After `eval` they read it, and no rule allows it.
 */
function unhidden(command: string): string {
  const pieces = command.match(PIECE) ?? [];
  const isOneWord = pieces.length > 1 && pieces.join("").length === command.length;
  return isOneWord && /\s/.test(command) ? `eval ${command}` : command;
}

function commandAction(call: ToolCall, workspace: string, proposed: boolean): Action | undefined {
  const entries = inputEntries(call);
  // Gemini gives no input, and has the command as the title.
  const { command = entries.length === 0 ? call.title : undefined, cwd = "" } = inputOf(call);
  if (!command) return undefined;
  const notes = entries.flatMap(([name, value]) => (SHOWN_INPUT.has(name) ? [] : `${name}: ${JSON.stringify(value)}`));
  const line = typeof command === "string" ? unhidden(command) : command.map(quoted).join(" ");
  return shellAction(line, resolve(workspace, cwd), proposed ? [...notes, ...textsOf(call)] : notes);
}

/** The fields that a diff, a path, an address or a plan stands for, in the spellings that agents use. */
const STOOD_FOR =
  /^(?:(?:file|planfile|absolute)?_?(?:path|name)|(?:old|new|file)_?(?:string|str|text)|content|diff|changes|files|instruction|offset|limit|view_range|url|prompt|format|timeout|plan|description)$/i;

/** Any other field, such as `replace_all` or `method`, could change what the call does. */
function hidesInput(call: ToolCall): boolean {
  return inputEntries(call).some(([name, value]) => value !== false && value !== null && !STOOD_FOR.test(name));
}

function specificAction(call: ToolCall, workspace: string, proposed: boolean): Action | undefined {
  if (call.kind === "execute") return commandAction(call, workspace, proposed);
  if (proposed && hidesInput(call)) return undefined;
  const [diff, ...more] = diffsOf(call);
  // One edit's card would hide the others, or that the file is also moved or deleted.
  if (diff && more.length === 0 && call.kind !== "move" && call.kind !== "delete") {
    const path = resolve(workspace, diff.path);
    // No old text should mean a new file, but some agents also say so when they overwrite one.
    const overwrites = proposed && diff.oldText === undefined;
    const value = overwrites ? describeWrite(path, diff.newText) : describeChange(path, diff.oldText, diff.newText);
    return action({ case: "edit", value });
  }
  const { url, plan } = inputOf(call);
  const [place, ...elsewhere] = call.locations ?? [];
  if (call.kind === "fetch" && url) return action({ case: "fetch", value: { url } });
  if (call.kind === "read" && place && elsewhere.length === 0) {
    return action({ case: "read", value: { path: resolve(workspace, place.path) } });
  }
  const markdown = call.kind === "switch_mode" && (plan ?? textsOf(call).join("\n\n"));
  return markdown ? action({ case: "plan", value: { markdown } }) : undefined;
}

function genericAction(call: ToolCall, proposed: boolean): Action {
  const details = {
    title: call.name === undefined ? undefined : call.title,
    files: call.locations?.map(({ path }) => path),
    changes: diffsOf(call),
    details: proposed ? textsOf(call) : undefined,
  };
  const more = Object.entries(details).filter(([, value]) => value?.length);
  const input = more.length === 0 ? call.rawInput : { input: call.rawInput, ...Object.fromEntries(more) };
  return toolAction(call.name ?? call.title ?? "a tool", input ?? {});
}

/** Whether the agent has said anything of what the call would do. */
export function isDescribed(call: ToolCall): boolean {
  return Boolean(call.title || call.name || inputEntries(call).length || textsOf(call).length || diffsOf(call).length);
}

/** For a card. The call has not run, so its content says what it would do. */
export function proposedAction(call: ToolCall, workspace: string): Action {
  const specific = specificAction(call, workspace, true);
  if (specific) return specific;
  const generic = genericAction(call, true);
  const changes = diffsOf(call).length > 0 || ["edit", "move", "delete"].includes(call.kind ?? "");
  const paths = new Set([...diffsOf(call), ...(call.locations ?? [])].map(({ path }) => resolve(workspace, path)));
  // Rules and the rating go by an edit's paths.
  if (!changes || paths.size === 0 || generic.kind.case !== "tool") return generic;
  return undrawnEdit([...paths], `${generic.kind.value.name}\n${generic.kind.value.input}`);
}

/** For the timeline, where the content is the output. Undefined if the title says all that is known. */
export function reportedAction(call: ToolCall, workspace: string): Action | undefined {
  const hasDetails = inputEntries(call).length > 0 || diffsOf(call).length > 0;
  return specificAction(call, workspace, false) ?? (hasDetails ? genericAction(call, false) : undefined);
}

export function reasonOf(call: ToolCall, proposed: Action): string {
  const { kind } = proposed;
  const title = kind.case === "shell" && kind.value.command !== call.title ? call.title : undefined;
  return inputOf(call).description ?? title ?? "";
}

/** By its own first bytes, whatever type the agent gives it. */
function pictureIn({ type, data = "" }: z.infer<typeof contentBlock>): Buffer | undefined {
  if (type !== "image" || Buffer.byteLength(data, "base64") > MAX_PICTURE_BYTES) return undefined;
  const bytes = Buffer.from(data, "base64");
  return pictureType(bytes) ? bytes : undefined;
}

/** A picture that is too large, of no known format or one too many is only named. */
export function resultOf({ content = [], rawOutput }: ToolCall): { output?: string; pictures?: Buffer[] } {
  const texts: string[] = [];
  const pictures: Buffer[] = [];
  for (const { content: block } of content) {
    const picture = block && pictures.length < MAX_PICTURES && pictureIn(block);
    if (picture) pictures.push(picture);
    else if (block) texts.push(blockText(block));
  }
  if (pictures.length > 0) return { output: texts.join("\n"), pictures };
  if (texts.length > 0) return { output: texts.join("\n") };
  return { output: rawOutput === undefined || rawOutput === null ? undefined : textOf(rawOutput) };
}
