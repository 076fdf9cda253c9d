import type { McpServer } from "@agentclientprotocol/sdk";
import { MAX_MESSAGE_BYTES } from "@compa/local/limits";
import type { Tool as Listing } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import type { Kit, Site, Told, Tool } from "../tool.ts";
import { serverName, toolName } from "./names.ts";
import { toldOf } from "./result.ts";
import { offeredSchema } from "./schema.ts";
import type { Limits, Server } from "./server.ts";

const LIMITS: Limits = { startMs: 30_000, silenceMs: 120_000, callMs: 1_800_000, messageBytes: MAX_MESSAGE_BYTES };
/** With Codra's own, this stays under the 128 that OpenAI takes. */
const MAX_TOOLS = 100;
const MAX_DESCRIPTION = 2000;
const MAX_SCHEMA = 30_000;
const MAX_NAMED = 5;

const input = z.record(z.string(), z.unknown());

/** Its annotations are only its author's claim, so it is never a read. */
function asTool(name: string, label: string, listing: Listing, server: Server): Tool<z.output<typeof input>, Told> {
  return {
    name,
    description: (listing.description || listing.title || listing.name).slice(0, MAX_DESCRIPTION),
    input,
    jsonSchema: offeredSchema(listing.inputSchema),
    readOnly: false,
    prepare: async (given) => ({
      // The tool's whole name, since its risk is rated by the words in it.
      showing: { title: `mcp__${label}__${listing.name}`, kind: "other", rawInput: given },
      run: async (running) => toldOf(await server.call(listing.name, given, running)),
    }),
    tell: (told) => told,
  };
}

function whyLeftOut(listing: Listing, count: number): string | undefined {
  if (listing.execution?.taskSupport === "required") return "Codra does not run MCP tasks";
  if (JSON.stringify(listing.inputSchema).length > MAX_SCHEMA) return "a schema may have 30,000 characters";
  return count >= MAX_TOOLS ? `a session may have ${MAX_TOOLS} MCP tools` : undefined;
}

/** Starts the servers side by side. One that fails is a problem, and the others still serve. */
export async function mcpKit(site: Site, configs: McpServer[], limits = LIMITS): Promise<Kit & { problems: string[] }> {
  if (configs.length === 0) return { tools: [], problems: [] };
  const { Server } = await import("./server.ts");
  const started = await Promise.all(
    configs.map(async (config) => {
      const server = new Server(config, site, limits);
      const outcome = await server.start().catch((error: Error) => error);
      return { config, server, outcome };
    }),
  );
  const tools: Tool[] = [];
  const problems: string[] = [];
  const [labels, names] = [new Set<string>(), new Set<string>()];
  for (const { config, server, outcome } of started) {
    const label = serverName(config.name, labels);
    if (outcome instanceof Error) problems.push(outcome.message);
    const leftOut = new Map<string, string[]>();
    for (const listing of outcome instanceof Error ? [] : outcome) {
      const why = whyLeftOut(listing, tools.length);
      if (!why) tools.push(asTool(toolName(label, listing.name, names), label, listing, server));
      else if (!leftOut.get(why)?.push(listing.name)) leftOut.set(why, [listing.name]);
    }
    for (const [why, left] of leftOut) {
      const some = left
        .slice(0, MAX_NAMED)
        .map((name) => name.slice(0, 64))
        .join(", ");
      const more = left.length > MAX_NAMED ? ` and ${left.length - MAX_NAMED} more` : "";
      problems.push(`Of the MCP server "${config.name}", Codra leaves out ${some}${more}: ${why}.`);
    }
  }
  return { tools, problems, close: async () => void (await Promise.all(started.map(({ server }) => server.close()))) };
}
