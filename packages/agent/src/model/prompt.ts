// Our history in the form that the providers' libraries take. The AI SDK's `streamText` would do this too, but it
// validates the whole history again at each step, which alone takes longer than a step may.
import type {
  JSONSchema7,
  LanguageModelV3FilePart,
  LanguageModelV3FunctionTool,
  LanguageModelV3Message,
  LanguageModelV3TextPart,
  LanguageModelV3ToolResultPart,
} from "@ai-sdk/provider";
import type { AssistantModelMessage, ModelMessage, ToolModelMessage, ToolResultPart, UserModelMessage } from "ai";
import * as z from "zod";
import type { Tool } from "../tools/tool.ts";
import type { Provider } from "./providers.ts";

/** Where a tool's picture goes: in its result, in a message after the results, or nowhere. */
type Pictures = "inside" | "after" | "none";

/** What a server's refusals have taught. */
export interface Lessons {
  pictures: Pictures;
  /** Messages whose reasoning it no longer takes. */
  stale: WeakSet<ModelMessage>;
}

type Shown = LanguageModelV3TextPart | LanguageModelV3FilePart;
type Said = Extract<LanguageModelV3Message, { role: "assistant" }>["content"];

const UNSEEN = "[A picture is left out, because this model cannot see pictures.]";

/** A model may make up any name, and providers then refuse the history that holds it. */
const safeName = (name: string): string => name.replace(/[^\w-]/g, "_").slice(0, 128) || "_";

export const partsOf = <Part>(content: string | Part[]): (Part | { type: "text"; text: string })[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

/** A result's text, and its pictures. */
export function contentsOf({ output }: ToolResultPart): { text: string; files: { mediaType: string; data: string }[] } {
  if (output.type === "execution-denied") return { text: output.reason ?? "Denied.", files: [] };
  if (output.type !== "content") {
    return { text: typeof output.value === "string" ? output.value : JSON.stringify(output.value), files: [] };
  }
  return {
    text: output.value.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n"),
    files: output.value.flatMap((part) => ("data" in part ? { mediaType: part.mediaType, data: part.data } : [])),
  };
}

function fromUser({ content }: UserModelMessage, pictures: Pictures): Shown[] {
  return partsOf(content).flatMap((part): Shown | [] => {
    if (part.type === "text") return part.text.trim() ? { type: "text", text: part.text } : [];
    const data = part.type === "image" ? part.image : part.data;
    if (pictures === "none" || typeof data !== "string") return { type: "text", text: UNSEEN };
    return { type: "file", data, mediaType: part.mediaType ?? "image/jpeg" };
  });
}

function fromAssistant({ content }: AssistantModelMessage, withReasoning: boolean): Said {
  return partsOf(content).flatMap((part): Said => {
    if (part.type === "text") return part.text.trim() ? [part] : [];
    if (part.type === "tool-call") return [{ ...part, toolName: safeName(part.toolName) }];
    return part.type === "reasoning" && withReasoning ? [part] : [];
  });
}

/** Pictures that cannot be in a result are added to `after`. */
function fromTool({ content }: ToolModelMessage, pictures: Pictures, after: Shown[]): LanguageModelV3ToolResultPart[] {
  return content.flatMap((part): LanguageModelV3ToolResultPart | [] => {
    if (part.type !== "tool-result") return [];
    const result = { type: part.type, toolCallId: part.toolCallId, toolName: safeName(part.toolName) };
    const contents = contentsOf(part);
    const text = contents.text || "(no output)";
    const { files } = contents;
    if (files.length && pictures === "inside") {
      const images = files.map((file) => ({ type: "image-data" as const, ...file }));
      return { ...result, output: { type: "content", value: [{ type: "text", text }, ...images] } };
    }
    for (const file of pictures === "after" ? files : []) {
      after.push(
        { type: "text", text: `The picture from the ${result.toolName} call above:` },
        { type: "file", ...file },
      );
    }
    const value = files.length && pictures === "none" ? `${text}\n${UNSEEN}` : text;
    return { ...result, output: { type: part.output.type.startsWith("error") ? "error-text" : "text", value } };
  });
}

/** The system prompt, the end of this request, and the end of the last one, which may be too far back to be found. */
function markCache(prompt: LanguageModelV3Message[], providerOptions: Provider["cacheMark"]): void {
  const lastReply = prompt.findLastIndex(({ role }) => role === "assistant");
  for (const message of [prompt[0], prompt[lastReply - 1], prompt.at(-1)]) {
    if (message) message.providerOptions = providerOptions;
  }
}

/** A message never changes, so what no lesson bears on is converted once. */
const replies = new WeakMap<ModelMessage, Said>();
const results = new WeakMap<ModelMessage, LanguageModelV3ToolResultPart[]>();

function replyOf(message: AssistantModelMessage, isStale: boolean): Said {
  if (isStale) return fromAssistant(message, false);
  const content = replies.get(message) ?? fromAssistant(message, true);
  replies.set(message, content);
  return content;
}

function resultsOf(message: ToolModelMessage, pictures: Pictures, after: Shown[]): LanguageModelV3ToolResultPart[] {
  const known = results.get(message);
  if (known) return known;
  const content = fromTool(message, pictures, after);
  const mayHavePicture = message.content.some((part) => part.type === "tool-result" && part.output.type === "content");
  if (!mayHavePicture) results.set(message, content);
  return content;
}

export function promptOf(
  system: string,
  messages: ModelMessage[],
  provider: Provider,
  { pictures, stale }: Lessons,
): LanguageModelV3Message[] {
  const prompt: LanguageModelV3Message[] = system ? [{ role: "system", content: system }] : [];
  const after: Shown[] = [];
  const add = (message: LanguageModelV3Message): void => {
    const last = prompt.at(-1);
    // Many local models' templates refuse two messages in a row from the user.
    if (message.role === "user" && last?.role === "user") last.content.push(...message.content);
    else if (message.content.length) prompt.push(message);
  };
  for (const [index, message] of messages.entries()) {
    if (message.role === "system") add({ role: "user", content: [{ type: "text", text: message.content }] });
    else if (message.role === "user") add({ role: "user", content: fromUser(message, pictures) });
    else if (message.role === "tool") add({ role: "tool", content: resultsOf(message, pictures, after) });
    else {
      const content = replyOf(message, stale.has(message));
      if (content.some((part) => part.type !== "reasoning")) add({ role: "assistant", content });
    }
    if (after.length && messages[index + 1]?.role !== "tool") add({ role: "user", content: after.splice(0) });
  }
  if (provider.cacheMark) markCache(prompt, provider.cacheMark);
  return prompt;
}

const schemas = new WeakMap<object, JSONSchema7>();

function schemaOf(tool: Tool): JSONSchema7 {
  const source = tool.jsonSchema ?? tool.input;
  let schema = schemas.get(source);
  if (!schema) {
    const given: object =
      tool.jsonSchema ?? z.toJSONSchema(tool.input, { io: "input", target: "draft-7", unrepresentable: "any" });
    schema = { type: "object", properties: {}, ...given };
    delete schema.$schema;
    schemas.set(source, schema);
  }
  return schema;
}

export function toolsOf(tools: readonly Tool[], { strict }: Provider): LanguageModelV3FunctionTool[] {
  return tools.map((tool) => ({
    type: "function",
    name: tool.name,
    description: tool.description,
    inputSchema: schemaOf(tool),
    strict,
  }));
}
