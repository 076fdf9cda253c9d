// Uses a built `compa` until its home holds every kind of thing that it stores. make.ts runs this.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Connection, pair, parseOffer } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { callUntilAnswered } from "@compa/local/socket/call";
import { Scope } from "@compa/proto/device";
import { Channel, PushService } from "@compa/proto/push";
import { RuleDecision, RuleKind } from "@compa/proto/rule";
import { SessionState } from "@compa/proto/session";
import { home, MODEL_PORT, run, startBridge, startModel, USER, until, WORKSPACE as workspace } from "./computer.ts";

const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const [compa] = process.argv.slice(2);
const put = (name, text) => writeFileSync(join(workspace, name), text);
const call = (method, input) =>
  callUntilAnswered(
    { home, tokenFile: home.askToken, method, input: { key: randomUUID(), ...input }, timeoutMs: 60_000 },
    () => {},
  );

function hook(name, changes = {}) {
  const captured = JSON.parse(readFileSync(join(import.meta.dirname, `../payloads/claude-code/${name}.json`), "utf8"));
  const payload = JSON.stringify({ ...captured, session_id: "attached", cwd: workspace, ...changes });
  return call("AskService/Hook", { agent: "claude-code", payload, startedAt: Date.now() });
}

async function answer(asking, optionId, text = "") {
  const { id, digest } = await until(async () => {
    for await (const { event } of bridge.inbox.watch({})) {
      if (event.case === "opened") return event.value;
      if (event.case === "synced") return undefined;
    }
  });
  await bridge.inbox.answer({ requestId: id, digest, optionId, text });
  await asking;
}

async function drive(agent, prompt, more = {}) {
  const { session } = await bridge.driven.startSession({ key: randomUUID(), workspace, agent, prompt, ...more });
  await until(async () =>
    (await bridge.listSessions()).some(({ id, state }) => id === session && state === SessionState.DONE),
  );
  await bridge.driven.stopSession({ session });
}

async function pairPhone(name, terms) {
  const { url } = await bridge.devices.createOffer({ host: "127.0.0.1", ...terms });
  const pairing = await pair(parseOffer(url), name, nodeRuntime);
  return { pairing, id: (await bridge.devices.listDevices({})).devices.find((one) => one.name === name).id };
}

for (const folder of [workspace, "/srv/bin"]) mkdirSync(folder, { recursive: true });
const scripted = `#!/bin/sh\nexec '${process.execPath}' '${join(import.meta.dirname, "../driven-agent.mjs")}'\n`;
writeFileSync("/srv/bin/gemini", scripted, { mode: 0o755 });
put("price.js", "export const price = 1;\n");
for (const words of [
  "init -qb main --template=",
  "add .",
  "-c user.name=Dev -c user.email=dev@example.com commit -qm First",
])
  await run("git", words.split(" "), { cwd: workspace });
put("notes.txt", "Not in git\n");
const bridge = await startBridge(compa);

await bridge.bridge.changeSetting({ name: "retention-days", value: "90" });
await bridge.bridge.changeSetting({ name: "keep-awake", value: "off" });
await bridge.workspaces.addRoot({ folder: workspace });
await bridge.worktrees.setSetup({ workspace, command: "true" });
await bridge.rules.addRule({
  rule: { decision: RuleDecision.ALLOW, kind: RuleKind.SHELL, pattern: "make test *", workspace },
});
await bridge.rules.addRule({ rule: { decision: RuleDecision.DENY, kind: RuleKind.READ, pattern: "*.pem" } });

await call("AskService/Ask", { workspace, action: { shell: { command: "make test" } } });
await answer(
  call("AskService/Ask", { workspace, action: { shell: { command: "git push --force" } } }),
  "deny",
  "Open a pull request",
);

const shot = { type: "content", content: { type: "image", mimeType: "image/png", data: PICTURE } };
const updates = [
  { sessionUpdate: "tool_call", toolCallId: "shot", title: "Take a screenshot", status: "completed", content: [shot] },
];
writeFileSync("/srv/updates.json", JSON.stringify(updates));
await drive("gemini", "updates /srv/updates.json", {
  worktree: true,
  photos: [{ data: Buffer.from(PICTURE, "base64") }],
});

if ((await bridge.driven.listAgents({})).agents.some(({ name }) => name === "codra")) {
  await startModel([{ tool: "read_file", input: { path: "notes.txt" } }, { text: "They are not in git." }]);
  writeFileSync(
    home.codraSettings,
    JSON.stringify({ baseUrl: `http://127.0.0.1:${MODEL_PORT}/v1`, model: "scripted" }),
  );
  await drive("codra", "What do my notes say?");
}

await hook("user-prompt-submit", { prompt: "Raise the price ☕" });
const tool_input = { command: "sed -i s/1/2/ price.js && rm notes.txt && touch new.txt" };
await hook("pre-tool-use-bash", { tool_input });
await answer(hook("permission-request-bash", { tool_input }), "allow");
put("price.js", "export const price = 2;\n");
put("new.txt", "");
rmSync(join(workspace, "notes.txt"));
await hook("post-tool-use-bash", { tool_input, tool_response: { stdout: `${"a long line\n".repeat(6000)}the end` } });
await hook("stop", { last_assistant_message: "The price is 2." });
await until(async () =>
  (await bridge.checkpoints.listCheckpoints({ session: "attached" })).checkpoints.every(({ open }) => !open),
);
await hook("session-end");

const phone = await pairPhone("Pixel", { scope: Scope.DRIVE });
await pairPhone("Teammate", { scope: Scope.WATCH, workspaces: [workspace] });
await bridge.devices.revokeDevice({ id: (await pairPhone("Lost", {})).id });
await bridge.devices.grantTerminal({ id: phone.id, granted: true });
// The key for Web Push is made when it is first asked for.
const link = new Connection(phone.pairing, nodeRuntime, () => {});
await until(() => link.view.link.kind === "online");
await link.call(PushService.method.getWebPushKey, {});
link.close();
await bridge.push.setPushServer({ channel: Channel.NTFY, url: "http://127.0.0.1:9200" });
await bridge.push.subscribe({ deviceId: phone.id, channel: { case: "ntfy", value: {} } });
await bridge.push.setQuietHours({ deviceId: phone.id, quietHours: { start: 1320, end: 420 } });
await bridge.rules.setAutopilot({ on: true });
await bridge.inbox.setAway({ away: true });

const onRelay = { env: { ...process.env, COMPA_HOME: "/srv/relay" } };
const token = (await run(process.execPath, [compa, "relay", "token"], onRelay)).stdout.trim();
await once(
  spawn(process.execPath, [compa, "relay", "--listen", "127.0.0.1", "--port", "9300"], onRelay).stdout,
  "data",
);
await bridge.remote.setRelay({ url: "http://127.0.0.1:9300", token });
await bridge.stop();
writeFileSync(`${USER}/phone.json`, JSON.stringify({ pairing: phone.pairing, time: Date.now() }));
process.exit(0);
