// One MCP server. A connection that is lost is made anew at the next call, and no call is ever sent twice.
import { setTimeout as sleep } from "node:timers/promises";
import type { McpServer } from "@agentclientprotocol/sdk";
import { codeOf } from "@compa/local/errors";
import { maskSecrets } from "@compa/risk/mask";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import {
  type CallToolResult,
  CallToolResultSchema,
  ErrorCode,
  type Tool as Listing,
  ListToolsResultSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import * as core from "zod/v4/core";
import { type Running, type Site, ToolError } from "../tool.ts";
import { type Line, lineTo, tooLarge } from "./transport.ts";

const MAX_PAGES = 20;
const LEAVE_MS = 1000;
const MAX_REASON = 600;

export interface Limits {
  /** For connecting and listing the tools, together. */
  startMs: number;
  /** For a call that reports no progress. */
  silenceMs: number;
  callMs: number;
  messageBytes: number;
}

interface Connection {
  client: Client;
  line: Line;
  /** Aborted, with the reason, when it is lost. */
  lost: AbortController;
  isChecking?: boolean;
  ended?: Promise<void>;
}

const isTimeout = (error: unknown) => error instanceof McpError && error.code === ErrorCode.RequestTimeout;
/** Its code is also the one that many servers give their own errors. */
const isClosed = (error: unknown) => error instanceof McpError && error.message.endsWith("-32000: Connection closed");
/** An error that is not the protocol's is the transport's, as when the server has forgotten the session. */
const isLoss = (error: unknown) => isClosed(error) || !(error instanceof McpError || error instanceof core.$ZodError);

function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof core.$ZodError) return `its reply is not valid MCP: ${core.prettifyError(error)}`;
  if (isClosed(error)) return "it has ended";
  if (codeOf(error) === "ENOENT") return "its command was not found";
  if ("code" in error && (error.code === 401 || error.code === 403))
    return `it answered ${error.code}, so check its headers`;
  return error.cause instanceof Error && error.cause.message ? error.cause.message : error.message;
}

export class Server {
  #connection: Connection | undefined;
  #reconnecting: Promise<Connection> | undefined;
  #isClosed = false;

  constructor(
    private readonly config: McpServer,
    private readonly site: Site,
    private readonly limits: Limits,
  ) {}

  /** Throws a sentence that names the server. */
  async start(): Promise<Listing[]> {
    const listings: Listing[] = [];
    await this.#connect(async (client) => {
      let cursor: string | undefined;
      for (let page = 0; client.getServerCapabilities()?.tools && page < MAX_PAGES; page++) {
        // Not `listTools`, which fails for all if it cannot compile one tool's output schema.
        const { tools, nextCursor } = await client.request(
          { method: "tools/list", params: { cursor } },
          ListToolsResultSchema,
        );
        for (const tool of tools) listings.push(tool);
        cursor = nextCursor;
        if (!cursor) break;
      }
    });
    return listings;
  }

  async call(name: string, input: Record<string, unknown>, { signal, progress }: Running): Promise<CallToolResult> {
    const connection = await this.#live(signal);
    const { silenceMs, callMs } = this.limits;
    // The SDK would also send a cancellation for a call that has long ended.
    const stop = new AbortController();
    const causes = [signal, connection.lost.signal];
    const onAbort = () => stop.abort("Cancelled");
    for (const cause of causes) cause.addEventListener("abort", onAbort);
    const timer = setTimeout(onAbort, callMs);
    try {
      return await connection.client.request(
        { method: "tools/call", params: { name, arguments: input } },
        CallToolResultSchema,
        {
          signal: stop.signal,
          timeout: silenceMs,
          resetTimeoutOnProgress: true,
          onprogress: ({ message, progress: done, total }) =>
            progress(message?.slice(0, MAX_REASON) ?? `${done} of ${total ?? "?"}`),
        },
      );
    } catch (error) {
      signal.throwIfAborted();
      if (isLoss(error)) void this.#drop(connection, reasonOf(error));
      const unsure = "The call may or may not have been carried out.";
      if (connection.lost.signal.aborted)
        throw this.#failure(
          connection,
          `was lost: ${connection.lost.signal.reason}. ${unsure} The next call connects again.`,
        );
      if (isTimeout(error)) {
        void this.#check(connection);
        throw this.#failure(
          undefined,
          `did not finish in ${(stop.signal.aborted ? callMs : silenceMs) / 1000} s, and was told to stop. ${unsure}`,
        );
      }
      throw this.#failure(undefined, `failed the call: ${reasonOf(error)}`);
    } finally {
      clearTimeout(timer);
      for (const cause of causes) cause.removeEventListener("abort", onAbort);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    if (this.#connection) await this.#drop(this.#connection, "the session has ended");
  }

  async #live(signal: AbortSignal): Promise<Connection> {
    signal.throwIfAborted();
    if (!this.#reconnecting && this.#connection && !this.#connection.lost.signal.aborted) return this.#connection;
    this.#reconnecting ??= this.#connect().finally(() => (this.#reconnecting = undefined));
    return Promise.race([this.#reconnecting, rejectionOf(signal)]);
  }

  async #connect(then?: (client: Client) => Promise<void>): Promise<Connection> {
    await this.#connection?.ended;
    let connection: Connection | undefined;
    let timer: NodeJS.Timeout | undefined;
    try {
      if (this.#isClosed) throw new Error("the session has ended");
      const made = this.#newConnection();
      this.#connection = connection = made;
      timer = setTimeout(
        () => this.#drop(made, `it did not answer in ${this.limits.startMs / 1000} s`),
        this.limits.startMs,
      );
      const ready = made.client.connect(made.line.transport).then(() => then?.(made.client));
      await Promise.race([ready, rejectionOf(made.lost.signal)]);
      return made;
    } catch (error) {
      if (connection) await this.#drop(connection, reasonOf(error));
      throw this.#failure(connection, `did not start: ${reasonOf(error)}.`);
    } finally {
      clearTimeout(timer);
    }
  }

  #newConnection(): Connection {
    const client = new Client({ name: "codra", version: "1" });
    const { messageBytes } = this.limits;
    const connection = { client, line: lineTo(this.config, this.site, messageBytes), lost: new AbortController() };
    // Later, so that the error of a request that failed comes first and gives the reason.
    client.onclose = () => setImmediate(() => this.#drop(connection, "it has ended"));
    client.onerror = async ({ message }) => {
      if (message.includes(tooLarge(messageBytes)) || message.includes("exceeded maximum size"))
        return this.#drop(connection, tooLarge(messageBytes));
      // Over HTTP, a stream that breaks is the only sign of a server that died in a call.
      if ("url" in this.config && client.getServerVersion()) await this.#check(connection);
    };
    return connection;
  }

  /** Drops a connection on which nothing answers. Even a refusal is an answer. */
  async #check(connection: Connection): Promise<void> {
    if (connection.isChecking) return;
    connection.isChecking = true;
    await connection.client.ping({ timeout: this.limits.startMs }).catch((error: unknown) => {
      if (isLoss(error) || isTimeout(error)) void this.#drop(connection, reasonOf(error));
    });
    connection.isChecking = false;
  }

  #drop(connection: Connection, why: string): Promise<void> {
    connection.lost.abort(why);
    const { line } = connection;
    connection.ended ??= Promise.race([
      line.takeLeave().catch(() => {}),
      sleep(LEAVE_MS, undefined, { ref: false }),
    ]).then(line.end);
    return connection.ended;
  }

  /** What a server says may repeat the tokens that it was given. */
  #failure(connection: Connection | undefined, words: string): ToolError {
    const { config } = this;
    const given = ("url" in config ? config.headers : config.env).flatMap(({ value }) => value.split(" "));
    const hidden = (text: string) =>
      given.reduce((rest, value) => (value.length < 8 ? rest : rest.replaceAll(value, "[hidden]")), maskSecrets(text));
    const said = hidden(connection?.line.said().trim() ?? "").slice(-MAX_REASON);
    const sentence = hidden(words.slice(0, MAX_REASON * 10)).slice(0, MAX_REASON);
    return new ToolError(`The MCP server "${config.name}" ${sentence}${said && `\nIt last wrote: ${said}`}`);
  }
}

function rejectionOf(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason), { once: true }));
}
