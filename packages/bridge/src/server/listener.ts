import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { portOf } from "@compa/serve/port";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Settings } from "../journal/settings.ts";
import type { Log } from "../log.ts";

const FIRST_PORT = 8765;
const PORTS_TRIED = 1000;
const LOOPBACK = "127.0.0.1";
export const EVERYWHERE = "0.0.0.0";
/** Strangers on the network must not be able to use up the descriptors that hooks need. */
export const MAX_CONNECTIONS = 512;
/** Longer than the pause between two heartbeats, so that a phone's next call finds its connection open. */
export const KEEP_ALIVE_MS = 65_000;

/** The TCP port: on loopback alone at first, and on every interface once a phone is expected. */
export class Listener {
  readonly #settings: Settings;
  readonly #log: Log;
  /** The last one listens. One that was replaced still serves the connections that it has. */
  readonly #servers: Server[] = [];
  #handler: RequestListener | undefined;
  #opening: Promise<void> | undefined;
  #port = 0;
  #onNetwork = false;

  constructor(settings: Settings, log: Log) {
    this.#settings = settings;
    this.#log = log;
  }

  get port(): number {
    return this.#port;
  }

  get onNetwork(): boolean {
    return this.#onNetwork;
  }

  async start(handler: RequestListener, wanted: number | undefined, onNetwork: boolean): Promise<void> {
    this.#handler = handler;
    const last = Number(this.#settings.get("port") ?? FIRST_PORT);
    const scan = Array.from({ length: PORTS_TRIED }, (_, index) => FIRST_PORT + index);
    if (!(await this.#listen(onNetwork ? EVERYWHERE : LOOPBACK, wanted === undefined ? [last, ...scan] : [wanted]))) {
      throw new Error(`Port ${wanted ?? FIRST_PORT} is taken or not allowed. Choose another with --port.`);
    }
    // Paired phones know the last port, so it stays the first choice of the next start.
    if (wanted === undefined && onNetwork && this.#port !== last) {
      this.#log.warn(`Another program holds port ${last}, where paired phones look. End it, then run "compa restart".`);
    } else this.#remember();
  }

  openToNetwork(): Promise<void> {
    this.#remember();
    if (this.#onNetwork) return Promise.resolve();
    this.#opening ??= this.#widen().finally(() => {
      this.#opening = undefined;
    });
    return this.#opening;
  }

  close(): void {
    for (const server of this.#servers) server.close().closeAllConnections();
  }

  #remember(): void {
    if (this.#settings.get("port") !== String(this.#port)) this.#settings.set("port", String(this.#port));
  }

  async #widen(): Promise<void> {
    this.#servers.at(-1)?.close();
    if (await this.#listen(EVERYWHERE, [this.#port])) return;
    await this.#listen(LOOPBACK, [this.#port]);
    const next = 'Run "compa stop", then "compa bridge --port" with another.';
    throw new ConnectError(`Another program holds port ${this.#port} on the network. ${next}`, Code.FailedPrecondition);
  }

  async #listen(host: string, ports: number[]): Promise<boolean> {
    const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, this.#handler);
    server.maxConnections = MAX_CONNECTIONS;
    for (const port of ports) {
      try {
        await once(server.listen(port, host), "listening");
      } catch {
        continue;
      }
      server.on("error", (error) => this.#log.error("Could not accept a connection", error));
      this.#servers.push(server);
      this.#port = portOf(server);
      this.#onNetwork = host === EVERYWHERE;
      return true;
    }
    return false;
  }
}
