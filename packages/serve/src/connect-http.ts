import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { Code, ConnectError } from "@connectrpc/connect";
import { encodeEnvelope } from "@connectrpc/connect/protocol";
import { codeToHttpStatus, endStreamFlag, errorToJson, parseContentType } from "@connectrpc/connect/protocol-connect";
import type { CallContext, Procedure, Router } from "./router.ts";

// The Connect protocol on node:http, for unary calls and server streams. ARCHITECTURE.md says why it is not
// connect-node.

const ENVELOPE_BYTES = 5;

function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const refuse = (): void => {
      request.removeAllListeners("data").resume();
      reject(new ConnectError(`The message is larger than ${limit / 2 ** 20} MiB. Send less.`, Code.ResourceExhausted));
    };
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit) refuse();
      else chunks.push(chunk);
    });
    request.on("end", () => resolve(Buffer.concat(chunks))).on("error", reject);
    if (Number(request.headers["content-length"]) > limit) refuse();
  });
}

function unwrap(body: Buffer): Buffer {
  const isOnePlainMessage = body[0] === 0 && body.length >= ENVELOPE_BYTES;
  if (isOnePlainMessage && body.readUInt32BE(1) === body.length - ENVELOPE_BYTES) return body.subarray(ENVELOPE_BYTES);
  throw new ConnectError("Send exactly one uncompressed message, in its 5-byte envelope.", Code.InvalidArgument);
}

/** Most unary calls never look at their signal, so it is made on first use. */
class HttpContext<Caller> implements CallContext<Caller> {
  readonly caller: Caller;
  /** Under HTTP/2 the response cannot tell, since it counts as ended when the caller leaves too. */
  ended = false;
  readonly #response: ServerResponse;
  #controller: AbortController | undefined;

  constructor(caller: Caller, response: ServerResponse) {
    this.caller = caller;
    this.#response = response;
  }

  get signal(): AbortSignal {
    if (this.#controller) return this.#controller.signal;
    const controller = new AbortController();
    this.#controller = controller;
    if (this.#response.destroyed) controller.abort();
    this.#response.on("close", () => this.ended || controller.abort());
    return controller.signal;
  }
}

function endOfStream(error?: ConnectError): Uint8Array {
  return encodeEnvelope(endStreamFlag, Buffer.from(JSON.stringify({ error: error && errorToJson(error, {}) })));
}

/** Ends a response with an error, in the form that the request's content type calls for. */
function sendError(request: IncomingMessage, response: ServerResponse, error: ConnectError): void {
  const type = request.headers["content-type"] ?? "";
  // With no credential the HTTP status says so too, for the sake of plain HTTP clients.
  if (parseContentType(type)?.stream && (response.headersSent || error.code !== Code.Unauthenticated)) {
    if (!response.headersSent) response.writeHead(200, { "content-type": type });
    response.end(endOfStream(error));
    return;
  }
  response.writeHead(codeToHttpStatus(error.code), { "content-type": "application/json" });
  response.end(JSON.stringify(errorToJson(error, {})));
}

async function respond<Caller>(
  procedure: Procedure<Caller>,
  body: Buffer,
  context: CallContext<Caller>,
  type: string,
  to: ServerResponse,
) {
  if (procedure.kind === "unary") {
    const output = await procedure.call(body, context);
    to.writeHead(200, { "content-type": type, "content-length": output.length }).end(output);
    return;
  }
  const outputs = procedure.call(unwrap(body), context);
  const { signal } = context;
  // Corked, so that the head shares a packet with the first message, yet goes out even if there is none.
  to.cork();
  to.writeHead(200, { "content-type": type, "cache-control": "no-store" }).flushHeaders();
  process.nextTick(() => to.uncork());
  for await (const output of outputs) {
    if (!to.write(encodeEnvelope(0, output))) await once(to, "drain", { signal });
  }
  to.end(endOfStream());
}

/** Serves one call. It never rejects. `identify` may throw a ConnectError to refuse the caller. */
export async function serveCall<Caller>(
  router: Router<Caller>,
  identify: () => Caller,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  try {
    const caller = identify();
    const type = request.headers["content-type"] ?? "";
    const content = parseContentType(type);
    const procedure = await router.resolve(request.url ?? "", caller, content?.binary ? "proto" : "json");
    if (request.method !== "POST") return void response.writeHead(405, { allow: "POST" }).end();
    if (content?.stream !== (procedure.kind === "stream")) {
      const family = procedure.kind === "stream" ? "application/connect+" : "application/";
      return void response.writeHead(415, { "accept-post": `${family}json, ${family}proto` }).end();
    }
    if ((request.headers["content-encoding"] ?? "identity") !== "identity") {
      throw new ConnectError("Compression is not supported. Send the message as it is.", Code.Unimplemented);
    }
    const body = await readBody(request, router.maxBytes(caller));
    const context = new HttpContext(caller, response);
    await respond(procedure, body, context, type, response).finally(() => {
      context.ended = true;
    });
  } catch (error) {
    if (!response.destroyed) sendError(request, response, ConnectError.from(error));
  }
}
