import { randomBytes } from "node:crypto";
import { on, once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { pair, parseOffer } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { RelayMessageSchema } from "@compa/proto/relay";
import { RelayState } from "@compa/proto/remote";
import { OpenRequestSchema, TunnelService } from "@compa/proto/tunnel";
import { startRelay } from "@compa/relay/relay";
import { proofMac } from "@compa/serve/relay-proof";
import { relayAddress } from "@compa/tunnel";
import { nodePrimitives } from "@compa/tunnel/node";
import { createClient } from "@connectrpc/connect";
import { encodeEnvelope } from "@connectrpc/connect/protocol";
import { createConnectTransport } from "@connectrpc/connect-node";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { Tokens } from "../../relay/src/tokens.ts";
import { openPhone } from "./devices-rig.ts";
import { scratchFolder } from "./harness.ts";

/** A real relay in this process, on loopback, with one token. It stops with the test. */
export async function startTestRelay(options = {}) {
  const webRoot = scratchFolder();
  writeFileSync(join(webRoot, "index.html"), "<!doctype html><title>App</title>");
  const folder = scratchFolder();
  const logged: string[] = [];
  const settings = { listen: "127.0.0.1", webRoot, tokens: folder, log: (line) => logged.push(line), ...options };
  let running = await startRelay({ port: 0, ...settings });
  onTestFinished(() => running.drain());
  const { port } = running;
  const url = `http://127.0.0.1:${port}`;
  const tokens = new Tokens(folder);
  const metrics = async () => (await fetch(`${url}/metrics`)).text();
  return {
    port,
    url,
    tokens,
    token: tokens.issue("test"),
    logged,
    metrics,
    metric: async (name) => Number((await metrics()).split(`\ncompa_relay_${name} `)[1].split("\n")[0]),
    drain: () => running.drain(),
    async start() {
      running = await startRelay({ port, ...settings });
    },
    /** TunnelService at an address, through the Connect library's own client. */
    tunnel: (address) =>
      createClient(TunnelService, createConnectTransport({ httpVersion: "1.1", baseUrl: `${url}/b/${address}` })),
    /** An Open call whose response nobody reads yet. */
    async openUnread(address) {
      const headers = { "content-type": "application/connect+proto" };
      const path = `${url}/b/${address}/${TunnelService.typeName}/Open`;
      const call = request(path, { method: "POST", headers, agent: false }).on("error", () => {});
      onTestFinished(() => call.destroy());
      call.end(
        encodeEnvelope(0, toBinary(OpenRequestSchema, create(OpenRequestSchema, { record: Buffer.from("hi") }))),
      );
      return (await once(call, "response"))[0].on("error", () => {});
    },
  };
}

export async function relayState(bridge): Promise<string> {
  const { relay } = await bridge.owner.remote.getRemote({});
  return relay ? RelayState[relay.state].toLowerCase() : "local";
}

export function relayBecomes(bridge, state: string) {
  return expect.poll(() => relayState(bridge), { interval: 20 }).toBe(state);
}

/** A phone that knows of no way to the bridge but the relay. */
export async function pairThroughRelay(bridge) {
  const offer = parseOffer((await bridge.owner.devices.createOffer({})).url);
  const relayOnly = { ...nodeRuntime, post: (posting) => nodeRuntime.post(withoutDirectRoute(posting)) };
  const phone = openPhone(await pair(offer, "Pixel", relayOnly), relayOnly);
  await phone.becomes("online");
  return phone;
}

function withoutDirectRoute(posting) {
  if (!posting.url.includes("/b/")) throw new Error("No route.");
  return posting;
}

/** Either end of the relay's protocol, played by a test. */
export function playOn(socket: WebSocket) {
  onTestFinished(() => socket.terminate());
  const messages = on(socket, "message");
  const send = (kind) => socket.send(toBinary(RelayMessageSchema, create(RelayMessageSchema, { kind })));
  const next = async () => fromBinary(RelayMessageSchema, (await messages.next()).value[0]).kind.value;
  return {
    socket,
    send,
    next,
    closed: new Promise((resolve) => socket.on("close", resolve)),
    frame: (link, kind) => send({ case: "frame", value: { link, kind } }),
  };
}

export function newKey() {
  return nodePrimitives.keyPair(randomBytes(32));
}

/** Dials as a bridge and sends a proof. `claim` replaces parts of it. */
export async function playBridge(relay, { key = newKey(), token = relay.token, ...claim } = {}) {
  const headers = { authorization: `Bearer ${token}` };
  const player = playOn(new WebSocket(`ws://127.0.0.1:${relay.port}/bridge`, { headers }));
  const { key: challengeKey } = await player.next();
  const { bridgeKey = key.publicKey, hostname = "127.0.0.1" } = claim;
  const mac = claim.mac ?? proofMac(key.agree(challengeKey), { challengeKey, bridgeKey, hostname, token });
  player.send({ case: "proof", value: { key: bridgeKey, mac, hostname } });
  const outcome = await Promise.race([player.next().then(() => "admitted"), player.closed]);
  return { ...player, key, mac, outcome, address: relayAddress(bridgeKey, hostname) };
}
