// Reads all of a stored home through the public calls of a built `compa`, goes on using it, and prints what it saw.
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Connection } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { CheckpointKind } from "@compa/proto/checkpoint";
import { PictureService } from "@compa/proto/picture";
import { PushService } from "@compa/proto/push";
import { run, startBridge, startModel, USER, until, WORKSPACE as workspace } from "./computer.ts";

/** What the bridge works out afresh, as opposed to what it has stored. */
const NOT_STORED = /^(\$typeName|description|words|cannotSend|cannotInterrupt|cursor|busy|problem|file)$/;

const [compa] = process.argv.slice(2);
const { pairing, time } = JSON.parse(readFileSync(`${USER}/phone.json`, "utf8"));
const bridge = await startBridge(compa, time);
const { away } = await bridge.bridge.getStatus({});
const { url: relay } = (await bridge.remote.getRemote({})).relay;
const seen = {
  away,
  relay,
  ...(await bridge.devices.listDevices({})),
  ...(await bridge.push.listSubscriptions({})),
  ...(await bridge.worktrees.listWorktrees({})),
  decisions: (await bridge.inbox.listDecisions({})).requests,
  settings: Object.fromEntries((await bridge.bridge.listSettings({})).settings.map(({ name, value }) => [name, value])),
  rules: await bridge.rules.listRules({}),
  workspaces: await bridge.workspaces.listWorkspaces({}),
  setup: await bridge.worktrees.setSetup({ workspace }),
  checkpoints: (await bridge.checkpoints.listCheckpoints({ workspace })).checkpoints,
  found: await bridge.sessions.search({ query: "price is 2" }),
  sessions: {},
  pictures: [],
};

const phone = new Connection(pairing, nodeRuntime, () => {});
seen.link = await until(() => phone.view.link.kind !== "connecting" && phone.view.link.kind);
seen.webPushKey = (await phone.call(PushService.method.getWebPushKey, {})).key;
for (const session of await bridge.listSessions()) {
  const { items } = await bridge.sessions.listItems({ session: session.id });
  seen.sessions[session.agent] = { session, items };
  for (const id of items.flatMap(({ kind }) => kind.value.pictures ?? []))
    seen.pictures.push(await phone.call(PictureService.method.getPicture, { session: session.id, id }));
}
const long = seen.sessions["claude-code"].items.find(({ kind }) => kind.case === "tool");
const { text } = await phone.readItem("attached", long.id);
seen.longOutput = [text.length, text.slice(-20)];

const { id } = seen.checkpoints.find(({ kind, session }) => kind === CheckpointKind.TURN && session === "attached");
const { digest } = await bridge.checkpoints.previewUndo({ id });
await bridge.checkpoints.undo({ id, digest, key: randomUUID() });
const names = readdirSync(workspace).filter((name) => !name.startsWith("."));
seen.undone = Object.fromEntries(names.map((name) => [name, readFileSync(join(workspace, name), "utf8")]));

if (seen.sessions.codra) {
  const heard = await startModel([]);
  const session = seen.sessions.codra.session.id;
  await bridge.driven.resumeSession({ session });
  await phone.sendFollowUp(session, "Go on");
  const { messages } = await until(() => heard[0]);
  seen.codraRemembers = ["What do my notes say?", "Not in git", "They are not in git."].filter((words) =>
    JSON.stringify(messages).includes(words),
  );
}

seen.errors = (await bridge.bridge.getDiagnostics({})).problems.filter(({ text }) => !/relay/i.test(text));
seen.verified = JSON.parse((await run(process.execPath, [compa, "log", "verify", "--json"])).stdout);

function plain(name) {
  const value = this[name];
  if (NOT_STORED.test(name) || value === "") return undefined;
  return value instanceof Uint8Array ? Buffer.from(value).toString("base64") : value;
}

process.stdout.write(JSON.stringify(seen, plain), () => process.exit(0));
