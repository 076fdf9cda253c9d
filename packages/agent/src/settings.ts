// The user's settings. They come from COMPA_HOME and the environment, and never from a workspace.
import { readFileSync, statSync } from "node:fs";
import type { McpServer } from "@agentclientprotocol/sdk";
import { messageOf } from "@compa/local/errors";
import { utf16Of } from "@compa/local/files/content";
import type { Home } from "@compa/local/home";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import * as z from "zod";

const MAX_BYTES = 256 * 1024;

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cachedRead?: number;
  cachedWrite?: number;
}

export interface Settings {
  model?: string;
  baseUrl?: string;
  contextSize?: number;
  price?: Price;
  /** For one prompt. */
  maxSteps: number;
  /** For one prompt. */
  maxTokens: number;
  maxRepairs: number;
  allowedHosts: string[];
  mcpServers: McpServer[];
}

const whole = (least: number) => z.int(`must be a whole number, at least ${least}`).min(least);
const text = z.string("must be text in quotes").trim().min(1);
const dollars = z.number("must be a number of US dollars for a million tokens").min(0);
const pairs = z
  .record(z.string(), z.string("must be text in quotes"))
  .default({})
  .transform((record) => Object.entries(record).map(([name, value]) => ({ name, value })));

const server = z
  .strictObject({
    type: z.enum(["stdio", "http", "sse"]).optional(),
    command: text.optional(),
    args: z.array(z.string()).default([]),
    env: pairs,
    url: z.url({ protocol: /^https?$/, error: "must be an http:// or https:// URL" }).optional(),
    headers: pairs,
  })
  .refine(({ command, url }) => !command !== !url, 'needs either "command" or "url"');

const schema = z.strictObject(
  {
    model: text.optional(),
    baseUrl: text.optional(),
    contextSize: whole(4096).optional(),
    price: z
      .strictObject({
        input: dollars,
        output: dollars,
        cachedRead: dollars.optional(),
        cachedWrite: dollars.optional(),
      })
      .optional(),
    maxSteps: whole(1).default(200),
    maxTokens: whole(1).default(5_000_000),
    maxRepairs: whole(0).default(3),
    allowedHosts: z
      .array(
        text
          .toLowerCase()
          .regex(/^(?:\*\.)?[\w-]+(?:\.[\w-]+)*(?::\d+)?$/, "must be a host's name, such as *.example.com"),
      )
      .default([]),
    mcpServers: z.record(z.string(), server).default({}),
  },
  "must be one object, in braces",
);

function contentsOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return "";
  if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error("it must be a file of at most 256 kB");
  const bytes = readFileSync(file);
  // Windows PowerShell saves UTF-16.
  return new TextDecoder(utf16Of(bytes)).decode(bytes);
}

function describe(issue: z.core.$ZodIssue): string {
  if (issue.code !== "unrecognized_keys") return `${issue.path.join(".") || "it"} ${issue.message}`;
  const name = [...issue.path, issue.keys[0]].join(".");
  if (/key|token$/i.test(name)) return `"${name}" is not a setting, and a key belongs in the environment`;
  const known = issue.path.length ? "" : ` (there are ${Object.keys(schema.shape).join(", ")})`;
  return `"${name}" is not a setting${known}`;
}

function readFile(file: string): z.output<typeof schema> {
  const contents = contentsOf(file);
  const errors: ParseError[] = [];
  const value: unknown = parse(contents, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = contents.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
    const words = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
    throw new Error(`line ${line} is not JSON (${words.toLowerCase()})`);
  }
  const result = schema.safeParse(value === undefined ? {} : value, { error: () => "has the wrong form" });
  if (result.success) return result.data;
  throw new Error(result.error.issues.slice(0, 3).map(describe).join("; "));
}

function asServer([name, { type, command, args, env, url, headers }]: [string, z.output<typeof server>]): McpServer {
  if (!url) return { name, command: command ?? "", args, env };
  return type === "sse" ? { type, name, url, headers } : { type: "http", name, url, headers };
}

/** Throws a sentence that names the file. */
export function readSettings(home: Home, env: NodeJS.ProcessEnv): Settings {
  let filed: z.output<typeof schema>;
  try {
    filed = readFile(home.codraSettings);
  } catch (error) {
    throw new Error(`Cannot use ${home.codraSettings}: ${messageOf(error)}. Correct it, then start again.`);
  }
  const model = env.CODRA_MODEL?.trim() || filed.model;
  // The file's size and price describe the file's model.
  const isOther = filed.model !== undefined && model !== filed.model;
  return {
    ...filed,
    ...(isOther && { contextSize: undefined, price: undefined }),
    model,
    baseUrl: env.CODRA_BASE_URL?.trim() || filed.baseUrl,
    mcpServers: Object.entries(filed.mcpServers).map(asServer),
  };
}
