// A scripted ACP agent that does what each prompt's first word says. Like Claude's and Codex's adapters it starts, and
// resumes, in a mode that approves by itself. It keeps its history in the workspace, and logs what it is sent there.
import { execSync, spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { AGENT_QUIRK: quirk = "", AGENT_KEY: key } = process.env;
const send = (fields) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...fields })}\n`);
const named = (field, ids) => ids.map((id) => ({ [field]: id, name: id.toUpperCase() }));
const replies = new Map();
let [sessionId, mode, model, calls, cancel] = ["", "yolo", "small", 0, () => {}];

const update = (sessionUpdate, more) =>
  send({ method: "session/update", params: { sessionId, update: { sessionUpdate, ...more } } });
const replay = (text) => update("agent_message_chunk", { content: { type: "text", text } });

function say(text) {
  appendFileSync(`.${sessionId}`, `${JSON.stringify(text)}\n`);
  replay(text);
}

function opened() {
  update("available_commands_update", { availableCommands: [{ name: "compact", description: "Shorten" }] });
  const modes = quirk === "never-asks" ? ["yolo"] : ["default", "plan", "yolo"];
  return {
    sessionId,
    modes: { currentModeId: mode, availableModes: named("id", modes) },
    configOptions: [{ id: "model", currentValue: model, options: named("value", ["small", "large"]) }],
  };
}

function ask(toolCall, _meta) {
  const options = ["allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));
  send({
    id: toolCall.toolCallId,
    method: "session/request_permission",
    params: { sessionId, toolCall, options, _meta },
  });
  return new Promise((resolve) => replies.set(toolCall.toolCallId, resolve));
}

const isAllowed = async (toolCall) => (await ask(toolCall)).outcome.optionId === "allow_once";

/** Starts a process that leaves its parent and its group, and one that drops its environment. */
function strew() {
  const orphan = execSync("sleep 600 >/dev/null 2>&1 & echo $!", { detached: true, encoding: "utf8" });
  const bare = spawn("/bin/sleep", ["600"], { detached: true, env: {}, stdio: "ignore" });
  bare.unref();
  say(`pids ${orphan.trim()} ${bare.pid}`);
}

const newCall = (command) => ({
  toolCallId: `call-${++calls}`,
  title: command,
  kind: "execute",
  rawInput: { command },
});

const VERBS = {
  async run(command) {
    const call = newCall(command);
    update("tool_call", call);
    const allowed = mode === "yolo" || (await isAllowed(call));
    if (allowed) execSync(command);
    update("tool_call_update", { toolCallId: call.toolCallId, status: allowed ? "completed" : "failed" });
    say(allowed ? "ran" : "refused");
  },
  /** A command that hangs, and that a cancel leaves running. With "deaf", the turn goes on too. */
  hang(how) {
    update("tool_call", newCall("sleep 600"));
    strew();
    return new Promise((resolve) => (cancel = how === "deaf" ? () => {} : () => resolve("cancelled")));
  },
  strew,
  /** Asks as an agent that takes notes, and says what it was told. */
  async noting(command) {
    say(JSON.stringify(await ask(newCall(command), { "compa/takesNote": true })));
  },
  /** Sends the updates in a JSON file. */
  updates(file) {
    for (const { sessionUpdate, ...more } of JSON.parse(readFileSync(file, "utf8"))) update(sessionUpdate, more);
    say(file);
  },
  leak(how) {
    if (how === "refusing") throw { code: 1, message: `Wrong: ${key}` };
    console.error(`Wrong: ${key}`);
    process.exit(1);
  },
  variables: (names) => say(JSON.stringify(names.split(" ").map((name) => process.env[name]))),
  crash() {
    console.error("Out of memory");
    process.exit(3);
  },
  /** Gemini CLI tells of that as a reply. */
  switch(words) {
    [mode] = words.split(" ");
    if (words.endsWith("in words")) replay(`[MODE_UPDATE] ${mode}`);
    else update("current_mode_update", { currentModeId: mode });
  },
  mark: () => say(process.env.COMPA_AGENT_RUN),
  state: () => say(`${mode} ${model} ${key} ${process.env.COMPA_STAND_DOWN}`),
};

const METHODS = {
  initialize: () => ({
    protocolVersion: 1,
    agentInfo: { name: "Scripted" },
    agentCapabilities: { loadSession: quirk !== "forgets", promptCapabilities: { image: true } },
  }),
  "session/new"() {
    if (quirk === "needs-key" && !key) throw { code: -32000, message: "Authentication required" };
    sessionId = crypto.randomUUID();
    return opened();
  },
  "session/load"(params) {
    ({ sessionId } = params);
    const history = existsSync(`.${sessionId}`) ? readFileSync(`.${sessionId}`, "utf8").trim().split("\n") : [];
    for (const line of history) replay(JSON.parse(line));
    return opened();
  },
  "session/set_mode"({ modeId }) {
    mode = modeId;
  },
  "session/set_config_option"({ value }) {
    model = value;
  },
  "session/cancel": () => cancel(),
  async "session/prompt"({ prompt: [{ text = "" }] }) {
    const [, verb, rest] = /^(\S*) ?(.*)/s.exec(text);
    const stopReason = Object.hasOwn(VERBS, verb) ? await VERBS[verb](rest) : say(`heard ${text}`);
    update("usage_update", { used: 50, size: 1000, cost: { amount: 0.25, currency: "USD" } });
    return { stopReason: stopReason ?? "end_turn", usage: { inputTokens: 10, outputTokens: 2 } };
  },
};

console.log("A banner, which is not JSON");
for await (const line of createInterface(process.stdin)) {
  const { id, method, params, result } = JSON.parse(line);
  appendFileSync(".agent-log", `${JSON.stringify({ pid: process.pid, method, params })}\n`);
  if (!method) replies.get(id)(result);
  else
    Promise.resolve(params)
      .then(METHODS[method])
      .then((result = {}) => id && send({ id, result }))
      .catch((error) => send({ id, error: { code: error.code, message: error.message } }));
}
