// Chrome's only way beyond localhost: a SOCKS5 proxy (RFC 1928) that connects to allowed hosts. It stops what CDP cannot
// intercept, such as WebSockets, early connections and Chrome's own calls. It never asks, and looks up no other name.
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { hostOf, isLocal } from "./address.ts";
import type { Hosts } from "./hosts.ts";

/** A WebSocket's connection may come before CDP's word of it, which is what raises the question. */
const GRACE_MS = 3000;
const NO_AUTHENTICATION = Buffer.from([5, 0]);
const CONNECT_BY_NAME = Buffer.from([5, 1, 0, 3]);
const reply = (code: number) => Buffer.from([5, code, 0, 1, 0, 0, 0, 0, 0, 0]);
const [CONNECTED, NOT_ALLOWED, UNREACHABLE] = [reply(0), reply(2), reply(4)];

export interface SocksProxy {
  port: number;
  close(): void;
}

/** Chrome writes each message whole, and gives even an IP address as a name. */
function targetIn(request: Buffer): { name: string; port: number } | undefined {
  const end = 5 + (request[4] ?? 0);
  if (!request.subarray(0, 4).equals(CONNECT_BY_NAME) || request.length !== end + 2) return undefined;
  return { name: request.toString("latin1", 5, end), port: request.readUInt16BE(end) };
}

function dial(client: Socket, name: string, port: number): void {
  const server = connect({ host: name, port, autoSelectFamily: true });
  const refuse = () => client.end(UNREACHABLE);
  client.once("close", () => server.destroy());
  server.once("error", refuse).once("connect", () => {
    server.off("error", refuse).on("error", () => client.destroy());
    client.write(CONNECTED);
    client.pipe(server).pipe(client);
  });
}

export async function startProxy(hosts: Hosts): Promise<SocksProxy> {
  const clients = new Set<Socket>();
  const held = new Map<Socket, (host: string, allowed: boolean) => void>();
  const onVerdict = (host: string, allowed: boolean) => {
    for (const hear of held.values()) hear(host, allowed);
  };

  function serve(client: Socket, request: Buffer): void {
    const target = targetIn(request);
    if (!target) return void client.destroy();
    const host = hostOf({ hostname: target.name.includes(":") ? `[${target.name}]` : target.name, port: target.port });
    const finish = (allowed: boolean) => {
      held.delete(client);
      if (allowed) dial(client, target.name, target.port);
      else client.end(NOT_ALLOWED);
    };
    // Chrome reaches localhost directly, so such a request is another program's.
    const verdict = !isLocal(host) && hosts.verdictOn(host);
    if (verdict === undefined) {
      held.set(client, (decided, allowed) => decided === host && finish(allowed));
      setTimeout(() => held.has(client) && !hosts.isInQuestion(host) && finish(false), GRACE_MS).unref();
    } else finish(verdict);
  }

  const server = createServer((client) => {
    clients.add(client);
    client.on("error", () => {}).once("close", () => clients.delete(client) && held.delete(client));
    client.once("data", () => client.once("data", (request) => serve(client, request)).write(NO_AUTHENTICATION));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.on("error", () => {}).address();
  if (!address || typeof address === "string") throw new Error("The browser's proxy has no port.");
  hosts.on("verdict", onVerdict);
  return {
    port: address.port,
    close() {
      hosts.off("verdict", onVerdict);
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}
