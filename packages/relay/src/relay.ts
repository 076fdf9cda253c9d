import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { createSecureServer } from "node:http2";
import type { Server, Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "@compa/local/errors";
import { inTurn } from "@compa/serve/in-turn";
import { portOf } from "@compa/serve/port";
import { BridgeDoor } from "./bridge-door.ts";
import { Certificate, type CertificateFiles } from "./certificate.ts";
import { clientAddress } from "./client-address.ts";
import { DeviceCalls } from "./device-calls.ts";
import { front } from "./front.ts";
import { DEFAULT_LIMITS, type Limits } from "./limits.ts";
import { Log } from "./log.ts";
import { Metrics } from "./metrics.ts";
import { SharedTokens } from "./shared-tokens.ts";
import { ConnectionShares } from "./shares.ts";
import { Switchboard } from "./switchboard.ts";
import { Tokens } from "./tokens.ts";
import type { Verifier } from "./verifier.ts";

/** Longer than a link's heartbeat, and than the minute for which load balancers keep an idle connection. */
const IDLE_MS = 65_000;
const REQUEST_WITHIN_MS = 30_000;
/** For what was last written to leave. */
const LAST_WORDS_MS = 250;
const BACKLOG = 4096;
/** For each client, beside its calls: pages being loaded, and bridges that have yet to show a token. */
const SPARE_CONNECTIONS = 100;

export interface RelayOptions {
  /** Zero takes any free port. */
  port: number;
  /** The address to listen on, if not all. */
  listen?: string;
  /** The folder of the built web app. */
  webRoot: string;
  /** The folder of the relay's own tokens. */
  tokens: string;
  /** In place of those tokens. */
  verifier?: Verifier;
  nats?: string;
  tls?: CertificateFiles;
  /** How many proxies of the operator's stand in front. */
  proxies?: number;
  limits?: Partial<Limits>;
  log?: (line: string) => void;
}

export interface Relay {
  port: number;
  /** Takes no more connections, sends bridges and devices elsewhere, and resolves when all have gone. */
  drain(): Promise<void>;
}

function makeServer(certificate: Certificate | undefined, log: Log, stopped: AbortSignal): Server {
  if (!certificate) {
    return createServer({ keepAliveTimeout: IDLE_MS, requestTimeout: REQUEST_WITHIN_MS }).setTimeout(IDLE_MS);
  }
  // A browser allows six HTTP/1.1 connections to a host, and each computer's link would hold one.
  const server = createSecureServer({
    ...certificate.pem,
    allowHTTP1: true,
    noDelay: true,
    settings: { maxConcurrentStreams: 100 },
  });
  server.setTimeout(IDLE_MS);
  certificate.follow((pem) => server.setSecureContext(pem), log, stopped);
  return server;
}

async function listen(server: Server, { port, listen: host }: RelayOptions): Promise<number> {
  try {
    await once(server.listen({ port, host, backlog: BACKLOG }), "listening");
  } catch (error) {
    throw new Error(
      `Cannot listen on port ${port} (${messageOf(error)}). Choose another with --port, or check --listen.`,
    );
  }
  return portOf(server);
}

export async function startRelay(options: RelayOptions): Promise<Relay> {
  const { webRoot, proxies = 0 } = options;
  const log = new Log(options.log ?? (() => {}));
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const certificate = options.tls && new Certificate(options.tls);
  const bus = options.nats ? await (await import("./bus.ts")).Bus.connect(options.nats, log) : undefined;
  const stopping = new AbortController();
  const tokens = new Tokens(options.tokens);
  const verifier = options.verifier ?? (bus ? new SharedTokens(tokens, bus, log, stopping.signal) : tokens);
  const metrics = new Metrics();
  const switchboard = new Switchboard(bus);
  const callsPerClient = 2 * limits.opensPerMinute;
  const shares = new ConnectionShares(callsPerClient + SPARE_CONNECTIONS);
  const entered = ({ socket }: IncomingMessage): void => shares.exempt(socket);
  const door = new BridgeDoor({ switchboard, verifier, limits, metrics, log, entered });
  const calls = new DeviceCalls({ switchboard, limits, metrics, log });

  const clientOf = (request: IncomingMessage): string => {
    if (proxies === 0 && request.headers["x-forwarded-for"]) {
      log.warn("A request came by way of a proxy. If it is yours, give --proxies 1, or all clients share one limit.");
    }
    return clientAddress(request, proxies);
  };
  const trouble = (): string | undefined => {
    if (stopping.signal.aborted) return "draining";
    return bus && !bus.up ? "cut off from NATS" : undefined;
  };
  const metricsText = (): string => metrics.text({ ...switchboard.counts, healthy: !trouble() });

  const server = makeServer(certificate, log, stopping.signal);
  const sockets = new Set<Socket>();
  function forget(this: Socket): void {
    sockets.delete(this);
  }
  // A link takes two connections, and the rest is room for pages being loaded.
  server.maxConnections = limits.maxBridges + 4 * limits.maxLinks;
  server.on("connection", (socket) => {
    // Behind a proxy every connection is the proxy's.
    if (proxies > 0 || shares.take(socket)) return void sockets.add(socket.on("close", forget));
    metrics.refusals.rate++;
    socket.destroy();
  });
  server.on("request", inTurn(front({ calls, callsPerClient, webRoot, clientOf, trouble, metricsText })));
  server.on("upgrade", (request, socket, head) => door.upgrade(request, socket, head, clientOf(request)));

  let draining: Promise<void> | undefined;
  const leave = async (): Promise<void> => {
    stopping.abort();
    server.close();
    await door.drain();
    switchboard.close();
    if (sockets.size > 0) await delay(LAST_WORDS_MS);
    for (const socket of sockets) socket.destroy();
    await bus?.close();
  };
  const drain = (): Promise<void> => (draining ??= leave());
  const port = await listen(server, options).catch((error: unknown) => drain().then(() => Promise.reject(error)));
  server.on("error", (error) => log.warn("Could not accept a connection. Raise the limit on open files.", error));
  return { port, drain };
}
