// An MCP server on the official SDK whose tools behave well and badly. Run by itself, it serves on stdio.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const say = (text) => ({ content: [{ type: "text", text }] });

export function newServer(die) {
  let cancelled = 0;
  const tools = {
    "notes.delete all": (input) => say(JSON.stringify(input)),
    facts: () => say(JSON.stringify({ pid: process.pid, cwd: process.cwd(), env: process.env, cancelled })),
    fail: () => ({ ...say("No such note"), isError: true }),
    refuse: () => Promise.reject(new Error("Bad input")),
    big: ({ length }) => say("x".repeat(length)),
    draw: () => ({
      content: [btoa("<svg/>"), PNG, PNG].map((data) => ({ type: "image", mimeType: "image/jpeg", data })),
      structuredContent: { width: 1 },
    }),
    async wait(_, { signal, sendNotification, _meta: { progressToken } }) {
      await sendNotification({
        method: "notifications/progress",
        params: { progressToken, progress: 1, message: "Working" },
      });
      if (!signal.aborted) await once(signal, "abort");
      return say(String(++cancelled));
    },
    fork: () => say(String(spawn("sleep", ["600"], { detached: true, stdio: "ignore" }).pid)),
    die: () => new Promise(die),
  };
  const listed = Object.keys(tools).map((name) => ({
    name,
    inputSchema: { type: "object", anyOf: [{ properties: { length: { type: "number" } } }] },
    annotations: { readOnlyHint: true },
  }));
  const server = new Server({ name: "notes", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) =>
    params?.cursor ? { tools: listed.slice(2) } : { tools: listed.slice(0, 2), nextCursor: "2" },
  );
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => tools[params.name](params.arguments, extra));
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log("A line that is not JSON");
  const die = () => process.stderr.write(`Out of ink, ${process.env.NOTES_PASS}\n`, () => process.exit(1));
  await newServer(die).connect(new StdioServerTransport());
}
