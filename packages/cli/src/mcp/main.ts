// `compa mcp`. This is a bundle of its own, so that no other command reads the SDK.
import { randomUUID } from "node:crypto";
import type { Home } from "@compa/local/home";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as z from "zod";
import { BridgeLink } from "./bridge-link.ts";
import { outputSchema, resultOf } from "./result.ts";
import { Tickets } from "./tickets.ts";

const INSTRUCTIONS =
  "These tools reach the person you work for, on their phone. Use them when you need a decision and they may be away from the computer.";
const IF_PENDING = 'If the status is "pending", or the call times out, the request stays open: call wait_for_answer.';
const MAX_TEXT = 100_000;
const MAX_OPTIONS = 50;
/** The tools change nothing on the computer, so a client that goes by hints need not ask before each call. */
const annotations = { readOnlyHint: true, openWorldHint: false };

const words = (description: string, most = MAX_TEXT): z.ZodString =>
  z.string().trim().min(1).max(most).describe(description);

function addTools(server: McpServer, link: BridgeLink, tickets: Tickets): void {
  server.registerTool(
    "ask_human",
    {
      description: `Ask the person a question and wait for the answer. They can always reply in their own words. ${IF_PENDING}`,
      inputSchema: {
        question: words("The question, with enough context to answer it on a phone."),
        options: z.array(words("A choice.", 500)).max(MAX_OPTIONS).optional(),
        multiple: z.boolean().optional().describe("Whether several options may be chosen."),
      },
      outputSchema,
      annotations,
    },
    async (input, { signal }) => resultOf(await tickets.ask({ event: "question", ...input }, signal)),
  );
  server.registerTool(
    "request_approval",
    {
      description: `Ask the person to allow an action before you take it. Go ahead only if "approved" is true. ${IF_PENDING}`,
      inputSchema: {
        action: words("What you want to do and why, in a sentence."),
        command: z.string().max(MAX_TEXT).optional().describe("The exact shell command, if it is one. It is not run."),
        details: z.string().max(MAX_TEXT).optional().describe("Anything else that they need in order to decide."),
      },
      outputSchema,
      annotations,
    },
    async (input, { signal }) => resultOf(await tickets.ask({ event: "approval", ...input }, signal)),
  );
  server.registerTool(
    "notify",
    {
      description: "Tell the person something, such as that a long task has finished. It does not wait for them.",
      inputSchema: { message: words("A sentence or two.") },
      annotations,
    },
    async ({ message }) => {
      await link.tell({ event: "notify", id: randomUUID(), message });
      return { content: [{ type: "text", text: "Sent. The person may not have seen it yet." }] };
    },
  );
  server.registerTool(
    "wait_for_answer",
    {
      description: 'Go on waiting for ask_human or request_approval. Call it again while the status is "pending".',
      inputSchema: { ticket: z.string().optional().describe("May be left out if only one request is open.") },
      outputSchema,
      annotations,
    },
    async ({ ticket }, { signal }) => resultOf(await tickets.waitFor(ticket, signal)),
  );
}

/** Serves one client on stdio. Ending the process ends its calls to the bridge, which withdraws their requests. */
export async function serveMcp(home: Home, version: string, waitSeconds: number): Promise<void> {
  const server = new McpServer({ name: "compa", title: "Code Compa", version }, { instructions: INSTRUCTIONS });
  const link = new BridgeLink(home, () => {
    const client = server.server.getClientVersion();
    return client?.title || client?.name || undefined;
  });
  addTools(server, link, new Tickets(link, waitSeconds * 1000));
  const exit = (): void => void link.close().then(() => process.exit());
  server.server.onclose = exit;
  process.stdin.on("end", exit);
  process.once("SIGINT", exit).once("SIGTERM", exit);
  await server.connect(new StdioServerTransport());
}
