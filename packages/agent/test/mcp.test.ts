import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isRunning } from "@compa/local/processes/running";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { proposedAction } from "../../bridge/src/acp/tool-call.ts";
import { mcpKit } from "../src/tools/mcp/kit.ts";
import { serverName, toolName } from "../src/tools/mcp/names.ts";
import { newServer, PNG } from "./mcp-server.mjs";

const workspace = realpathSync(tmpdir());
const site = { workspace, store: workspace, compaHome: workspace, env: { PATH: process.env.PATH, FROM_SITE: "1" } };
const shell = (name, script) => ({ name, command: "sh", args: ["-c", script], env: [] });
const NOTES = {
  name: "my  notes__",
  command: process.execPath,
  args: [join(import.meta.dirname, "mcp-server.mjs")],
  env: [{ name: "NOTES_PASS", value: "correct-horse" }],
};

async function start(servers, given = {}) {
  const limits = { startMs: 30_000, silenceMs: 30_000, callMs: 30_000, messageBytes: 2 ** 20, ...given };
  const kit = await mcpKit(site, servers, limits);
  onTestFinished(() => kit.close());
  async function call(name, input = {}, running = {}) {
    const tool = kit.tools.find((each) => each.name.endsWith(name));
    const all = { signal: new AbortController().signal, progress() {}, ...running };
    return tool.tell(await (await tool.prepare(tool.input.parse(input), all.signal)).run(all));
  }
  return { ...kit, limits, call, facts: async () => JSON.parse((await call("facts")).text) };
}

/** Speaks both transports, and wants a token. */
async function httpServer() {
  const sessions = new Map();
  const forget = () => {
    sessions.clear();
    server.closeAllConnections();
  };
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== "Bearer open-sesame") return response.writeHead(401).end();
    const url = new URL(request.url, "http://localhost");
    const id = request.headers["mcp-session-id"] ?? url.searchParams.get("sessionId");
    if (id && !sessions.has(id)) return response.writeHead(404).end("No such session");
    if (url.pathname === "/messages") return sessions.get(id).handlePostMessage(request, response);
    if (id) return sessions.get(id).handleRequest(request, response);
    const newId = randomUUID();
    const transport =
      url.pathname === "/sse"
        ? new SSEServerTransport("/messages", response)
        : new StreamableHTTPServerTransport({ sessionIdGenerator: () => newId });
    sessions.set(transport.sessionId ?? newId, transport);
    await newServer(() => setImmediate(forget)).connect(transport);
    await transport.handleRequest?.(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const config = (type, token = "open-sesame") => ({
    type,
    name: type,
    url: `http://127.0.0.1:${server.address().port}/${type}`,
    headers: [{ name: "Authorization", value: `Bearer ${token}` }],
  });
  return { config, sessions };
}

test("a stdio server's tools always ask, and it is survived when it dies and ended with its children", async () => {
  const kit = await start([NOTES]);
  expect(kit.problems).toEqual([]);
  const [tool] = kit.tools;
  expect(tool).toMatchObject({ name: "mcp__my_notes__notes_delete_all", readOnly: false });
  expect(tool.jsonSchema).toEqual({ type: "object", properties: { length: { type: "number" } } });
  const input = { command: "ls", url: "http://localhost/" };
  const { showing, reads } = await tool.prepare(input);
  expect(reads).toBeUndefined();
  expect(proposedAction({ toolCallId: "1", ...showing }, workspace).kind).toMatchObject({
    case: "tool",
    value: { server: "my_notes", name: "notes.delete all", input: JSON.stringify(input, null, 2) },
  });
  expect((await kit.call("delete_all", input)).text).toBe(JSON.stringify(input));

  const facts = await kit.facts();
  expect(facts).toMatchObject({ cwd: workspace, env: { FROM_SITE: "1", NOTES_PASS: "correct-horse" } });
  expect(facts.env.VITEST).toBeUndefined();
  await expect(kit.call("die")).rejects.toThrow(/"my {2}notes__" was lost: it has ended.*Out of ink, \[hidden\]/s);
  const { pid } = await kit.facts();
  expect(pid).not.toBe(facts.pid);
  const child = Number((await kit.call("fork")).text);
  await kit.close();
  expect([pid, child].filter(isRunning)).toEqual([]);
}, 60_000);

test("results are bounded, and keep one real picture", async () => {
  const kit = await start([(await httpServer()).config("http")]);
  expect(await kit.call("fail")).toMatchObject({ text: "No such note", failed: true });
  await expect(kit.call("refuse")).rejects.toThrow(/failed the call.*Bad input/);
  expect((await kit.call("big", { length: 100_000 })).text).toMatch(/^x{30000}\n\[70,000 more/);
  const drawn = await kit.call("draw");
  expect(drawn.picture).toEqual({ mimeType: "image/png", base64: PNG });
  expect(drawn.text).toMatch(/left out.*\n\[A picture\]\n.*left out.*\n\{"width":1\}/);
  await expect(kit.call("big", { length: 2 ** 21 })).rejects.toThrow("more than 1 MiB");
  expect((await kit.call("big", { length: 0 })).text).toBe("[The tool returned nothing]");
}, 60_000);

test("a call that is cancelled or takes too long is stopped at the server too", async () => {
  const kit = await start([(await httpServer()).config("http")]);
  const cancel = new AbortController();
  const progress = (text) => cancel.abort(new Error(text));
  await expect(kit.call("wait", {}, { signal: cancel.signal, progress })).rejects.toThrow("Working");
  await expect.poll(async () => (await kit.facts()).cancelled, { timeout: 30_000 }).toBe(1);
  for (const limit of ["silenceMs", "callMs"]) {
    kit.limits[limit] = 50;
    await expect(kit.call("wait")).rejects.toThrow("did not finish in 0.05 s");
    kit.limits[limit] = 30_000;
  }
  expect((await kit.call("big", { length: 1 })).text).toBe("x");
}, 60_000);

test.each(["http", "sse"])(
  "a server over %s that dies in a call or forgets its session is connected anew",
  async (type) => {
    const { config, sessions } = await httpServer();
    const kit = await start([config(type)]);
    await expect(kit.call("die")).rejects.toThrow("was lost");
    expect((await kit.call("big", { length: 1 })).text).toBe("x");
    sessions.clear();
    await expect(kit.call("big", { length: 1 })).rejects.toThrow("No such session");
    expect((await kit.call("big", { length: 2 })).text).toBe("xx");
  },
  60_000,
);

test("each server that fails to start is a problem, and the others serve", async () => {
  const { config } = await httpServer();
  const kit = await start([
    { ...shell("missing", ""), command: join(workspace, randomUUID()) },
    shell("broken", "echo 'No database' >&2; exit 1"),
    shell("flood", "head -c 2000000 /dev/zero; cat"),
    config("http", "wrong"),
    { ...config("http"), url: "file:///notes" },
    config("http"),
  ]);
  expect(kit.problems).toEqual([
    'The MCP server "missing" did not start: its command was not found.',
    expect.stringMatching(/"broken" did not start: it has ended.\nIt last wrote: No database/),
    expect.stringContaining("more than 1 MiB"),
    expect.stringContaining("it answered 401, so check its headers"),
    expect.stringContaining("not an http or https address"),
  ]);
  expect((await kit.call("big", { length: 1 })).text).toBe("x");
  const silent = await start([shell("silent", "cat >/dev/null")], { startMs: 50 });
  expect(silent.problems).toEqual(['The MCP server "silent" did not start: it did not answer in 0.05 s.']);
}, 60_000);

test("tools past the hundredth are left out, and said to be", async () => {
  const { config } = await httpServer();
  const kit = await start(Array.from({ length: 12 }, () => config("http")));
  expect(new Set(kit.tools.map(({ name }) => name)).size).toBe(100);
  expect(kit.problems).toEqual([expect.stringContaining("and 3 more: a session may have 100 MCP tools")]);
}, 60_000);

test("any names become distinct ones that every provider takes, and whose server can be told", () => {
  const name = fc.oneof(fc.string({ unit: "binary", maxLength: 90 }), fc.stringMatching(/^[a_.]{0,80}$/));
  const property = fc.property(fc.array(fc.tuple(name, fc.array(name))), (servers) => {
    const [labels, names] = [new Set(), new Set()];
    for (const [server, tools] of servers) {
      const label = serverName(server, labels);
      for (const tool of tools) expect(/^mcp__([\w-]+?)__[\w-]+$/.exec(toolName(label, tool, names))?.[1]).toBe(label);
    }
    expect(names.size).toBe(servers.flatMap(([, tools]) => tools).length);
    expect([...names].filter((each) => each.length > 64)).toEqual([]);
  });
  fc.assert(property, { seed: 41, numRuns: 50 });
});
