import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { onTestFinished } from "vitest";

/**
 * An editor, played by the protocol's own SDK, which has started an agent and initialized it. `dialogs` are its
 * permission prompts, each of which stays open until the test chooses a kind of option or the request is cancelled.
 */
export async function openEditor([program, ...args], { cwd, env }) {
  const child = spawn(program, args, { cwd, env, stdio: ["pipe", "pipe", "ignore"] });
  const closed = once(child, "close");
  const close = () => child.stdin.end() && child.kill() && closed;
  onTestFinished(close);
  const updates = [];
  const dialogs = [];
  const { agent } = acp
    .client({ name: "editor" })
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest("session/request_permission", ({ params, signal }) => {
      return new Promise((resolve) => {
        const choose = (kind) => {
          const { optionId } = params.options.find((option) => option.kind === kind);
          resolve({ outcome: { outcome: "selected", optionId } });
        };
        dialogs.push({ signal, choose });
        signal.addEventListener("abort", () => resolve({ outcome: { outcome: "cancelled" } }));
      });
    })
    .onRequest("elicitation/create", ({ signal }) => once(signal, "abort").then(() => ({ action: "cancel" })))
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  await agent.request("initialize", { protocolVersion: 1, clientCapabilities: { elicitation: { form: {} } } });
  let sessionId = "";
  return {
    child,
    close,
    dialogs,
    /** All that the chat shows from the "user" or the "agent". */
    words: (who) =>
      updates
        .flatMap((update) => (update.sessionUpdate === `${who}_message_chunk` ? update.content.text : []))
        .join(""),
    /** Opens a new session, or loads an earlier one. */
    async open(earlier = "", mcpServers = []) {
      const params = { cwd, mcpServers, ...(earlier && { sessionId: earlier }) };
      sessionId = (await agent.request(earlier ? "session/load" : "session/new", params)).sessionId ?? earlier;
      return sessionId;
    },
    prompt(text) {
      const turn = agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
      turn.catch(() => {});
      return turn;
    },
  };
}
