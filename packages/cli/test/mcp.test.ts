import { join } from "node:path";
import { State } from "@compa/proto/request";
import { SessionState } from "@compa/proto/session";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { soon } from "../../bridge/test/acp-rig.ts";
import { butDetails, startTestBridge } from "../../bridge/test/harness.ts";

const COMPA = join(import.meta.dirname, "../../../dist/compa.cjs");
const DEPLOY = { action: "Ship the fix", command: "make deploy" };

/** The official client, with the built server as its child. */
async function connected(...flags) {
  const bridge = await startTestBridge();
  const env = { HOME: bridge.home.dir, COMPA_HOME: bridge.home.dir };
  const transport = new StdioClientTransport({ command: process.execPath, args: [COMPA, "mcp", ...flags], env });
  const client = new Client({ name: "test-client", title: "Test Client", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  // Listing the tools makes the client check each result against its schema.
  const { tools } = await client.listTools();
  const call = (name, input, options) => client.callTool({ name, arguments: input }, undefined, options);
  async function cards(count) {
    await soon(() => bridge.pending()).toHaveLength(count);
    return bridge.pending();
  }
  async function answered(name, input, optionId, more = {}) {
    const calling = call(name, input);
    const [card] = await cards(1);
    await bridge.answer(card, optionId, more);
    return { card, ...(await calling).structuredContent };
  }
  return { bridge, client, transport, tools, call, cards, answered };
}

test("questions, approvals and notices reach the person under the client's name, and the answers come back", async () => {
  const { bridge, tools, call, answered } = await connected();
  expect(tools.map(({ name }) => name)).toEqual(["ask_human", "request_approval", "notify", "wait_for_answer"]);

  const question = { question: "Which?", options: ["allow", "B", "B"], multiple: true };
  const both = await answered("ask_human", question, "reply", { replies: [{ choices: ["allow", "B"], text: "soon" }] });
  expect(both).toMatchObject({ status: "answered", approved: false, message: "The person answered: allow, B, soon" });
  expect(both.card.agentLabel).toBe("Test Client");
  expect(await answered("ask_human", question, "deny")).toMatchObject({ status: "dismissed", approved: false });

  const allowed = await answered("request_approval", DEPLOY, "allow");
  expect(allowed).toMatchObject({ status: "approved", approved: true, card: { reason: "Ship the fix" } });
  expect(allowed.card.action.kind.value.command).toBe("make deploy");
  const denied = await answered("request_approval", { action: "Email everyone" }, "deny", { text: "approved? no" });
  expect(denied).toMatchObject({ status: "denied", approved: false, card: { title: "Approve an action" } });
  expect(denied.message).toBe("NOT approved: do not go ahead. The person denied it. They said: approved? no");

  await call("notify", { message: "The build is green" });
  await soon(() => bridge.sessions()).toMatchObject([
    { agent: "mcp", agentLabel: "Test Client", announcement: { text: "The build is green" } },
  ]);
  for (const bad of [{ question: " " }, { question: "x".repeat(100_001) }, {}]) {
    expect((await call("ask_human", bad)).isError).toBe(true);
  }
});

test("a question outlives the client's timeout and its cancellation", async () => {
  const { bridge, call, cards, answered } = await connected();
  await expect(call("request_approval", DEPLOY, { timeout: 100 })).rejects.toThrow("timed out");
  const [card] = await cards(1);
  await expect(call("request_approval", DEPLOY, { signal: AbortSignal.timeout(100) })).rejects.toThrow("aborted");
  await call("notify", { message: "Still here" });
  expect(butDetails(await bridge.pending())).toEqual(butDetails([card]));

  await bridge.answer(card, "allow");
  expect((await bridge.status(card)).delivered).toBe(false);
  expect((await call("wait_for_answer", {})).structuredContent.approved).toBe(true);
  await soon(async () => (await bridge.status(card)).delivered).toBe(true);
  // That allow is spent: the same call asks again.
  expect(await answered("request_approval", DEPLOY, "deny")).toMatchObject({ approved: false });
  expect((await call("wait_for_answer", {})).isError).toBe(true);

  const twins = [call("request_approval", DEPLOY), call("request_approval", DEPLOY)];
  const [first, second] = await cards(2);
  await Promise.all([bridge.answer(first, "allow"), bridge.answer(second, "deny")]);
  const statuses = (await Promise.all(twins)).map(({ structuredContent }) => structuredContent.status);
  expect(statuses.sort()).toEqual(["approved", "denied"]);
});

test("a ticket survives a restart of the bridge, and neither silence, expiry nor a missing bridge approves", async () => {
  const { bridge, call, cards } = await connected("--wait", "0.05");
  const outcome = (ticket) => soon(async () => (await call("wait_for_answer", { ticket })).structuredContent);
  const { structuredContent: pending, content } = await call("request_approval", DEPLOY);
  expect(pending).toMatchObject({ status: "pending", approved: false });
  expect(content[0].text).toMatch(new RegExp(`^NOT approved.*wait_for_answer.*${pending.ticket}`));
  const [card] = await cards(1);

  await bridge.stop();
  await outcome(pending.ticket).toMatchObject({ status: "pending" });
  for (const [name, input] of [
    ["request_approval", { action: "Other" }],
    ["notify", { message: "Hello" }],
  ]) {
    const text = expect.stringContaining('No bridge is running. Start one with "compa".');
    expect(await call(name, input)).toMatchObject({ isError: true, content: [{ text }] });
  }
  await bridge.restart();
  await bridge.answer(card, "allow");
  await outcome(pending.ticket).toMatchObject({ status: "approved", approved: true });
  expect((await call("wait_for_answer", { ticket: "made-up" })).isError).toBe(true);

  const { ticket } = (await call("request_approval", DEPLOY)).structuredContent;
  bridge.advance(25 * 3600_000);
  await outcome(ticket).toMatchObject({ status: "unanswered", approved: false, text: "Nobody answered in time." });
});

test.for(["closed", "killed"])("a server that is %s withdraws its requests and ends its session", async (how) => {
  const { bridge, client, transport, call, cards } = await connected("--wait", "0.05");
  await call("ask_human", { question: "Still there?" });
  const [card] = await cards(1);
  if (how === "closed") await client.close();
  else process.kill(transport.pid, "SIGKILL");
  await soon(() => bridge.status(card)).toMatchObject({ state: State.WITHDRAWN });
  await soon(() => bridge.session(card.session)).toMatchObject({ state: SessionState.GONE });
});

test("with two requests open, waiting with no ticket names both and approves neither", async () => {
  const { bridge, call, cards } = await connected();
  for (const command of ["ls", "dropdb prod"]) {
    await expect(call("request_approval", { action: "Run it", command }, { timeout: 100 })).rejects.toThrow(
      "timed out",
    );
  }
  for (const card of await cards(2))
    await bridge.answer(card, card.action.kind.value.command === "ls" ? "allow" : "deny");
  const { isError, content } = await call("wait_for_answer", {});
  const [, ticket] = /"(\w+)": .*dropdb prod/.exec(content[0].text);
  expect(isError).toBe(true);
  await soon(async () => (await call("wait_for_answer", { ticket })).structuredContent.status).toBe("denied");
});
