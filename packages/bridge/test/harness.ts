import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ownerClient } from "@compa/client/node";
import { findHome, readToken } from "@compa/local/home";
import { socketAddress } from "@compa/local/socket/address";
import { callUntilAnswered } from "@compa/local/socket/call";
import { AskService } from "@compa/proto/ask";
import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { onTestFinished, vi } from "vitest";
import { startBridge } from "../src/bridge.ts";

const ratingThread = join(import.meta.dirname, "rating-thread.mjs");
const sweeper = join(import.meta.dirname, "../../../dist/sweeper.cjs");

/** Details follow a request at a time of their own, so two copies of it may differ in those alone. */
export const butDetails = (requests) => requests.map(({ details: _, ...request }) => request);

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "compa-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A payload captured from the real Claude Code, with some fields replaced. */
export function claudePayload(name, changes = {}) {
  return {
    ...JSON.parse(readFileSync(join(import.meta.dirname, `payloads/claude-code/${name}.json`), "utf8")),
    ...changes,
  };
}

/** The Connect library's own transport, to the local socket with the token in a file. */
export function localTransport(home, tokenFile) {
  const nodeOptions = { socketPath: socketAddress(home) };
  const sign = (next) => (request) => {
    request.header.set("authorization", `Bearer ${readToken(tokenFile)}`);
    return next(request);
  };
  return createConnectTransport({ httpVersion: "1.1", baseUrl: "http://localhost", nodeOptions, interceptors: [sign] });
}

/** A real bridge in this process, in a scratch home, with a clock that the test can move. It stops with the test. */
export async function startTestBridge({ version = "1.0.0" } = {}) {
  const folder = scratchFolder();
  const home = { ...findHome(join(folder, "home")), work: join(folder, "compa-work") };
  const webRoot = join(folder, "web");
  mkdirSync(webRoot);
  writeFileSync(join(webRoot, "index.html"), "<!doctype html><title>App</title>");
  let skew = 0;
  const now = () => Date.now() + skew;
  let running = await startBridge({ home, port: 0, version, webRoot, ratingThread, sweeper, now });
  const { port } = running;
  onTestFinished(() => running.stop());
  const owner = ownerClient(home);
  const asker = createClient(AskService, localTransport(home, home.askToken));

  /** Makes an AskService call as the hook does. `accepted` gives the request; `last` gives the final message. */
  function call(method, input) {
    let onAccepted = () => {};
    const accepting = new Promise((resolve) => (onAccepted = resolve));
    const asking = {
      home,
      tokenFile: home.askToken,
      method,
      input: { key: randomUUID(), ...input },
      timeoutMs: 20_000,
    };
    const last = callUntilAnswered(asking, onAccepted);
    const accepted = Promise.race([accepting, last]).then(
      async (first) => first?.requestId && (await owner.inbox.getRequest({ id: first.requestId })).request,
    );
    for (const promise of [last, accepted]) promise.catch(() => {});
    return { accepted, last };
  }

  return {
    home,
    port,
    webRoot,
    owner,
    url: `http://127.0.0.1:${port}`,
    now,
    advance(ms) {
      skew += ms;
    },
    stop: () => running.stop(),
    /** Stops the bridge if it runs, and starts one on the same home and port. */
    async restart(changes = {}) {
      await running.stop();
      running = await startBridge({ home, port, version, webRoot, ratingThread, sweeper, now, ...changes });
      // The client's pooled connections lead to the old bridge until it has noticed their end.
      await vi.waitFor(() => owner.bridge.getStatus({}), { interval: 5 });
    },
    /** Asks to run a command, as `compa ask` does. `settled` gives the final status, as JSON. */
    async ask(command, input = {}) {
      const { accepted, last } = call("AskService/Ask", {
        workspace: folder,
        action: { shell: { command } },
        ...input,
      });
      const settled = last.then((message) => message?.settled);
      settled.catch(() => {});
      return { request: await accepted, settled };
    },
    /** Asks through the Connect library's client, which leaves on `signal` and does not come back after a restart. */
    async askOnce(command, signal) {
      const action = { kind: { case: "shell", value: { command } } };
      const messages = asker.ask({ key: randomUUID(), workspace: folder, action }, { signal })[Symbol.asyncIterator]();
      const { value } = await messages.next();
      messages.next().catch(() => {});
      return { request: { id: value.event.value.requestId } };
    },
    /** Runs a Claude Code hook. `request` is undefined if it made no card; `output` is what the hook would print. */
    async hook(payload, input = {}) {
      const text = typeof payload === "string" ? payload : JSON.stringify(payload);
      const startedAt = now();
      const { accepted, last } = call("AskService/Hook", { agent: "claude-code", payload: text, startedAt, ...input });
      const output = last.then((message) => message?.output);
      output.catch(() => {});
      return { request: (await accepted) || undefined, output, reply: last };
    },
    answer: (request, optionId, more = {}) =>
      owner.inbox.answer({ requestId: request.id, digest: request.digest, optionId, ...more }),
    status: async (request) => (await owner.inbox.getRequest({ id: request.id })).request.status,
    /** The feed's messages from a cursor up to `synced`. */
    async catchUp(cursor = "") {
      const messages = [];
      const leaving = new AbortController();
      for await (const message of owner.inbox.watch({ cursor }, { signal: leaving.signal })) {
        messages.push(message);
        if (message.event.case === "synced") break;
      }
      leaving.abort();
      return messages;
    },
    async sessions() {
      const leaving = new AbortController();
      const { value } = await owner.sessions
        .watchSessions({}, { signal: leaving.signal })
        [Symbol.asyncIterator]()
        .next();
      leaving.abort();
      return value.sessions;
    },
    async session(id) {
      return (await this.sessions()).find((session) => session.id === id);
    },
    /** A session's newest items, oldest first. */
    timeline: async (session) => (await owner.sessions.listItems({ session })).items,
    async pending() {
      return (await this.catchUp()).flatMap(({ event }) => (event.case === "opened" ? [event.value] : []));
    },
  };
}
