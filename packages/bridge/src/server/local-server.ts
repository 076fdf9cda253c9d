import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { Home } from "@compa/local/home";
import { claimSocketAddress } from "@compa/local/socket/address";
import { serveCall } from "@compa/serve/connect-http";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Caller } from "./access.ts";
import type { Api } from "./api.ts";
import type { Credentials } from "./credentials.ts";

/** Listens on the local socket, where hooks and the CLI call. */
export async function listenLocally(home: Home, api: Api, credentials: Credentials): Promise<Server> {
  const identify = (request: IncomingMessage): Caller => {
    const kind = credentials.holder(request);
    if (kind) return { kind };
    throw new ConnectError('The token is not this bridge\'s. Run "compa restart".', Code.Unauthenticated);
  };
  const server = createServer((request, response) => serveCall(api, () => identify(request), request, response));
  // To close an idle connection would race with its client's next call, which cannot tell whether it arrived.
  server.keepAliveTimeout = 0;
  server.listen(claimSocketAddress(home, randomBytes(16).toString("hex")));
  await once(server, "listening");
  return server;
}
