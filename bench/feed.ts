import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Connection, type Pairing, pair, parseOffer } from "@compa/client";
import { ownerClient } from "@compa/client/node";
import { nodeRuntime } from "@compa/client/node-runtime";
import { compare, type Row, timed } from "./measure.ts";
import { askOnce } from "./requests.ts";
import { Rig } from "./rig.ts";

export const UPDATES = 10_000;
const FEED_RUNS = 9;
const RECONNECT_RUNS = 200;
/** Each stores three entries, and with its session's that makes about 100. */
const FEW_REQUESTS = 33;

const promptOf = (sessionId: string) => ({ sessionId, prompt: [{ type: "text", text: `${UPDATES}` }] });
const lineOf = (method: string, params: object): string =>
  `${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`;

function pairDevice(rig: Rig): Promise<Pairing> {
  return pair(parseOffer(rig.offer("127.0.0.1")), "Benchmark", nodeRuntime);
}

/** Resolves once the device's inbox is current. */
function connect(pairing: Pairing): Promise<Connection> {
  return new Promise((resolve) => {
    const device = new Connection(pairing, nodeRuntime, ({ link }) => link.kind === "online" && resolve(device));
  });
}

/** Plays the editor, which reads all that the proxy passes on. */
function startEditor(rig: Rig) {
  const agent = [process.execPath, join(import.meta.dirname, "feed-agent.cjs")];
  const proxy = spawn(process.execPath, [rig.compa, "acp", "--", ...agent], { env: rig.env });
  const lines = createInterface(proxy.stdout);
  const call = (method: string, params: object): Promise<{ sessionId: string; agentInfo: { name: string } }> =>
    new Promise((resolve) => {
      lines.on("line", (line) => {
        if (!line.includes('"result"')) return;
        lines.removeAllListeners("line");
        resolve(JSON.parse(line).result);
      });
      proxy.stdin.write(lineOf(method, params));
    });
  return { call, close: () => once(proxy.stdin.end() && proxy, "exit") };
}

async function checkStored(rig: Rig, session: string): Promise<void> {
  const { sessions } = ownerClient(rig.home);
  const calls = new Set<string>();
  let page = "";
  do {
    const { items, earlier } = await sessions.listItems({ session, page });
    for (const { id, kind } of items) if (kind.case === "tool") calls.add(id);
    page = earlier;
  } while (page);
  if (calls.size !== UPDATES) throw new Error(`${calls.size} of ${UPDATES} tool calls were stored.`);
}

/** From the editor's prompt until a device that watches the session has the last call. */
async function feedOnce(rig: Rig, device: Connection, editor: ReturnType<typeof startEditor>, agent: string) {
  const { sessionId } = await editor.call("session/new", { cwd: rig.folder, mcpServers: [] });
  const session = `${agent}:${sessionId}`;
  while (!device.view.sessions.list.some(({ id }) => id === session)) await new Promise((next) => setTimeout(next, 5));
  let [onLoaded, onLast] = [() => {}, () => {}];
  const loaded = new Promise<void>((resolve) => (onLoaded = resolve));
  const last = new Promise<void>((resolve) => (onLast = resolve));
  const timeline = device.watchTimeline(session, ({ items }) => {
    const kind = items.at(-1)?.kind;
    if (kind?.case === "tool" && kind.value.title.startsWith(`Call ${UPDATES} `)) onLast();
    else onLoaded();
  });
  await loaded;
  const time = await timed(() => Promise.all([editor.call("session/prompt", promptOf(sessionId)), last]));
  timeline.close();
  await checkStored(rig, session);
  return time;
}

async function floorOnce(port: number): Promise<void> {
  const prompting = request({ host: "127.0.0.1", port, method: "POST" }).end(lineOf("session/prompt", promptOf("1")));
  const [response] = await once(prompting, "response");
  let count = 0;
  await once(
    createInterface(response).on("line", (line) => (count += JSON.parse(line).params ? 1 : 0)),
    "close",
  );
  if (count !== UPDATES) throw new Error(`The floor passed on ${count} of ${UPDATES} updates.`);
}

export async function startFeedFloor(rig: Rig): Promise<{ time(): Promise<number>; stop(): void }> {
  const floor = spawn(process.execPath, [join(import.meta.dirname, "feed-floor.cjs")], { env: rig.env });
  const [port] = await once(createInterface(floor.stdout), "line");
  return { time: () => timed(() => floorOnce(Number(port))), stop: () => floor.kill() };
}

export async function feedRow(rig: Rig): Promise<Row> {
  const device = await connect(await pairDevice(rig));
  const editor = startEditor(rig);
  const floor = await startFeedFloor(rig);
  try {
    const { agentInfo } = await editor.call("initialize", { protocolVersion: 1 });
    const at = await compare(() => feedOnce(rig, device, editor, agentInfo.name), floor.time, FEED_RUNS);
    return { name: "feed, 10,000 updates", unit: "ms", ...at(0.5), budget: 5 };
  } finally {
    floor.stop();
    device.close();
    await editor.close();
  }
}

/** `full` has a running bridge with 100,000 entries. The device comes with no cursor, as after the app was closed. */
export async function reconnectRow(full: Rig): Promise<Row> {
  const few = new Rig();
  try {
    symlinkSync(full.prefix, few.prefix);
    await few.startBridge();
    const answerer = await few.allowEverything();
    for (let count = 0; count < FEW_REQUESTS; count++) await askOnce(few);
    answerer.close();
    const reconnecting = (pairing: Pairing) => async (): Promise<number> => {
      const start = performance.now();
      const device = await connect(pairing);
      const time = performance.now() - start;
      device.close();
      return time;
    };
    const [ours, floor] = [reconnecting(await pairDevice(full)), reconnecting(await pairDevice(few))];
    // The new bridge's code is still cold, which would flatter the ratio.
    await compare(ours, floor, RECONNECT_RUNS / 2);
    const at = await compare(ours, floor, RECONNECT_RUNS);
    return { name: "feed, reconnect with 100,000 entries", unit: "ms", ...at(0.5), budget: 1.5 };
  } finally {
    few.remove();
  }
}
