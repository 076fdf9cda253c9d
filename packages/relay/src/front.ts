import type { IncomingMessage, ServerResponse } from "node:http";
import { serveCall } from "@compa/serve/connect-http";
import { serveWebApp } from "@compa/serve/web-app";
import type { DeviceCalls } from "./device-calls.ts";
import { Tally } from "./shares.ts";

const BRIDGE_CALL = /^\/b\/([\w-]{24})(\/codecompa\.[\w./]+)$/;

const PREFLIGHT = {
  "access-control-allow-methods": "POST",
  "access-control-allow-headers": "content-type, connect-protocol-version, connect-timeout-ms",
  "access-control-max-age": "86400",
};

interface Parts {
  calls: DeviceCalls;
  /** How many calls one client may have under way. Each can hold a message in memory. */
  callsPerClient: number;
  webRoot: string;
  clientOf(request: IncomingMessage): string;
  /** Why this relay should be sent no clients, if so. */
  trouble(): string | undefined;
  metricsText(): string;
}

function sendText(response: ServerResponse, status: number, text: string, type = "text/plain"): void {
  response.writeHead(status, { "content-type": `${type}; charset=utf-8`, "cache-control": "no-store" }).end(text);
}

/** Sends each HTTP request to its part: a bridge's tunnel, the operator's endpoints or the web app. */
export function front(parts: Parts): (request: IncomingMessage, response: ServerResponse) => void {
  const underWay = new Tally();
  return (request, response) => {
    const [path = ""] = (request.url ?? "").split("?");
    const [, address, call] = BRIDGE_CALL.exec(path) ?? [];
    if (address) {
      // Any page may call: no cookie or address counts for anything here, and only the bridge lets a device in.
      response.setHeader("access-control-allow-origin", "*");
      // Lets a page on another origin see whether it has HTTP/2, and so how many links it can hold.
      response.setHeader("timing-allow-origin", "*");
      if (request.method === "OPTIONS") return void response.writeHead(204, PREFLIGHT).end();
      // Or nginx would hold the stream back until its buffer was full.
      response.setHeader("x-accel-buffering", "no");
      request.url = call;
      const origin = request.headers.origin ?? "";
      const client = parts.clientOf(request);
      response.once("close", () => underWay.add(client, -1));
      if (underWay.add(client, 1) > parts.callsPerClient) return sendText(response, 429, "Too many calls at once.\n");
      const visitor = { address, origin, client, hangUp: () => response.destroy() };
      void serveCall(parts.calls, () => visitor, request, response);
    } else if (path === "/healthz") {
      const trouble = parts.trouble();
      sendText(response, trouble ? 503 : 200, `${trouble ?? "ok"}\n`);
    } else if (path === "/metrics") sendText(response, 200, parts.metricsText(), "text/plain; version=0.0.4");
    else void serveWebApp(parts.webRoot, request, response);
  };
}
