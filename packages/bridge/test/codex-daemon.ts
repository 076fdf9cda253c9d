import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { WebSocketServer } from "ws";
import { consentFile } from "../src/agents/codex/consent.ts";
import { scratchFolder } from "./harness.ts";

export const codexPayload = (name) =>
  JSON.parse(readFileSync(join(import.meta.dirname, `payloads/codex/${name}.json`), "utf8"));

export const THREAD = codexPayload("hook-stop").session_id;

/** Codex's daemon with one thread, played from its captured messages. Like the real one, it replays on a resume. */
export function codexDaemon(bridge) {
  const socket = join(scratchFolder(), "daemon.sock");
  const facts = { ...codexPayload("server-thread-started").params.thread, sessionId: THREAD };
  const threads = new Map([[THREAD, { facts: { ...facts, id: THREAD }, turns: [] }]]);
  const settings = { model: "gpt-6-sol", approvalPolicy: "on-request" };
  const pending = new Map();
  const calls = [];
  const refusals = new Map();
  let nextId = 0;
  let server = createServer();
  let sockets = new WebSocketServer({ noServer: true });

  const send = (message) => {
    for (const client of sockets.clients) client.send(JSON.stringify(message));
  };
  const turn = (threadId = THREAD) => threads.get(threadId).turns[0];
  const notify = (method, params, threadId = THREAD) =>
    send({ method, params: { threadId, turnId: turn(threadId)?.id, ...params } });

  function resolve(id, result) {
    const { settle, message } = pending.get(id);
    pending.delete(id);
    notify("serverRequest/resolved", { requestId: id }, message.params.threadId);
    settle(result);
  }

  function resultOf(method, { threadId } = {}) {
    if (method === "thread/loaded/list") return { data: [...threads.keys()] };
    if (method !== "thread/resume") return { data: [] };
    const { facts: thread, turns } = threads.get(threadId);
    const status = { type: turn(threadId)?.status === "inProgress" ? "active" : "idle" };
    return { ...settings, thread: { ...thread, status }, initialTurnsPage: { data: turns } };
  }

  function receive({ id, method, params, result }) {
    if (!method) return resolve(id, result);
    calls.push({ method, ...params });
    if (id === undefined) return;
    send(
      refusals.has(method)
        ? { id, error: { message: refusals.get(method) } }
        : { id, result: resultOf(method, params) },
    );
    if (method !== "thread/resume") return;
    for (const { message } of pending.values()) if (message.params.threadId === params.threadId) send(message);
  }

  const daemon = {
    settings,
    refusals,
    send,
    notify,
    calls: (method) => calls.filter((call) => call.method === method),
    clients: () => sockets.clients.size,
    called: (method) => vi.waitUntil(() => daemon.calls(method).at(-1), { timeout: 10_000, interval: 5 }),
    consent: () => writeFileSync(consentFile(bridge.home), JSON.stringify({ socket, guard: true })),
    /** Runs one of Codex's hooks, with some fields replaced. */
    hook: (name, changes = {}) => bridge.hook({ ...codexPayload(`hook-${name}`), ...changes }, { agent: "codex" }),
    async listen() {
      server = createServer().listen(socket);
      sockets = new WebSocketServer({ server });
      sockets.on("connection", (client) => client.on("message", (data) => receive(JSON.parse(data))));
      await once(server, "listening");
    },
    hangUp() {
      for (const client of sockets.clients) client.terminate();
    },
    stop() {
      daemon.hangUp();
      server.close();
    },
    /** A hook makes the bridge dial now, and not at its next look. */
    async attach() {
      await daemon.listen();
      daemon.consent();
      await daemon.hook("session-end");
      await vi.waitUntil(async () => (await bridge.sessions()).length, { timeout: 10_000, interval: 5 });
    },
    spawn(id, agentRole) {
      threads.set(id, { facts: { ...facts, id, parentThreadId: THREAD, agentRole }, turns: [] });
      daemon.startTurn("Look around", id);
      notify("thread/status/changed", { status: { type: "active" } }, id);
    },
    item(name, changes = {}, threadId = THREAD) {
      const { method, params } = codexPayload(`server-item-${name}`);
      const times = { startedAtMs: bridge.now(), completedAtMs: params.item.completedAtMs && bridge.now() };
      const item = { ...params.item, id: randomUUID(), ...times, ...changes };
      turn(threadId).items = [...turn(threadId).items.filter(({ id }) => id !== item.id), item];
      notify(method, { item }, threadId);
      return item.id;
    },
    startTurn(text, threadId = THREAD, id = randomUUID()) {
      threads.get(threadId).turns.unshift({ ...codexPayload("server-turn-started").params.turn, id });
      notify("turn/started", { turn: turn(threadId) }, threadId);
      daemon.item("completed-user-message", { content: [{ type: "text", text }] }, threadId);
    },
    endTurn(words, changes = {}, threadId = THREAD) {
      if (words) daemon.item("completed-agent-message", { text: words }, threadId);
      Object.assign(turn(threadId), { status: "completed", ...changes });
      notify("turn/completed", { turn: turn(threadId) }, threadId);
    },
    request(name, changes = {}, method = codexPayload(`server-${name}`).method) {
      return daemon.ask({
        method,
        params: { ...codexPayload(`server-${name}`).params, turnId: turn().id, ...changes },
      });
    },
    /** `result` is the answer that the daemon got; `atDesk` answers there. */
    ask({ method, params }) {
      const id = nextId++;
      const message = { id, method, params };
      const result = new Promise((settle) => pending.set(id, { message, settle }));
      send(message);
      return { result, atDesk: () => resolve(id, "desk") };
    },
  };
  onTestFinished(() => daemon.stop());
  return daemon;
}
