import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { on } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { pair, parseOffer, type Runtime } from "@compa/client";
import { ownerClient } from "@compa/client/node";
import { nodeRuntime } from "@compa/client/node-runtime";
import { RelayMessageSchema } from "@compa/proto/relay";
import { proofMac } from "@compa/serve/relay-proof";
import { nodePrimitives } from "@compa/tunnel/node";
import { WebSocket } from "ws";
import { compare, type Row, timed } from "./measure.ts";
import { askOnce } from "./requests.ts";
import { type Rig, type Server, stop } from "./rig.ts";

const TURN = 50;
const BRIDGES = 10_000;
const DIALS_AT_ONCE = 50;
const PING_EVERY_MS = 15_000;
/** Long enough for every bridge's heartbeat. */
const IDLE_MS = 20_000;

function issueToken({ compa, env }: Rig): string {
  return execFileSync(process.execPath, [compa, "relay", "token"], { env, encoding: "utf8" }).trim();
}

async function metric({ port }: Server, name: string): Promise<number> {
  const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  return Number.parseFloat(text.split(`\n${name} `)[1] ?? "");
}

/** Pairs a device whose calls all go to `port`. The result runs some work while that device allows every card. */
async function deviceAt(rig: Rig, port: number, host?: string) {
  const post: Runtime["post"] = (posting) => {
    if (new URL(posting.url).port !== String(port)) throw new Error("No route.");
    return nodeRuntime.post(posting);
  };
  const runtime = { ...nodeRuntime, post };
  const { url } = await ownerClient(rig.home).devices.createOffer({ host });
  const pairing = await pair(parseOffer(url), "Benchmark", runtime);
  return async <T>(work: () => Promise<T>): Promise<T> => {
    const connection = await rig.allowEverything(pairing, runtime);
    return work().finally(() => connection.close());
  };
}

/** The same bridge and the same asks, answered in turns by a device on each route. Only one is linked at a time. */
export async function relayRows(rig: Rig): Promise<Row[]> {
  const [bridge, relay] = await Promise.all([rig.startBridge(), rig.startRelay()]);
  const direct = await deviceAt(rig, bridge.port, "127.0.0.1");
  const { remote } = ownerClient(rig.home);
  await remote.setRelay({ url: `http://127.0.0.1:${relay.port}`, token: issueToken(rig) });
  const relayed = await deviceAt(rig, relay.port);
  const inTurns = (linked: typeof direct) => {
    const samples: number[] = [];
    const turn = async (): Promise<void> => {
      while (samples.length < TURN) samples.push(await timed(() => askOnce(rig)));
    };
    return async (): Promise<number> => {
      if (samples.length === 0) await linked(turn);
      return samples.shift() ?? Number.NaN;
    };
  };
  await compare(inTurns(relayed), inTurns(direct), 500, TURN);
  const at = await compare(inTurns(relayed), inTurns(direct), 500, TURN);
  await remote.clearRelay({});
  await Promise.all([stop(bridge), stop(relay)]);
  return [
    { name: "relay, round trip p50", unit: "ms", ...at(0.5), budget: 2 },
    { name: "relay, round trip p95", unit: "ms", ...at(0.95), budget: 2 },
  ];
}

/** All that an idle bridge does: it dials, proves a key of its own and pings. */
async function idleBridge({ port }: Server, token: string): Promise<WebSocket> {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/bridge`, { headers: { authorization: `Bearer ${token}` } });
  const { publicKey: key, agree } = nodePrimitives.keyPair(randomBytes(32));
  const hostname = "127.0.0.1";
  for await (const [data] of on(socket, "message")) {
    const { kind } = fromBinary(RelayMessageSchema, data);
    if (kind.case !== "challenge") break;
    const mac = proofMac(agree(kind.value.key), { challengeKey: kind.value.key, bridgeKey: key, hostname, token });
    const proof = create(RelayMessageSchema, { kind: { case: "proof", value: { key, mac, hostname } } });
    socket.send(toBinary(RelayMessageSchema, proof));
  }
  const pinging = setInterval(() => socket.ping(), PING_EVERY_MS);
  return socket.on("close", () => clearInterval(pinging));
}

/** The whole process's resident memory, shared out among the bridges. */
export async function relayLoadRow(rig: Rig): Promise<Row> {
  const relay = await rig.startRelay("--bridges-per-token", String(BRIDGES));
  const token = issueToken(rig);
  const sockets: WebSocket[] = [];
  while (sockets.length < BRIDGES) {
    sockets.push(...(await Promise.all(Array.from({ length: DIALS_AT_ONCE }, () => idleBridge(relay, token)))));
  }
  await sleep(IDLE_MS);
  if ((await metric(relay, "compa_relay_bridges")) !== BRIDGES) throw new Error("The relay dropped some bridges.");
  const resident = await metric(relay, "process_resident_memory_bytes");
  for (const socket of sockets) socket.terminate();
  await stop(relay);
  return { name: "relay, each of 10,000 idle bridges", unit: "kB", ours: resident / BRIDGES / 1000, budget: 40 };
}
