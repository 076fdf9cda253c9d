// An MCP server on stdio with one tool, standing for an outside service.
import { createInterface } from "node:readline";

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "tracker", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "create_issue", inputSchema: { type: "object" } }] }),
  "tools/call": (call) => ({ content: [{ type: "text", text: `Created: ${call.arguments.title}` }] }),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = RESULTS[method]?.(params);
  const outcome = result ? { result } : { error: { code: -32601, message: "Unknown method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
