import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { serveCall } from "@compa/serve/connect-http";
import { serveWebApp } from "@compa/serve/web-app";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Caller } from "./access.ts";
import type { Api } from "./api.ts";
import type { Credentials } from "./credentials.ts";

const HOST = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d{1,5})?$/;
const LOOPBACK = /^(?:localhost|::1|127(?:\.\d+){3})$/;

interface Parts {
  api: Api;
  credentials: Credentials;
  webRoot: string;
  /** A name that the owner gave with `compa pair --host`. */
  knowsHost(name: string): boolean;
  /** Another machine got through to us. */
  onVisit(): void;
}

/** A web page can point a name of its own at this computer, so only addresses and our own names are served. */
function isOurs(name: string, parts: Parts): boolean {
  if (isIP(name) || name === "localhost") return true;
  const own = hostname().toLowerCase();
  return name === own || name === `${own}.local` || parts.knowsHost(name);
}

function identify(request: IncomingMessage, hostName: string, credentials: Credentials): Caller {
  const { remoteAddress = "", localAddress = "" } = request.socket;
  if (request.headers.authorization === undefined) {
    return { kind: "visitor", remoteAddress, localAddress, origin: request.headers.origin };
  }
  if (!LOOPBACK.test(remoteAddress) || !LOOPBACK.test(hostName)) {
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
  return (request, response) => {
    const host = request.headers.host?.toLowerCase() ?? "";
    const origin = request.headers.origin?.toLowerCase();
    const [, ipv6, name = ipv6] = HOST.exec(host) ?? [];
    if (!LOOPBACK.test(request.socket.remoteAddress ?? "")) parts.onVisit();
    if (!name) return refuse(response, 400, "The Host header is malformed.");
    if (!isOurs(name, parts)) return refuse(response, 403, 'Unknown host name. Allow it with "compa pair --host".');
    if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
      return refuse(response, 403, "Pages from other origins may not call this bridge.");
    }
    if (request.url?.startsWith("/codecompa.")) {
      void serveCall(parts.api, () => identify(request, name, parts.credentials), request, response);
    } else {
      void serveWebApp(parts.webRoot, request, response);
    }
  };
}
