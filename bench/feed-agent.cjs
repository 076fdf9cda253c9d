// An ACP agent. To the prompt "N" it sends that many finished tool calls, each a line of 200 bytes written by itself.
// To "N FILE" it asks leave for that many commands, one after the other, and writes the milliseconds of each to FILE.
const { renameSync, writeFileSync } = require("node:fs");
const { createInterface } = require("node:readline");

const LINE_BYTES = 200;
const lineOf = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const OPTIONS = [
  { optionId: "yes", name: "Allow", kind: "allow_once" },
  { optionId: "no", name: "Deny", kind: "reject_once" },
];
let sessions = 0;
let asked = 0;
let onAnswer;

function sendCalls(sessionId, count) {
  for (let number = 1; number <= count; number++) {
    const update = { sessionUpdate: "tool_call", toolCallId: `${number}`, status: "completed", title: "@" };
    const line = lineOf({ method: "session/update", params: { sessionId, update } });
    process.stdout.write(line.replace("@", `Call ${number} `.padEnd(LINE_BYTES - line.length + 1, ".")));
  }
}

async function askEach(sessionId, count, file) {
  const times = [];
  while (times.length < count) {
    const toolCallId = `ask-${++asked}`;
    const command = `npm install left-pad@1.${asked}`;
    const toolCall = { toolCallId, title: command, kind: "execute", rawInput: { command } };
    const params = { sessionId, toolCall, options: OPTIONS };
    const start = performance.now();
    process.stdout.write(lineOf({ id: toolCallId, method: "session/request_permission", params }));
    const answer = await new Promise((resolve) => (onAnswer = resolve));
    times.push(answer?.outcome.optionId === "yes" ? performance.now() - start : null);
  }
  writeFileSync(`${file}.draft`, JSON.stringify(times));
  renameSync(`${file}.draft`, file);
}

createInterface(process.stdin).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  const reply = (result) => process.stdout.write(lineOf({ id, result }));
  if (method === undefined) onAnswer(result);
  if (method === "initialize") reply({ protocolVersion: 1, agentInfo: { name: `feed-${process.pid}`, version: "1" } });
  if (method === "session/new") reply({ sessionId: `${++sessions}` });
  if (method !== "session/prompt") return;
  const [count, file] = params.prompt[0].text.split(/ (.*)/);
  if (file) await askEach(params.sessionId, Number(count), file);
  else sendCalls(params.sessionId, Number(count));
  reply({ stopReason: "end_turn" });
});
