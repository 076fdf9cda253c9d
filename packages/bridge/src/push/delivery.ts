import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { codeOf } from "@compa/local/errors";
import { agentFor } from "@compa/local/outbound";

const TIMEOUT_MS = 10_000;
const MAX_REPLY_BYTES = 256 * 1024;
const MAX_RETRY_AFTER_MS = 24 * 3600_000;

/** How long a service keeps a push for a phone that is off. */
export const TTL_SECONDS = 3600;

export type Delivery =
  /** `ticket` is Expo's, for a receipt. */
  | { kind: "sent"; ticket?: string }
  /** The subscription is dead. */
  | { kind: "gone"; problem: string }
  /** `afterMs` is the service's own wish. */
  | { kind: "later"; problem: string; afterMs?: number }
  /** Sending the same again would not help. */
  | { kind: "refused"; problem: string };

export interface Reply {
  host: string;
  status: number;
  retryAfter?: string;
  body: string;
}

/** One POST, which follows no redirect. A user and password in the URL go as Basic authentication. */
export async function post(url: URL, headers: Record<string, string>, body: string | Buffer): Promise<Reply> {
  const agent = (await agentFor(url)) ?? false;
  const request = url.protocol === "https:" ? secureRequest : plainRequest;
  return new Promise((resolve, reject) => {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    // A proxy agent that is still connecting does not hear of the signal.
    signal.addEventListener("abort", () => reject(new Error("no answer in time")));
    const options = {
      method: "POST",
      agent,
      signal,
      headers: { ...headers, "content-length": Buffer.byteLength(body) },
    };
    request(url, options, (response) => {
      const chunks: Buffer[] = [];
      let length = 0;
      response.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        length += chunk.length;
        if (length > MAX_REPLY_BYTES) response.destroy();
      });
      response.on("error", () => {});
      response.on("close", () => {
        const { statusCode: status = 0, headers } = response;
        resolve({ host: url.host, status, retryAfter: headers["retry-after"], body: Buffer.concat(chunks).toString() });
      });
    })
      .on("error", reject)
      .end(body);
  });
}

/** Retry-After is a number of seconds or a date. */
function retryAfterMs(text = ""): number | undefined {
  const ms = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return ms > 0 ? Math.min(ms, MAX_RETRY_AFTER_MS) : undefined;
}

/** What a status means at every service. The reply's own words are left out, since they may quote an address. */
export function deliveryOf({ host, status, retryAfter }: Reply): Delivery {
  if (status >= 200 && status < 300) return { kind: "sent" };
  if (status === 410) return { kind: "gone", problem: `${host} no longer knows this subscription. Set it up again.` };
  if (status === 429 || status === 408 || status >= 500) {
    const what = status === 429 ? "has had too many pushes" : "is in trouble";
    return {
      kind: "later",
      problem: `${host} ${what} (${status}). Try again later.`,
      afterMs: retryAfterMs(retryAfter),
    };
  }
  const next = status === 401 || status === 403 ? "Check its credentials" : "Check its address";
  return { kind: "refused", problem: `${host} refused the push (${status}). ${next}, and set it up again.` };
}

export function unreachable(error: unknown): Delivery {
  const code = codeOf(error);
  const why = code === "ABORT_ERR" ? "no answer in time" : code || (error instanceof Error ? error.message : "unknown");
  return {
    kind: "later",
    problem: `The push service was not reached (${why}). Check the computer's network and proxy.`,
  };
}
