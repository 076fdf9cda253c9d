// The one way out of a sandbox: an HTTP proxy that knows each command by a password. The library's own is one for the
// whole process, and brings 300 kB of TLS interception with it.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { ListenOptions, Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { matchesDomainPatternWithPort } from "@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js";
import {
  canonicalizeHost,
  connectViaParentProxy,
  dialDirect,
  isValidHost,
  stripHopByHop,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { createResolvedAddressGuard } from "@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js";
import { proxyFor } from "@compa/local/outbound";

/** Whether a command may reach an origin that the settings do not list. */
export type Admit = (origin: string) => Promise<boolean>;

class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const CHALLENGE = 'Basic realm="codra"';
const statusOf = (error: Error): number => (error instanceof Refusal ? error.status : 502);
const ignore = (): void => {};

export class HostProxy {
  readonly #allowedHosts: string[];
  readonly #commands = new Map<string, Admit>();
  readonly #clients = new Set<Socket>();
  // A request may wait for a person, or be a long upload.
  readonly #server = createServer({ requestTimeout: 0 });

  constructor(allowedHosts: string[]) {
    this.#allowedHosts = allowedHosts;
    this.#server.on("connection", (client) => {
      this.#clients.add(client.on("error", ignore).on("close", () => this.#clients.delete(client)));
    });
    this.#server.on("connect", (asked, client, head) => {
      this.#tunnel(asked, client, head).catch((error: Error) => {
        client.end(
          `HTTP/1.1 ${statusOf(error)} Refused\r\nProxy-Authenticate: ${CHALLENGE}\r\nConnection: close\r\n\r\n`,
        );
      });
    });
    this.#server.on("request", (asked, reply) => {
      this.#relay(asked, reply).catch((error: Error) => {
        if (reply.headersSent) reply.destroy();
        else reply.writeHead(statusOf(error), { "Proxy-Authenticate": CHALLENGE }).end(`${error.message}\n`);
      });
    });
  }

  /** Returns the port, if it has one. */
  async listen(where: ListenOptions): Promise<number> {
    await once(this.#server.listen(where).unref(), "listening");
    const address = this.#server.address();
    return typeof address === "string" ? 0 : (address?.port ?? 0);
  }

  enrol(admit: Admit): { password: string; revoke(): void } {
    const password = randomUUID();
    this.#commands.set(password, admit);
    return { password, revoke: () => void this.#commands.delete(password) };
  }

  close(): void {
    this.#server.close();
    for (const client of this.#clients) client.destroy();
  }

  async #dial({ headers }: IncomingMessage, url: URL): Promise<Socket> {
    const credentials = Buffer.from(headers["proxy-authorization"]?.split(" ")[1] ?? "", "base64").toString();
    const admit = this.#commands.get(credentials.slice(credentials.indexOf(":") + 1));
    if (!admit) throw new Refusal(407, "Use the whole address in $HTTP_PROXY, with its password.");
    const host = canonicalizeHost(url.hostname);
    const port = Number(url.port) || (url.protocol === "https:" ? 443 : 80);
    if (!host || !isValidHost(host)) throw new Refusal(400, "That is not a host's name.");
    const isListed = this.#allowedHosts.some((pattern) => matchesDomainPatternWithPort(host, port, pattern));
    if (!isListed && !(await admit(url.origin))) throw new Refusal(403, `The sandbox does not allow ${url.origin}.`);
    const parent = proxyFor(url);
    if (parent) return connectViaParentProxy(parent, host, port);
    // An allowed name must not lead to this computer, or to a cloud's metadata service.
    return dialDirect(host, port, createResolvedAddressGuard({ allowedDomains: this.#allowedHosts }).lookupFor(port));
  }

  async #tunnel(asked: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const server = await this.#dial(asked, new URL(`https://${asked.url}`));
    client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    server.write(head);
    pipeline(client, server, ignore);
    pipeline(server, client, ignore);
  }

  async #relay(asked: IncomingMessage, reply: ServerResponse): Promise<void> {
    const url = URL.canParse(asked.url ?? "") ? new URL(asked.url ?? "") : undefined;
    if (url?.protocol !== "http:") throw new Refusal(400, "Ask for an http:// address, or use CONNECT.");
    const server = await this.#dial(asked, url);
    const framing = asked.headers["transfer-encoding"] ? { "transfer-encoding": "chunked" } : {};
    const headers = { ...stripHopByHop(asked.headers), ...framing, host: url.host };
    const sent = request(url, { method: asked.method, headers, createConnection: () => server });
    reply.on("close", () => server.destroy());
    pipeline(asked, sent, ignore);
    const answer = await new Promise<IncomingMessage>((resolve, reject) =>
      sent.on("response", resolve).on("error", reject),
    );
    pipeline(answer, reply.writeHead(answer.statusCode ?? 502, stripHopByHop(answer.headers)), ignore);
  }
}
