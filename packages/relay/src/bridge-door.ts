import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import type { RelayFrame } from "@compa/proto/relay";
import { RateLimit } from "@compa/serve/rate-limit";
import { TOKEN_SHAPE } from "@compa/serve/relay-proof";
import { BRIDGE_PATH, CLOSE, SOCKET_OPTIONS } from "@compa/serve/relay-socket";
import { WebSocketServer } from "ws";
import { BridgeConnection, type Host } from "./bridge-connection.ts";
import type { Limits } from "./limits.ts";
import type { Log } from "./log.ts";
import type { Metrics } from "./metrics.ts";
import { Passes } from "./passes.ts";
import type { Switchboard } from "./switchboard.ts";
import type { Grant, Verifier } from "./verifier.ts";

const TICK_MS = 1000;
const PULSE_EVERY_MS = 5000;
/** So that the relays that remain are not met by all of these bridges at once. */
const DRAINED_PER_STEP = 400;
const DRAIN_STEP_MS = 100;
const DIALS_PER_BRIDGE_MINUTE = 60;

interface Parts {
  switchboard: Switchboard;
  verifier: Verifier;
  limits: Limits;
  metrics: Metrics;
  log: Log;
  /** The request's socket is a bridge's, with a good token. */
  entered(request: IncomingMessage): void;
}

function refuse(socket: Duplex, status: number): void {
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`;
  socket.end(head, () => socket.destroy());
}

function ignore(): void {}

/** Lets bridges in: by their token, the proof of their key and the quotas. */
export class BridgeDoor implements Host {
  readonly #parts: Parts;
  readonly #passes: Passes;
  readonly #upgrader = new WebSocketServer({ ...SOCKET_OPTIONS, noServer: true, clientTracking: false });
  readonly #connections = new Map<BridgeConnection, { token: string; grant: Grant }>();
  readonly #countByAccount = new Map<string, number>();
  /** By client address. */
  readonly #badTokens = new RateLimit(30, 2000);
  /** By account. */
  readonly #dials: RateLimit;
  readonly #timers: NodeJS.Timeout[];
  #draining = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#passes = new Passes(parts.verifier, parts.log);
    const dialsPerMinute = DIALS_PER_BRIDGE_MINUTE * parts.limits.bridgesPerToken;
    this.#dials = new RateLimit(dialsPerMinute, 60_000 / dialsPerMinute);
    this.#timers = [
      setInterval(() => this.#passes.recheck(), TICK_MS),
      setInterval(() => {
        for (const connection of this.#connections.keys()) connection.checkPulse();
      }, PULSE_EVERY_MS),
    ];
  }

  async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer, client: string): Promise<void> {
    socket.on("error", ignore);
    if (request.url !== BRIDGE_PATH) return refuse(socket, 404);
    const token = /^bearer (.*)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "";
    const grant = await this.#judge(token, client);
    if (typeof grant === "number") return refuse(socket, grant);
    if (this.#draining) return refuse(socket, 503);
    const { limits, entered } = this.#parts;
    this.#upgrader.handleUpgrade(request, socket, head, (webSocket) => {
      entered(request);
      const connection = new BridgeConnection(webSocket, limits.kilobytesPerSecond * 1000, this, token);
      this.#connections.set(connection, { token, grant });
      this.#passes.add(token, grant, connection);
    });
  }

  admit(connection: BridgeConnection, address: string | undefined): number | undefined {
    const { switchboard, limits, metrics } = this.#parts;
    const grant = this.#connections.get(connection)?.grant;
    if (!address || !grant) {
      metrics.refusals.proof++;
      return CLOSE.proofRefused;
    }
    // First, since the older connection is most likely a dead one of this same bridge, and must not use up its quota.
    switchboard.bridgeAt(address)?.close(CLOSE.replaced);
    const held = this.#countByAccount.get(grant.account) ?? 0;
    if (held >= (grant.maxBridges ?? limits.bridgesPerToken) || switchboard.counts.bridges >= limits.maxBridges) {
      metrics.refusals.quota++;
      return CLOSE.overQuota;
    }
    this.#countByAccount.set(grant.account, held + 1);
    connection.address = address;
    switchboard.addBridge(connection);
    metrics.admissions++;
    return undefined;
  }

  left(connection: BridgeConnection): void {
    const entry = this.#connections.get(connection);
    if (!entry) return;
    this.#connections.delete(connection);
    this.#passes.remove(entry.token, connection);
    if (!connection.address) return;
    this.#parts.switchboard.removeBridge(connection);
    const held = this.#countByAccount.get(entry.grant.account) ?? 0;
    if (held > 1) this.#countByAccount.set(entry.grant.account, held - 1);
    else this.#countByAccount.delete(entry.grant.account);
  }

  toDevice(frame: RelayFrame): void {
    this.#parts.switchboard.toDevice(frame);
  }

  /** Tells each bridge to dial again, which takes it to another relay or to this one's successor. */
  async drain(): Promise<void> {
    this.#draining = true;
    for (const timer of this.#timers) clearInterval(timer);
    let count = 0;
    for (const connection of this.#connections.keys()) {
      connection.close(CLOSE.leaving);
      if (++count % DRAINED_PER_STEP === 0) await delay(DRAIN_STEP_MS);
    }
  }

  /** A number is the HTTP status of a refusal. */
  async #judge(token: string, client: string): Promise<Grant | number> {
    const { refusals } = this.#parts.metrics;
    const refusal = (reason: keyof typeof refusals, status: number): number => {
      refusals[reason]++;
      return status;
    };
    if (!this.#badTokens.allows(client)) return refusal("rate", 429);
    const verdict = TOKEN_SHAPE.test(token) ? await this.#passes.verify(token) : "refused";
    if (verdict === "unknown") return refusal("verifier", 503);
    if (verdict !== "refused") return this.#dials.charge(verdict.account) ? verdict : refusal("rate", 429);
    this.#badTokens.charge(client);
    return refusal("token", 401);
  }
}
