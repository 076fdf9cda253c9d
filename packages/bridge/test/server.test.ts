import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { readToken } from "@compa/local/home";
import { socketAddress } from "@compa/local/socket/address";
import { CompanionService } from "@compa/proto/companion";
import { DeviceService } from "@compa/proto/device";
import { InboxService } from "@compa/proto/inbox";
import { State } from "@compa/proto/request";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { authorize } from "../src/server/access.ts";
import { Api } from "../src/server/api.ts";
import { localTransport, startTestBridge } from "./harness.ts";

const RESPOND = "/codecompa.v1.CompanionService/RespondToIntervention";

async function send({ port }, path, { body, ...options } = {}) {
  // A refused body may still be on its way out when the test ends.
  const outgoing = httpRequest({ host: "127.0.0.1", port, path, ...options }).on("error", () => {});
  const [response] = await once(outgoing.end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: Buffer.concat(await response.toArray()) };
}

function post(bridge, path, input, headers = {}) {
  const authorization = `Bearer ${readToken(bridge.home.ownerToken)}`;
  const all = Object.entries({ authorization, "content-type": "application/json", ...headers });
  const body = typeof input === "string" ? input : JSON.stringify(input);
  return send(bridge, path, { method: "POST", body, headers: Object.fromEntries(all.filter(([, value]) => value)) });
}

test.each([true, false])("a script follows and answers requests with a Connect client (binary: %s)", async (binary) => {
  const bridge = await startTestBridge();
  const transport = createConnectTransport({ httpVersion: "1.1", baseUrl: bridge.url, useBinaryFormat: binary });
  const companion = createClient(CompanionService, transport);
  const headers = { authorization: `Bearer ${readToken(bridge.home.ownerToken)}` };
  const { request, settled } = await bridge.ask("make deploy");
  const events = companion.streamAgentEvents({}, { headers })[Symbol.asyncIterator]();
  expect((await events.next()).value).toMatchObject({
    eventId: request.id,
    type: "COMMAND_EXECUTION_REQUEST",
    metadata: { agentName: "Script", timestamp: BigInt(request.createdAt) },
    payload: {
      command: "make deploy",
      riskLevel: "high",
      options: [{ id: "allow" }, { id: "deny" }, { id: "allow-always" }],
      allowsTextInput: true,
    },
  });
  const answer = { eventId: request.id, selectedOptionId: "deny", feedbackText: "No" };
  expect((await companion.respondToIntervention(answer, { headers })).success).toBe(true);
  expect((await companion.respondToIntervention(answer, { headers })).success).toBe(false);
  expect((await settled).answer).toMatchObject({ text: "No", by: { name: "a script" } });
  await bridge.ask("next");
  expect((await events.next()).value.payload.command).toBe("next");
});

test("only the owner token, from our own host and origin, answers over TCP", async () => {
  const bridge = await startTestBridge();
  const { request } = await bridge.ask("make deploy");
  const answer = { eventId: request.id, selectedOptionId: "allow" };
  const statusWith = async (headers) => (await post(bridge, RESPOND, answer, headers)).status;
  expect(await statusWith({ authorization: "" })).toBe(401);
  expect(await statusWith({ authorization: `Bearer ${readToken(bridge.home.askToken)}` })).toBe(401);
  expect(await statusWith({ origin: "https://other.example" })).toBe(403);
  expect(await statusWith({ origin: "http://127.0.0.1:1" })).toBe(403);
  expect(await statusWith({ origin: "null" })).toBe(403);
  expect(await statusWith({ host: `other.example:${bridge.port}` })).toBe(403);
  expect(await statusWith({ host: `192.0.2.1:${bridge.port}` })).toBe(403);
  expect(await statusWith({ host: "a b[" })).toBe(400);
  expect((await post(bridge, "/codecompa.v1.DeviceService/CreateOffer", {})).status).toBe(403);
  expect((await bridge.status(request)).state).toBe(State.PENDING);
  expect((await post(bridge, RESPOND, answer)).body.toString()).toBe('{"success":true}');
});

test("the ask credential cannot answer, read the inbox or pair", async () => {
  const bridge = await startTestBridge();
  const { request } = await bridge.ask("make deploy");
  const transport = localTransport(bridge.home, bridge.home.askToken);
  const inbox = createClient(InboxService, transport);
  const attempts = [
    () => inbox.answer({ requestId: request.id, digest: request.digest, optionId: "allow" }),
    () => inbox.watch({})[Symbol.asyncIterator]().next(),
    () =>
      createClient(CompanionService, transport).respondToIntervention({
        eventId: request.id,
        selectedOptionId: "allow",
      }),
    () => createClient(DeviceService, transport).createOffer({}),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ code: Code.PermissionDenied });
  expect((await bridge.status(request)).state).toBe(State.PENDING);
});

test("a call that the access table does not name is for nobody", () => {
  expect(() => authorize("InboxService.New", { kind: "owner" })).toThrow("not for that call");
});

test("a service is not loaded for a caller who may not use it, nor for a call that it lacks", () => {
  const api = new Api(undefined);
  const load = vi.fn(async () => {});
  api.addLazily("RemoteService", load);
  const call = (name, caller) => () => api.resolve(`/codecompa.v1.RemoteService/${name}`, caller, "json");
  expect(call("SetRelay", { kind: "visitor" })).toThrow("unauthenticated");
  expect(call("SetRelay", { kind: "asker" })).toThrow("permission_denied");
  expect(call("New", { kind: "owner" })).toThrow("no such call");
  expect(load).not.toHaveBeenCalled();
});

test("broken and oversized messages get a coded error", async () => {
  const bridge = await startTestBridge();
  const codeOf = async (body) => JSON.parse((await post(bridge, RESPOND, body)).body).code;
  expect(await codeOf("{")).toBe("invalid_argument");
  expect(await codeOf('{"eventId":5}')).toBe("invalid_argument");
  expect(await codeOf(" ".repeat(16 * 2 ** 20 + 1))).toBe("resource_exhausted");
  expect((await post(bridge, RESPOND, "{}", { "content-type": "text/plain" })).status).toBe(415);
});

test("no malformed request stops the bridge, or is an unexpected error to it", async () => {
  const bridge = await startTestBridge();
  const junk = fc.string({ unit: "binary-ascii" });
  const or = (...usual) =>
    fc.oneof({ arbitrary: fc.constantFrom(...usual), weight: 6 }, { arbitrary: junk, weight: 1 });
  const calls = [
    "TunnelService/Open",
    "TunnelService/Send",
    "AskService/Hook",
    "AskService/Ask",
    "InboxService/Answer",
  ];
  const requests = fc.record({
    target: fc.constantFrom({ port: bridge.port, host: "127.0.0.1" }, { path: socketAddress(bridge.home) }),
    method: or("POST", "POST", "POST", "GET", "CONNECT"),
    path: or("/", "/%", "/../x", RESPOND, ...calls.map((call) => `/codecompa.v1.${call}`)),
    host: or("127.0.0.1", "localhost:1", "[::1]"),
    type: or("application/json", "application/proto", "application/connect+json", "application/connect+proto"),
    bearer: fc.constantFrom("", `Authorization: Bearer ${readToken(bridge.home.ownerToken)}\r\n`),
    body: fc.oneof(junk, fc.json(), fc.constantFrom("\0\0\0\0\0", "\0\0\0\0\x02{}")),
    missing: fc.constantFrom(0, 0, 0, 5),
  });
  await fc.assert(
    fc.asyncProperty(requests, async ({ target, method, path, host, type, bearer, body, missing }) => {
      const length = Buffer.byteLength(body) + missing;
      const head = `${method} ${path} HTTP/1.1\r\nHost: ${host}\r\n${bearer}Content-Type: ${type}\r\nContent-Length: ${length}`;
      const socket = connect(target).on("error", () => {});
      await new Promise((resolve) => socket.end(`${head}\r\n\r\n${body}`).resume().on("close", resolve));
    }),
    { seed: 11, numRuns: 600 },
  );
  const { request, settled } = await bridge.ask("ls");
  await bridge.answer(request, "allow");
  expect((await settled).answer.optionId).toBe("allow");
  expect(readFileSync(bridge.home.log, "utf8")).not.toContain('"level":"error"');
});

test("the web app is served compressed, under a strict policy, and nothing beside it is", async () => {
  const bridge = await startTestBridge();
  writeFileSync(join(bridge.webRoot, "index.html.gz"), gzipSync("zipped"));
  writeFileSync(join(bridge.webRoot, "../secret.js"), "secret");
  const page = await send(bridge, "/", { headers: { "accept-encoding": "gzip, deflate" } });
  expect(page.headers["content-encoding"]).toBe("gzip");
  expect(page.headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
  expect((await send(bridge, "/settings")).body.toString()).toContain("<title>App");
  for (const path of ["/../secret.js", "/%2e%2e/secret.js", "/..\\secret.js", "/missing.js"]) {
    expect((await send(bridge, path)).status).toBe(404);
  }
});

test("the bridge listens on loopback alone until an offer exists, and keeps its files to its user", async () => {
  const bridge = await startTestBridge();
  const onNetwork = async () => (await bridge.owner.bridge.getDiagnostics({})).onNetwork;
  expect(await onNetwork()).toBe(false);
  await bridge.owner.devices.createOffer({ host: "desk.example" });
  expect(await onNetwork()).toBe(true);
  expect((await send(bridge, "/", { headers: { host: "desk.example" } })).status).toBe(200);
  const { dir, ownerToken, askToken, journal, log } = bridge.home;
  expect([dir, ownerToken, askToken, journal, log].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0, 0, 0, 0]);
});

test("the local socket closes no idle connection, which would race with its next call", async () => {
  const { home } = await startTestBridge();
  const [response] = await once(httpRequest({ socketPath: socketAddress(home), method: "POST" }).end(), "response");
  response.resume();
  expect([response.headers.connection, response.headers["keep-alive"]]).toEqual(["keep-alive", undefined]);
});
