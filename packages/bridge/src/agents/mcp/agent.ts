import type { Agent } from "../agent.ts";

const IF_ASKED = "when the model asks";

export const mcp: Agent = {
  name: "mcp",
  label: "MCP client",
  route: "an MCP server",
  capabilities: {
    approve: IF_ASKED,
    deny: IF_ASKED,
    guard: false,
    question: IF_ASKED,
    plan: false,
    timeline: false,
    followUp: false,
    interrupt: false,
    hardStop: false,
  },
  testedWith: "MCP SDK 1.32.3",
  adapter: async (host) => new (await import("./adapter.ts")).McpAdapter(host),
};
