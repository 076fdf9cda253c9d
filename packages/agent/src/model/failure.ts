// What a failed step means: whether to try again and when, and what to tell the person.
import * as z from "zod";
import type { Route } from "./route.ts";
import { BadStream } from "./transport.ts";

type Failure =
  | { kind: "overflow"; contextSize?: number }
  | { kind: "no-pictures" }
  | { kind: "stale-reasoning" }
  | { kind: "failed"; what: string; next: string; tries: number; waitMs?: number };

interface Sent {
  /** Takes the keys out of a server's words, before they are shortened. */
  hide(text: string): string;
  withPictures: boolean;
  withReasoning: boolean;
}

/** With the waits between them, these outlast a limit for each minute. */
const TRIES = 8;
const LATER = "Try again later.";

const OVERFLOW =
  /prompt (?:is )?too long|request_too_large|context[_ ](?:length|window)[_ ]exceeded|exceeds? (?:the )?(?:available )?context|maximum (?:context|prompt) length|input token count.{0,40}exceeds|greater than the context length/i;
/** Anthropic's, OpenAI's and vLLM's, Google's and llama.cpp's ways to name the limit. */
const LIMIT = /(?:tokens > |length is |tokens allowed \(|context size \()(\d{4,})/;
const NO_MONEY =
  /insufficient_quota|credit_balance_exhausted|(?:spend|usage)_limit_exceeded|spend_limit_reached|billing_error|credit balance is too low|specified (?:workspace )?API usage limits/i;
/** Google says "check your plan and billing" of every limit, and only the quota's id tells them apart. */
const DAILY_QUOTA = /"quotaId":\s*"\w*PerDay/;
const NO_PICTURES =
  /(?:not|n't) support\w* (?:\w+ ){0,2}(?:image|vision|multimodal)|image.{0,40}(?:not|only) supported|not a multimodal|required for image input/i;
/** Reasoning is signed, for one conversation or one account. */
const STALE_REASONING =
  /bound to a different conversation|Invalid `?signature`? in `?thinking|invalid_encrypted_content/;
const BAD_KEY = /API_KEY_INVALID|authentication_error|invalid_api_key/;
/** An error inside a stream has no status of its own. */
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  permission_error: 403,
  not_found_error: 404,
  rate_limit_error: 429,
  overloaded_error: 529,
};

const optional = <T>(type: z.ZodType<T>) => type.optional().catch(undefined);
/** The fields of the AI SDK's errors, of the errors in streams, and of Node's. */
const reported = z
  .object({
    message: optional(z.string()),
    type: optional(z.string()),
    code: optional(z.union([z.string(), z.number()])),
    statusCode: optional(z.number()),
    responseHeaders: optional(z.record(z.string(), z.string())),
    responseBody: optional(z.string()),
    cause: z.unknown().optional(),
  })
  .catch(({ input }) => ({ message: String(input) }));
type Reported = z.output<typeof reported>;

const failed = (what: string, next: string, tries = 1, waitMs?: number): Failure => ({
  kind: "failed",
  what,
  next,
  tries,
  waitMs,
});

function ofStream(kind: BadStream["kind"], { url }: Route): Failure {
  return {
    cut: failed(`The reply from ${url.host} was cut off`, LATER, TRIES),
    stalled: failed(`The reply from ${url.host} stalled`, "Check the server and the network, then try again.", 3),
    endless: failed(`The reply from ${url.host} does not end`, "Try again, or choose another model."),
    redirect: failed(
      `${url.host} redirects the request, which is never followed`,
      "Set the base URL to the final address.",
    ),
    "not-a-stream": failed(`${url.href} did not answer with a model's stream`, "Check the base URL."),
  }[kind];
}

function ofNetwork(code: string, route: Route): Failure {
  const what = `Cannot reach ${route.url.host} (${code})`;
  if (/CERT|SIGNATURE/.test(code)) return failed(what, "To trust its certificate, set NODE_EXTRA_CA_CERTS.");
  if (/SSL|EPROTO/.test(code)) return failed(what, "Check whether the base URL starts with http:// or https://.");
  if (code === "ECONNRESET" || code === "EPIPE") return ofStream("cut", route);
  const next = "Check that the server runs, and the base URL, the network and HTTPS_PROXY.";
  return failed(what, next, code === "ECONNREFUSED" || code === "ENOTFOUND" ? 3 : TRIES);
}

/** `retry-after` is seconds or a date. Google puts its delay in the body. A wait of 0 would use up every try at once. */
function waitOf({ responseHeaders: headers = {}, responseBody = "" }: Reported): number | undefined {
  const after = headers["retry-after"] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(responseBody)?.[1] ?? "";
  const waits = [
    Number(headers["retry-after-ms"] || Number.NaN),
    Number(after || Number.NaN) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return waits.find((wait) => wait > 0);
}

function ofReply(error: Reported, status: number, route: Route, sent: Sent): Failure {
  const { host } = route.url;
  const all = [error.message, error.type, error.code, error.responseBody].join(" ").slice(0, 20_000);
  const body = error.responseBody?.trimStart().startsWith("<") ? "" : error.responseBody;
  const words = sent
    .hide(error.message || body || "")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 300);
  const said = (what: string): string => `${what} (${words ? `${status}: ${words}` : status})`;
  const shouldRetry = error.responseHeaders?.["x-should-retry"];
  const again = (what: string): Failure =>
    failed(said(what), LATER, shouldRetry === "false" ? 1 : TRIES, waitOf(error));

  if (status === 402 || NO_MONEY.test(all)) {
    return failed(said(`The account at ${host} is out of credit`), "Add credit or raise its limit, then try again.");
  }
  if (status === 429 && DAILY_QUOTA.test(all)) {
    return failed(said(`The daily quota at ${host} is used up`), "Wait for it to reset, or choose another model.");
  }
  // One request that is larger than the limit for a whole minute never gets through.
  if (status === 429 && !/Request too large/.test(all)) return again(`${host} is limiting requests`);
  if (status === 413 || status === 429 || OVERFLOW.test(all)) {
    return { kind: "overflow", contextSize: Number(LIMIT.exec(all)?.[1]) || undefined };
  }
  if (sent.withPictures && NO_PICTURES.test(all)) return { kind: "no-pictures" };
  if (sent.withReasoning && STALE_REASONING.test(all)) return { kind: "stale-reasoning" };
  if (status === 401 || status === 403 || BAD_KEY.test(all)) {
    if (route.key) return failed(said(`${host} refuses the key`), `Check ${route.keyVariable}, and what it may use.`);
    return failed(said(`${host} wants a key`), `Set ${route.keyVariable}. No other key is sent there.`);
  }
  if (status === 404) {
    return failed(said(`${host} has no model "${route.model}"`), "Name one with --model, and check the base URL.");
  }
  if (status === 407) return failed("The proxy wants a password", "Put it in HTTPS_PROXY.");
  if (status === 503 || status === 529) return again(`${host} is overloaded`);
  if (/--jinja|does not support tools|tool.choice.{0,40}requires/i.test(all)) {
    return failed(
      said(`"${route.model}" cannot call tools`),
      "Choose a model that can, or turn them on in the server.",
    );
  }
  if (shouldRetry === "true" || status === 408 || status === 409 || status >= 500) return again(`${host} failed`);
  return failed(
    said(`${host} refuses the request`),
    "Check the model's name and the base URL, or start a new session.",
  );
}

export function failureOf(thrown: unknown, route: Route, sent: Sent): Failure {
  const error = reported.parse(thrown);
  const { statusCode = 0, code, type, cause } = error;
  if (thrown instanceof BadStream) return ofStream(thrown.kind, route);
  if (statusCode >= 400) return ofReply(error, statusCode, route, sent);
  if (thrown instanceof Error && typeof code === "string") return ofNetwork(code, route);
  if (cause) return failureOf(cause, route, sent);
  if (thrown instanceof Error && !statusCode) {
    if (/without a finish reason/.test(thrown.message)) return ofStream("cut", route);
    const what = `The step with ${route.url.host} failed (${sent.hide(thrown.message).slice(0, 300)})`;
    return failed(what, "Check the base URL, or choose another model.", 2);
  }
  const status = typeof code === "number" && code >= 400 ? code : (STATUS_OF_TYPE[type ?? ""] ?? 500);
  return ofReply(error, status, route, sent);
}
