import { type IncomingMessage, request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { maskSecrets } from "@compa/risk/mask";
import * as z from "zod/mini";
import { type Grant, jsonIn, OPENAI } from "./grant.ts";
import type { Message } from "./memory.ts";
import { commentIn } from "./persona.ts";
import type { Remedy } from "./view-state.ts";

/** A local model may have to load first. */
const TIMEOUT_MS = 60_000;
const MAX_REPLY_BYTES = 1 << 20;
const MAX_TOKENS = 400;

export interface Trouble {
  text: string;
  remedy: Remedy;
  /** The least wait before another request. Infinite where waiting cures nothing. */
  waitMs: number;
}

export type Reply = { tokens: number } & ({ comment: string } | { trouble: Trouble });

const Completion = z.object({ choices: z.array(z.object({ message: z.object({ content: z.string() }) })) });
const Metered = z.object({ usage: z.object({ total_tokens: z.int().check(z.nonnegative()) }) });
const Refusal = z.object({ error: z.union([z.string(), z.object({ message: z.string() })]) });

function lasting(text: string, remedy: Remedy): Trouble {
  return { text, remedy, waitMs: Number.POSITIVE_INFINITY };
}

function troubleIn(response: IncomingMessage, body: string, grant: Grant, model: string): Trouble {
  const { host } = new URL(grant.endpoint);
  const status = response.statusCode ?? 0;
  const waitMs = (Number(response.headers["retry-after"]) || 0) * 1000;
  if (status === 401) return lasting(`${host} refused the key. Set a new one.`, "key");
  // OpenAI answers 429 both to haste and to an empty account.
  if (status === 402 || (status === 429 && body.includes("insufficient_quota")))
    return lasting(`The account at ${host} is out of credit. Add some, then try again.`, "retry");
  if (status === 429) return { text: `${host} is rate limiting this key. Buddy will wait.`, remedy: "retry", waitMs };
  if (status === 408 || status >= 500)
    return { text: `${host} is having trouble (${status}). Buddy will wait.`, remedy: "retry", waitMs };
  if (status < 300) return lasting(`${host} sent no comment. Check that ${model} is a chat model there.`, "settings");
  if (status < 400) return lasting(`${host} redirects, and Buddy does not follow. Set the final address.`, "settings");
  const error = Refusal.safeParse(jsonIn(body)).data?.error ?? "";
  const words = typeof error === "string" ? error : error.message;
  const why = commentIn(maskSecrets(grant.key ? words.replaceAll(grant.key, "[hidden]") : words));
  return lasting(
    `${host} refused the request (${status}${why && `: ${why}`}). Check the endpoint and model.`,
    "settings",
  );
}

/** `node:http` follows no redirect, and every editor routes it through its own proxy settings. */
async function post(grant: Grant, payload: object, signal: AbortSignal): Promise<[IncomingMessage, string]> {
  const url = new URL(`${grant.endpoint}/chat/completions`);
  const headers = { "content-type": "application/json", ...(grant.key && { authorization: `Bearer ${grant.key}` }) };
  const send = url.protocol === "https:" ? secureRequest : plainRequest;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const request = send(url, { method: "POST", headers, signal }, resolve).on("error", reject);
    const timer = setTimeout(() => request.destroy(new Error("Timed out")), TIMEOUT_MS);
    request.on("close", () => clearTimeout(timer)).end(JSON.stringify(payload));
  });
  let body = "";
  for await (const chunk of response.setEncoding("utf8")) {
    body += chunk;
    if (body.length > MAX_REPLY_BYTES) break;
  }
  return [response, body];
}

/** One request to a Chat Completions endpoint. It is never repeated, and never rejects. */
export async function askModel(grant: Grant, model: string, messages: Message[], signal: AbortSignal): Promise<Reply> {
  // OpenAI's newer models refuse the old name, and many compatible servers know no other.
  const limit = grant.endpoint === OPENAI ? "max_completion_tokens" : "max_tokens";
  try {
    const [response, body] = await post(grant, { model, messages, [limit]: MAX_TOKENS }, signal);
    const json = jsonIn(body);
    const tokens = Metered.safeParse(json).data?.usage.total_tokens ?? 0;
    const comment = commentIn(Completion.safeParse(json).data?.choices[0]?.message.content ?? "");
    if (response.statusCode === 200 && comment) return { comment, tokens };
    return { trouble: troubleIn(response, body, grant, model), tokens };
  } catch {
    const text = `Cannot reach ${new URL(grant.endpoint).host}. Check the network or the server. Buddy will wait.`;
    return { trouble: { text, remedy: "retry", waitMs: 0 }, tokens: 0 };
  }
}
