import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { PluginLink } from "@compa/local/socket/plugin-link";
import { expect, onTestFinished, vi } from "vitest";
import { startProxy } from "../../cli/src/acp/proxy.ts";

export const soon = (look) => expect.poll(look, { interval: 5, timeout: 20_000 });
const until = (look) => vi.waitUntil(look, { interval: 5, timeout: 20_000 });

/** The params of a request that a real agent sent. */
export function acpPayload(name) {
  return JSON.parse(readFileSync(join(import.meta.dirname, `payloads/acp/${name}.json`), "utf8"));
}

/** One end of the proxy, played by the test. `heard` is every message that it was sent. */
function newPeer() {
  const [output, input] = [new PassThrough(), new PassThrough()];
  const heard = [];
  const taken = new Set();
  createInterface(input).on("line", (line) => heard.push(JSON.parse(line)));
  const send = (message) => output.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let count = 0;
  return {
    output,
    input,
    heard,
    send,
    /** The next message with this method. */
    async next(method) {
      const message = await until(() => heard.find((one) => one.method === method && !taken.has(one)));
      taken.add(message);
      return message;
    },
    ask(method, params) {
      const id = count++;
      send({ id, method, params });
      const replies = () => heard.filter((one) => one.id === id && !one.method);
      return { id, replies, reply: () => until(() => replies()[0]) };
    },
  };
}

/** The real proxy in this process, between a scripted editor and a scripted agent that have opened a session. */
export function acpRig(bridge, { opening = {}, open = "session/new", replay = [], version = 1, ...more } = {}) {
  const [editor, agent] = [newPeer(), newPeer()];
  const link = new PluginLink(bridge.home, "acp");
  const conversations = startProxy({ editor, agent, link, program: "script", standingDown: false, ...more });
  onTestFinished(() => conversations.end());
  const sessionId = "s1";
  const session = `scripted:${sessionId}`;
  const update = (given, id = sessionId) =>
    agent.send({ method: "session/update", params: { sessionId: id, update: given } });
  /** Lets the proxy read what was sent, and the bridge hear of it. */
  const settle = () => new Promise(setImmediate).then(() => link.flush());

  async function call(method, params, result, meanwhile = []) {
    const asked = editor.ask(method, params);
    const { id } = await agent.next(method);
    for (const given of meanwhile) update(given);
    agent.send({ id, result });
    await asked.reply();
  }

  /** Waits for the agent to be prompted. `end` replies. */
  async function prompted() {
    const { id, params } = await agent.next("session/prompt");
    const end = (reply = { result: { stopReason: "end_turn" } }) => {
      agent.send({ id, ...reply });
      return settle();
    };
    await settle();
    return { text: params.prompt[0].text, end };
  }

  const agentInfo = { name: "scripted", title: "Scripted Agent", version: "1" };
  const ready = call("initialize", { protocolVersion: 1 }, { protocolVersion: version, agentInfo })
    .then(() => call(open, { cwd: "/home/dev/shop", sessionId }, { sessionId, ...opening }, replay))
    .then(settle);

  return {
    editor,
    agent,
    session,
    ready,
    call,
    update,
    settle,
    prompted,
    say: (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }),
    prompt(text) {
      editor.ask("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
      return prompted();
    },
    ask: (params, method = "session/request_permission") => agent.ask(method, { ...params, sessionId }),
    listening: () => soon(async () => (await bridge.session(session))?.cannotSend).toBe(""),
    card: () => until(async () => (await bridge.pending())[0]),
  };
}
