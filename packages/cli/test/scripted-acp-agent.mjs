// An ACP agent that asks to run each prompt as a command, and says what it was told.
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const sessionId = "s1";
const options = [
  { optionId: "yes", name: "Yes", kind: "allow_once" },
  { optionId: "no", name: "No", kind: "reject_once" },
];

acp
  .agent({ name: "scripted" })
  .onRequest("initialize", () => ({ protocolVersion: 1, agentInfo: { name: "scripted", version: "1" } }))
  .onRequest("session/new", () => ({ sessionId }))
  .onRequest("session/prompt", async ({ params, client }) => {
    const command = params.prompt[0].text;
    const toolCall = { toolCallId: command, title: command, kind: "execute", rawInput: { command } };
    const { outcome } = await client.request("session/request_permission", { sessionId, toolCall, options });
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: outcome.optionId } };
    await client.notify("session/update", { sessionId, update });
    return { stopReason: "end_turn" };
  })
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
