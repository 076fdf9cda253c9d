import { EventEmitter } from "node:events";
import { messageOf } from "@compa/local/errors";
import { connect, type NatsConnection, RequestError } from "@nats-io/transport-node";
import type { Log } from "./log.ts";

const PREFIX = "compa.relay.";

/** Handles a message. `reply` does nothing unless the sender asked. */
type Listener = (bytes: Uint8Array, reply: (text: string) => void) => void;

/** NATS, as far as relays need it. It delivers at most once, so all that was on its way at a `down` may be lost. */
export class Bus extends EventEmitter<{ up: []; down: [] }> {
  readonly #nats: NatsConnection;
  readonly #log: Log;
  #up = true;

  private constructor(nats: NatsConnection, log: Log) {
    super();
    this.#nats = nats;
    this.#log = log;
    void this.#watch();
  }

  /** `urls` is one or more, with commas between. The first may hold a user and password, or a token. */
  static async connect(urls: string, log: Log): Promise<Bus> {
    const texts = urls.split(",").map((text) => (text.includes("://") ? text.trim() : `nats://${text.trim()}`));
    const servers = texts
      .filter((text) => /^(?:nats|tls):/.test(text) && URL.canParse(text))
      .map((url) => new URL(url));
    const [first] = servers;
    if (!first || servers.length < texts.length) throw new Error("Give --nats a URL such as nats://localhost:4222.");
    const [user, pass] = [first.username, first.password].map(decodeURIComponent);
    try {
      const nats = await connect({
        servers: servers.map(({ host }) => host),
        ...(pass ? { user, pass } : user ? { token: user } : {}),
        ...(first.protocol === "tls:" && { tls: {} }),
        name: "compa relay",
        noEcho: true,
        timeout: 2000,
        maxReconnectAttempts: -1,
        ignoreAuthErrorAbort: true,
        reconnectTimeWait: 200,
        reconnectJitterTLS: 100,
        pingInterval: 5000,
        noAsyncTraces: true,
      });
      return new Bus(nats, log);
    } catch (error) {
      throw new Error(
        `Cannot connect to NATS at ${first.host} (${messageOf(error)}). Start nats-server, or correct --nats.`,
      );
    }
  }

  get up(): boolean {
    return this.#up;
  }

  /** Returns the way to stop listening. */
  listen(subject: string, listener: Listener): () => void {
    const subscription = this.#nats.subscribe(PREFIX + subject, {
      callback: (error, message) => {
        try {
          if (error) throw error;
          listener(message.data, (text) => this.#up && message.respond(text));
        } catch (cause) {
          this.#log.warn("Could not take a message from NATS.", cause);
        }
      },
    });
    return () => subscription.unsubscribe();
  }

  /** While NATS is away nothing is kept for it. */
  tell(subject: string, bytes?: Uint8Array): void {
    if (this.#up) this.#nats.publish(PREFIX + subject, bytes);
  }

  /** Undefined if nobody listens. Rejects if there is no reply in time. */
  async ask(subject: string, bytes: Uint8Array | undefined, timeout: number): Promise<string | undefined> {
    if (!this.#up) throw new Error("NATS is away.");
    try {
      return (await this.#nats.request(PREFIX + subject, bytes, { timeout })).string();
    } catch (error) {
      if (error instanceof RequestError && error.isNoResponders()) return undefined;
      throw error;
    }
  }

  close(): Promise<void> {
    this.#up = false;
    return this.#nats.close();
  }

  async #watch(): Promise<void> {
    for await (const { type } of this.#nats.status()) {
      if ((type !== "disconnect" && type !== "reconnect") || this.#up === (type === "reconnect")) continue;
      this.#up = type === "reconnect";
      this.#log.info(this.#up ? "NATS is back." : "Lost NATS. Links through other relays have ended.");
      this.emit(this.#up ? "up" : "down");
    }
  }
}
