import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { claudePayload, scratchFolder } from "./harness.ts";

/** Plays one Claude Code session with its captured payloads, and has an inbox socket as the real one does. */
export function claudeAgent(bridge, { session = "claude-session", entrypoint = "cli" } = {}) {
  const socketPath = join(scratchFolder(), "inbox.sock");
  const received = [];
  const inbox = createServer(async (socket) => {
    const [auth, message] = (await socket.toArray()).join("").trim().split("\n").map(JSON.parse);
    if (auth.token === "secret-token") received.push(message.message.content);
    inbox.emit("message");
  }).listen(socketPath);
  onTestFinished(() => void inbox.close());
  const environment = {
    CLAUDE_CODE_ENTRYPOINT: entrypoint,
    CLAUDE_CODE_MESSAGING_SOCKET: socketPath,
    CLAUDE_CODE_MESSAGING_TOKEN: "secret-token",
  };
  let calls = 0;
  const hook = (name, changes = {}, input = {}) =>
    bridge.hook(claudePayload(name, { session_id: session, ...changes }), { environment, ...input });

  return {
    session,
    received,
    hook,
    closeInbox: () => inbox.close(),
    prompt: (prompt) => hook("user-prompt-submit", { prompt }),
    endTurn: (words) => hook("stop", { last_assistant_message: words }),
    async tool(command, stdout = "") {
      const call = { tool_use_id: `call-${++calls}`, tool_input: { command } };
      await hook("pre-tool-use-bash", call);
      await hook("post-tool-use-bash", { ...call, tool_response: { stdout } });
    },
    async nextMessage() {
      if (received.length === 0) await once(inbox, "message");
      return received.shift();
    },
  };
}
