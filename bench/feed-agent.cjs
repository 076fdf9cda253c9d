// An ACP agent that answers each prompt with that many finished tool calls, each a line of 200 bytes written by itself.
const { createInterface } = require("node:readline");

const LINE_BYTES = 200;
const lineOf = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
let sessions = 0;

function sendCalls(sessionId, count) {
  for (let number = 1; number <= count; number++) {
    const update = { sessionUpdate: "tool_call", toolCallId: `${number}`, status: "completed", title: "@" };
    const line = lineOf({ method: "session/update", params: { sessionId, update } });
    process.stdout.write(line.replace("@", `Call ${number} `.padEnd(LINE_BYTES - line.length + 1, ".")));
  }
}

createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const reply = (result) => process.stdout.write(lineOf({ id, result }));
  if (method === "initialize") reply({ protocolVersion: 1, agentInfo: { name: `feed-${process.pid}`, version: "1" } });
  if (method === "session/new") reply({ sessionId: `${++sessions}` });
  if (method !== "session/prompt") return;
  sendCalls(params.sessionId, Number(params.prompt[0].text));
  reply({ stopReason: "end_turn" });
});
