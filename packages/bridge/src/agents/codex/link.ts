import { once } from "node:events";
import { createConnection } from "node:net";
import { WebSocket } from "ws";
import * as z from "zod/mini";
import type { Log } from "../../log.ts";
import { checkNesting, parsePayload } from "../payload.ts";

const HANDSHAKE_MS = 10_000;
const CALL_MS = 30_000;

const messageSchema = z.object({
  id: z.optional(z.union([z.number(), z.string()])),
  method: z.optional(z.string()),
  params: z.optional(z.unknown()),
  result: z.optional(z.unknown()),
  error: z.optional(z.object({ message: z.string() })),
});

/** With a method and an id it is a request of the daemon's, and with a method alone a notification. */
export type Message = z.infer<typeof messageSchema>;

/** JSON-RPC with Codex's daemon: WebSocket over a Unix socket, one message to a frame. */
export class Link {
  readonly closed: Promise<void>;
  onMessage: (message: Message) => void = () => {};
  readonly #socket: WebSocket;
  readonly #calls = new Map<Message["id"], (reply: Message) => void>();
  #lastId = 0;

  static async open(path: string, log: Log): Promise<Link> {
    const socket = new WebSocket("ws://localhost", {
      createConnection: () => createConnection(path).unref(),
      handshakeTimeout: HANDSHAKE_MS,
      perMessageDeflate: false,
      // Whoever awaits a reply must run before the next message: a replayed request follows its thread's description.
      allowSynchronousEvents: false,
    });
    const link = new Link(socket, log);
    await once(socket, "open");
    return link;
  }

  private constructor(socket: WebSocket, log: Log) {
    this.#socket = socket;
    // "close" follows every error.
    socket.on("error", () => {});
    this.closed = new Promise((resolve) => socket.on("close", () => resolve()));
    void this.closed.then(() => {
      for (const settle of this.#calls.values()) settle({ error: { message: "its daemon has gone" } });
    });
    socket.on("message", (data) => {
      try {
        const message = messageSchema.parse(checkNesting(parsePayload(data.toString())));
        if (message.method) this.onMessage(message);
        else this.#calls.get(message.id)?.(message);
      } catch (error) {
        log.error("Could not read a message of Codex's daemon", error);
      }
    });
  }

  async call(method: string, params: object, timeoutMs = CALL_MS): Promise<unknown> {
    if (this.#socket.readyState !== WebSocket.OPEN) throw new Error("its daemon has gone");
    const id = ++this.#lastId;
    const late = setTimeout(() => this.#calls.get(id)?.({ error: { message: "no answer came" } }), timeoutMs).unref();
    const { result, error } = await new Promise<Message>((settle) => {
      this.#calls.set(id, settle);
      this.send({ id, method, params });
    });
    clearTimeout(late);
    this.#calls.delete(id);
    if (error) throw new Error(error.message);
    return result;
  }

  send(message: Message): void {
    this.#socket.send(JSON.stringify(message));
  }

  close(): void {
    this.onMessage = () => {};
    this.#socket.terminate();
  }
}
