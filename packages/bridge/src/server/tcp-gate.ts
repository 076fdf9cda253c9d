import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { isLoopback } from "@compa/local/loopback";
import { serveCall } from "@compa/serve/connect-http";
import { inTurn } from "@compa/serve/in-turn";
import { serveWebApp } from "@compa/serve/web-app";
import { Code, ConnectError } from "@connectrpc/connect";
import { localName } from "../devices/routes.ts";
import type { Caller } from "./access.ts";
import type { Api } from "./api.ts";
import type { Credentials } from "./credentials.ts";

const HOST = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d{1,5})?$/;
const TUNNEL_CALL = /^\/codecompa\.v1\.TunnelService\/(?:Open|Send)$/;

const PREFLIGHT = {
  "access-control-allow-methods": "POST",
  "access-control-allow-headers": "content-type, connect-protocol-version",
  "access-control-allow-private-network": "true",
  "access-control-max-age": "7200",
};

/** The name under which the bridge is served over HTTPS. */
export interface SecureFront {
  hostname: string;
  /** A proxy on this computer ends TLS, and names its peer in X-Forwarded-For. */
  proxied: boolean;
}

interface Parts {
  api: Api;
  credentials: Credentials;
  webRoot: string;
  /** A name that the owner gave with `compa pair --host`. */
  knowsHost(name: string): boolean;
  front(): SecureFront | undefined;
  /** Another machine got through to us. */
  onVisit(): void;
}

/** A web page can point a name of its own at this computer, so only addresses and our own names are served. */
function isOurs(name: string, parts: Parts): boolean {
  if (isIP(name) || name === "localhost") return true;
  const own = hostname().toLowerCase();
  return [own, `${own}.local`, localName(), parts.front()?.hostname].includes(name) || parts.knowsHost(name);
}

/** Who is calling, and whether over HTTPS. What the proxy forwards comes from loopback, but is not this computer's. */
function peerOf(
  { socket, headers }: IncomingMessage,
  front: SecureFront | undefined,
): { address: string; secure: boolean } {
  const address = socket.remoteAddress ?? "";
  const forwarded = front?.proxied && isLoopback(address) ? headers["x-forwarded-for"] : undefined;
  if (typeof forwarded !== "string") return { address, secure: "encrypted" in socket };
  return { address: isIP(forwarded) && !isLoopback(forwarded) ? forwarded : "0.0.0.0", secure: true };
}

function identify(request: IncomingMessage, remoteAddress: string, hostName: string, credentials: Credentials): Caller {
  const { localAddress = "" } = request.socket;
  if (request.headers.authorization === undefined) {
    return { kind: "visitor", remoteAddress, localAddress, origin: request.headers.origin };
  }
  if (!isLoopback(remoteAddress) || !isLoopback(hostName)) {
    throw new ConnectError("A token works only on this computer. Call 127.0.0.1.", Code.PermissionDenied);
  }
  if (credentials.holder(request) === "owner") return { kind: "script" };
  throw new ConnectError('That is not the owner token. Get it with "compa token".', Code.Unauthenticated);
}

function refuse(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${text}\n`);
}

/** Decides what a request on the TCP port may reach: the web app, a call, or nothing. */
export function tcpGate(parts: Parts): RequestListener {
  return inTurn((request, response) => {
    const host = request.headers.host?.toLowerCase() ?? "";
    const origin = request.headers.origin?.toLowerCase();
    const [, ipv6, name = ipv6] = HOST.exec(host) ?? [];
    const peer = peerOf(request, parts.front());
    if (!isLoopback(peer.address)) parts.onVisit();
    if (!name) return refuse(response, 400, "The Host header is malformed.");
    if (!isOurs(name, parts)) return refuse(response, 403, 'Unknown host name. Allow it with "compa pair --host".');
    if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
      // An HTTPS page of any origin may use the tunnel, where keys decide who gets in, and nothing else.
      const shared = peer.secure && origin.startsWith("https://") && TUNNEL_CALL.test(request.url ?? "");
      if (!shared) return refuse(response, 403, "Pages from other origins may not call this bridge.");
      response.setHeader("access-control-allow-origin", "*");
      if (request.method === "OPTIONS") return void response.writeHead(204, PREFLIGHT).end();
    }
    if (request.url?.startsWith("/codecompa.")) {
      void serveCall(parts.api, () => identify(request, peer.address, name, parts.credentials), request, response);
    } else {
      void serveWebApp(parts.webRoot, request, response);
    }
  });
}
