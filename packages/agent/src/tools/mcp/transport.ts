import type { McpServer, McpServerStdio } from "@agentclientprotocol/sdk";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { marked } from "../marked.ts";
import type { Site } from "../tool.ts";

const STDERR_KEPT = 2000;
export const tooLarge = (maxBytes: number): string => `it sent a message of more than ${maxBytes / 2 ** 20} MiB`;

/** One way to a server, for one connection. */
export interface Line {
  transport: Transport;
  /** The end of what its program has written to stderr. */
  said(): string;
  /** The polite end, which may never finish. */
  takeLeave(): Promise<void>;
  /** Ends whatever is left. */
  end(): Promise<void>;
}

const recordOf = (pairs: { name: string; value: string }[]) =>
  Object.fromEntries(pairs.map(({ name, value }) => [name, value]));

function stdioLine({ command, args, env }: McpServerStdio, site: Site, maxBytes: number): Line {
  const family = marked(site);
  const inherited = Object.entries(site.env).flatMap(([name, value]) => (value === undefined ? [] : { name, value }));
  const transport = new StdioClientTransport({
    command,
    args,
    env: { ...recordOf([...inherited, ...env]), ...family.env },
    cwd: site.workspace,
    stderr: "pipe",
    maxBufferSize: maxBytes,
  });
  let said = "";
  let pid: number | undefined;
  transport.stderr?.on("data", (chunk: Buffer) => (said = (said + chunk).slice(-STDERR_KEPT)));
  return {
    transport,
    said: () => said,
    async takeLeave() {
      pid = transport.pid ?? undefined;
      await transport.close();
      pid = undefined;
    },
    end: () => family.end(pid),
  };
}

/** The SDK reads a body of any size. In an event stream, each event counts by itself. */
async function boundedFetch(maxBytes: number, url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (!response.body) return response;
  const isStream = response.headers.get("content-type")?.includes("text/event-stream");
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes = isStream && /\n\r?\n/.test(Buffer.from(chunk).toString("latin1")) ? 0 : bytes + chunk.length;
      if (bytes > maxBytes) controller.error(new Error(tooLarge(maxBytes)));
      else controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter), response);
}

export function lineTo(server: McpServer, site: Site, maxBytes: number): Line {
  if (!("url" in server)) return stdioLine(server, site, maxBytes);
  const url = URL.canParse(server.url) ? new URL(server.url) : undefined;
  if (!url?.protocol.startsWith("http")) throw new Error("its url is not an http or https address");
  const options = { requestInit: { headers: recordOf(server.headers) }, fetch: boundedFetch.bind(undefined, maxBytes) };
  const transport = new (server.type === "sse" ? SSEClientTransport : StreamableHTTPClientTransport)(url, options);
  return {
    transport,
    said: () => "",
    takeLeave: async () => ("terminateSession" in transport ? transport.terminateSession() : undefined),
    end: () => transport.close(),
  };
}
