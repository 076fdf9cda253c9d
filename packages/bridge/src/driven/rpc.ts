// JSON-RPC in lines. The protocol's SDK refuses fields and methods that agents still use, and a reply could overtake
// the updates before it.
import type { Readable, Writable } from "node:stream";
import { MAX_MESSAGE_BYTES } from "@compa/local/limits";
import * as z from "zod/mini";
import { lenient, someText } from "../acp/content.ts";
import { checkNesting } from "../agents/payload.ts";

const NO_SUCH_METHOD = -32601;
const INVALID_PARAMS = -32602;
const MAX_ERROR_LENGTH = 2000;

const id = z.union([z.string(), z.number()]);
const refusal = z.object({
  code: lenient(z.number()),
  message: someText,
  data: lenient(z.object({ details: someText })),
});
const message = z.object({
  id: lenient(id),
  method: someText,
  params: z.optional(z.unknown()),
  result: z.optional(z.unknown()),
  error: lenient(refusal),
});
const cancellation = z.object({ requestId: id });

/** The agent's own refusal of a call. */
export class RpcError extends Error {
  readonly code: number | undefined;

  constructor({ code, message = "It gave no reason", data }: z.infer<typeof refusal>) {
    super((data?.details ? `${message}: ${data.details}` : message).slice(0, MAX_ERROR_LENGTH));
    this.code = code;
  }
}

export interface Peer {
  notified(method: string, params: unknown): void;
  /** Undefined for a method that it does not have. `signal` aborts if the agent takes the request back. */
  requested(method: string, params: unknown, signal: AbortSignal): Promise<object> | undefined;
  /** A line that had to be dropped, which may leave the agent or us waiting. */
  dropped(why: string): void;
}

export class Rpc {
  readonly #output: Writable;
  readonly #peer: Peer;
  readonly #calls = new Map<unknown, { resolve(result: unknown): void; reject(error: Error): void }>();
  readonly #served = new Map<unknown, AbortController>();
  #lastId = 0;
  #closed: Error | undefined;

  constructor(input: Readable, output: Writable, peer: Peer) {
    this.#output = output;
    this.#peer = peer;
    let line: string | undefined = "";
    input.setEncoding("utf8").on("data", (chunk: string) => {
      for (const [index, part] of chunk.split("\n").entries()) {
        if (index > 0) this.#read(line);
        if (index > 0) line = "";
        line = line === undefined || line.length + part.length > MAX_MESSAGE_BYTES ? undefined : line + part;
      }
    });
  }

  get closed(): boolean {
    return !!this.#closed;
  }

  request(method: string, params: object): Promise<unknown> {
    if (this.#closed) return Promise.reject(this.#closed);
    const id = ++this.#lastId;
    this.#write({ id, method, params });
    return new Promise((resolve, reject) => this.#calls.set(id, { resolve, reject }));
  }

  notify(method: string, params: object): void {
    this.#write({ method, params });
  }

  /** Fails every call, and from now on nothing reaches the peer. */
  close(reason: Error): void {
    this.#closed ??= reason;
    for (const { reject } of this.#calls.values()) reject(reason);
    this.#calls.clear();
  }

  #write(fields: object): void {
    if (!this.#closed) this.#output.write(`${JSON.stringify({ jsonrpc: "2.0", ...fields })}\n`);
  }

  #read(line: string | undefined): void {
    // Agents also print banners and logs.
    if (this.#closed || line?.trimStart().startsWith("{") === false) return;
    try {
      if (line === undefined) throw new Error("It is larger than 16 MiB.");
      this.#take(message.parse(checkNesting(JSON.parse(line))));
    } catch (error) {
      if (!(error instanceof SyntaxError)) this.#peer.dropped(error instanceof Error ? error.message : "");
    }
  }

  #take({ id, method, params, result, error }: z.infer<typeof message>): void {
    if (method === undefined) {
      if (error) this.#calls.get(id)?.reject(new RpcError(error));
      else this.#calls.get(id)?.resolve(result);
      this.#calls.delete(id);
    } else if (id !== undefined) void this.#serve(id, method, params);
    else if (method === "$/cancel_request") this.#served.get(cancellation.safeParse(params).data?.requestId)?.abort();
    else this.#peer.notified(method, params);
  }

  async #serve(id: string | number, method: string, params: unknown): Promise<void> {
    const serving = new AbortController();
    this.#served.set(id, serving);
    try {
      const result = await this.#peer.requested(method, params, serving.signal);
      this.#write(result ? { id, result } : { id, error: { code: NO_SUCH_METHOD, message: "Method not found" } });
    } catch {
      this.#write({ id, error: { code: INVALID_PARAMS, message: "Invalid params" } });
    }
    this.#served.delete(id);
  }
}
