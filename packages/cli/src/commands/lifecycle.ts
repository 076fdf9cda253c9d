import { existsSync } from "node:fs";
import { ownerClient } from "@compa/client/node";
import { readToken } from "@compa/local/home";
import { setAsideNotes } from "@compa/local/set-aside";
import { agreeToRestart, checkBridge, restartBridge, stopBridge } from "../bridge-control.ts";
import type { Context } from "../context.ts";
import { relayJson, relayStatus, relayText } from "../relay-status.ts";
import { count, printJson } from "../terminal/text.ts";
import { PAUSED } from "./pause.ts";

export async function status(context: Context): Promise<void> {
  const bridge = await checkBridge(context);
  const relay = bridge && (await relayStatus(ownerClient(context.home)));
  if (context.json) {
    const { pid = null, port = null, version = null, pending = null, away = null, paused = null } = bridge ?? {};
    printJson({ running: bridge !== undefined, pid, port, version, pending, away, paused, relay: relayJson(relay) });
  } else if (bridge) {
    console.log(`The bridge is running: version ${bridge.version}, port ${bridge.port}, process ${bridge.pid}.`);
    console.log(`${count(bridge.pending, "request")} waiting. Away is ${bridge.away ? "on" : "off"}.`);
    if (relay) console.log(relayText(relay));
    if (bridge.paused) console.log(PAUSED);
  } else console.log('The bridge is not running. Start it with "compa".');
  for (const note of setAsideNotes(context.home)) console.error(note);
}

export async function stop(context: Context): Promise<void> {
  const stopped = await stopBridge(context);
  const kept = stopped?.pending ? ` It keeps ${count(stopped.pending, "pending request")} for its next start.` : "";
  const cut =
    stopped?.drivenTurns &&
    ` That cut off ${count(stopped.drivenTurns, "turn")} of its own agents: "compa send" goes on. It keeps other agents' requests.`;
  console.log(stopped ? `The bridge has stopped.${cut || kept}` : "The bridge was not running.");
}

export async function restart(context: Context, { force = false }: { force?: boolean }): Promise<void> {
  if (!force) await agreeToRestart(context, 'To restart all the same, run "compa restart --force".');
  const { version, port } = await restartBridge(context);
  console.log(`The bridge is running: version ${version}, port ${port}.`);
}

export async function token(context: Context): Promise<void> {
  await checkBridge(context);
  const file = context.home.ownerToken;
  if (!existsSync(file)) throw new Error('There is no token until a bridge has run. Start one with "compa".');
  console.log(readToken(file));
}
