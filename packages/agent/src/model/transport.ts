// The providers' `fetch`. Node's own knows no proxy, gives up on a slow local model after five minutes, and follows a
// redirect to another host with the key in its headers.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { agentFor } from "@compa/local/outbound";

/** A stream spends some 200 bytes on a token. */
const MAX_BYTES = 64 * 1024 * 1024;
/** Even a stream that keeps pinging ends after this many silences' worth of time. */
const SILENCES_IN_ALL = 6;

/** The reply is no stream that a provider's library could finish. */
export class BadStream extends Error {
  readonly kind: "cut" | "stalled" | "endless" | "redirect" | "not-a-stream";
  constructor(kind: BadStream["kind"]) {
    super(kind);
    this.kind = kind;
  }
}

function bodyOf(response: IncomingMessage, onData: () => void): ReadableStream<Uint8Array> {
  let bytes = 0;
  return new ReadableStream({
    start(controller) {
      response.on("data", (chunk: Buffer) => {
        onData();
        bytes += chunk.length;
        if (bytes > MAX_BYTES) return void response.destroy(new BadStream("endless"));
        controller.enqueue(chunk);
        if ((controller.desiredSize ?? 0) < 0) response.pause();
      });
      response.on("end", () => controller.close()).on("error", (error) => controller.error(error));
    },
    pull: () => void response.resume(),
    cancel: () => void response.removeAllListeners("data").removeAllListeners("end").destroy(),
  });
}

function refusalOf({ statusCode = 0, headers }: IncomingMessage): BadStream | undefined {
  if (statusCode >= 400) return undefined;
  if (statusCode >= 300) return new BadStream("redirect");
  const isDocument = /^(?:text\/html|application\/json)/i.test(headers["content-type"] ?? "");
  return statusCode !== 200 || isDocument ? new BadStream("not-a-stream") : undefined;
}

/** It gives up on a server that sends nothing for `silenceMs`. */
export function modelFetch(silenceMs: number): typeof fetch {
  return async (input, { method, headers, body, signal: given } = {}) => {
    const url = new URL(String(input));
    const signal = given ?? undefined;
    const agent = await agentFor(url, signal);
    const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
    const sent = request(url, { method, agent, signal, headers: Object.fromEntries(new Headers(headers)) });
    let response: IncomingMessage | undefined;
    // A request that still waits for its proxy has no socket, and destroying it would tell nobody.
    const giveUp = () =>
      response ? response.destroy(new BadStream("stalled")) : sent.emit("error", new BadStream("stalled"));
    const silence = setTimeout(giveUp, silenceMs).unref();
    const limit = setTimeout(giveUp, silenceMs * SILENCES_IN_ALL).unref();
    const stopTimers = () => [silence, limit].forEach(clearTimeout);
    sent.on("error", stopTimers).on("response", (reply) => {
      response = reply.on("close", stopTimers).on("error", stopTimers);
    });
    // Given text, Node would go through a long history twice: for its length, and to send it.
    sent.end(typeof body === "string" ? Buffer.from(body) : undefined);
    await once(sent, "response", { signal });
    if (!response || response.destroyed) throw new BadStream("cut");
    const refusal = refusalOf(response);
    if (refusal) throw refusal;
    const replied = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
    return new Response(
      bodyOf(response, () => silence.refresh()),
      { status: response.statusCode, headers: replied },
    );
  };
}
