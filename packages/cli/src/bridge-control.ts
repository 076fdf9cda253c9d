// Finds, starts and stops the bridge's process.
import { spawn } from "node:child_process";
import { parse } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isBridgeGone } from "@compa/client/node/failures";
import { messageOf } from "@compa/local/errors";
import { MARK_VARIABLE } from "@compa/local/processes/mark";
import { OWN_NODE_ENV } from "@compa/local/processes/own-node";
import { isRunning } from "@compa/local/processes/running";
import { callOnce } from "@compa/local/socket/call";
import type { GetStatusResponse } from "@compa/proto/bridge";
import type { Context } from "./context.ts";
import { newestCopy } from "./copies.ts";
import { confirm } from "./terminal/confirm.ts";

const REPLY_MS = 5000;
const START_MS = 30_000;
/** launchd starts a service at most every 10 seconds. */
const SERVICE_START_MS = 15_000;
const STOP_MS = 10_000;
const POLL_MS = 20;

type BridgeStatus = Omit<GetStatusResponse, "$typeName">;

/** Nothing if the bridge is gone. */
async function callBridge<Output>({ home }: Context, method: "GetStatus" | "Stop"): Promise<Output | undefined> {
  const call = { home, tokenFile: home.ownerToken, method: `BridgeService/${method}`, input: {}, timeoutMs: REPLY_MS };
  try {
    return await callOnce<Output>(call);
  } catch (error) {
    if (isBridgeGone(error)) return undefined;
    throw new Error(
      `The bridge in ${home.dir} cannot be reached: ${messageOf(error)}\nIf that stays so, end the "compa bridge" process and run "compa".`,
    );
  }
}

export async function findBridge(context: Context): Promise<BridgeStatus | undefined> {
  const given = await callBridge<Partial<BridgeStatus>>(context, "GetStatus");
  // Protobuf's JSON leaves out zero values.
  return given && { pid: 0, port: 0, version: "", pending: 0, away: false, paused: false, drivenTurns: 0, ...given };
}

async function awaitBridge(context: Context, ms: number, failed = () => false): Promise<BridgeStatus | undefined> {
  for (const deadline = Date.now() + ms; !failed() && Date.now() < deadline; await sleep(POLL_MS)) {
    const status = await findBridge(context);
    if (status) return status;
  }
  return undefined;
}

export function awaitServiceBridge(context: Context): Promise<BridgeStatus | undefined> {
  return awaitBridge(context, SERVICE_START_MS);
}

/** `spawned`: it is the process that this call made, not a service's or one that won the start. */
type StartedBridge = BridgeStatus & { spawned?: boolean };

async function spawnBridge(context: Context): Promise<StartedBridge> {
  const { installation, home } = context;
  const child = spawn(process.execPath, [installation.bin, "bridge"], {
    // Not the current folder, which could then not be unmounted or, on Windows, deleted.
    cwd: parse(home.dir).root,
    env: { ...(context.env ?? process.env), ...OWN_NODE_ENV, COMPA_HOME: home.dir },
    detached: true,
    windowsHide: true,
    stdio: ["ignore", "ignore", "pipe"],
  });
  let complaint = "";
  let failed = false;
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint += text;
  });
  child.on("error", (error) => {
    complaint = error.message;
  });
  // Exit code 0 means that another bridge won the start, and that one serves as well.
  child.on("close", (code) => {
    failed = code !== 0;
  });
  try {
    const status = await awaitBridge(context, START_MS, () => failed);
    if (status) return { ...status, spawned: status.pid === child.pid };
    throw new Error(
      `The bridge did not start. ${complaint.trim() || `See ${home.log}, or run "compa bridge" to watch it.`}`,
    );
  } finally {
    child.stderr.destroy();
    child.unref();
  }
}

/** Through the service if there is one, so that a crash is followed by a restart. */
export async function startBridge(given: Context): Promise<StartedBridge> {
  const context = { ...given, installation: newestCopy(given) };
  const { installedService, startService } = await import("./service/service.ts");
  const service = installedService(context.home);
  if (!service) return spawnBridge(context);
  const status = await startService(context, service).then(
    () => awaitServiceBridge(context),
    () => undefined,
  );
  if (!status) console.error('The service did not start the bridge, so it starts without. See "compa doctor".');
  return status ?? spawnBridge(context);
}

/** Resolves once the process is gone, with what it was. */
export async function stopBridge(context: Context): Promise<BridgeStatus | undefined> {
  const status = await findBridge(context);
  if (!status) return undefined;
  await callBridge(context, "Stop");
  for (const deadline = Date.now() + STOP_MS; isRunning(status.pid); await sleep(POLL_MS)) {
    if (Date.now() > deadline) throw new Error(`The bridge did not stop. End process ${status.pid} yourself.`);
  }
  return status;
}

/** What a restart would cut off, in a sentence. Empty if it loses nothing. */
function restartLoss({ drivenTurns }: BridgeStatus): string {
  if (process.env[MARK_VARIABLE])
    return "This command runs under a bridge, which would end it as it stops, before a new one has started.";
  if (drivenTurns === 0) return "";
  const turns = drivenTurns === 1 ? "the turn of an agent" : `the turns of ${drivenTurns} agents`;
  return `A restart would cut off ${turns} that the bridge runs.`;
}

/** Throws unless a restart loses nothing, or the person says yes to what it does. */
export async function agreeToRestart(
  context: Context,
  otherwise = 'Try again later, or run "compa stop" first.',
): Promise<void> {
  const status = await findBridge(context);
  const loss = status && restartLoss(status);
  if (!loss || (context.interactive && (await confirm(`${loss} Go on?`)))) return;
  throw new Error(`${loss} The bridge was left running. ${otherwise}`);
}

export async function restartBridge(context: Context): Promise<BridgeStatus> {
  await stopBridge(context);
  return startBridge(context);
}

export function versionGap(context: Context, { version }: BridgeStatus): string | undefined {
  const { installation } = context;
  if (version === installation.version || version === newestCopy(context).version) return undefined;
  return `The running bridge is version ${version}, and this command is version ${installation.version}.`;
}

/** The running bridge, if any. One of another version is reported, and restarted only after a yes. */
export async function checkBridge(context: Context): Promise<BridgeStatus | undefined> {
  const status = await findBridge(context);
  const gap = status && versionGap(context, status);
  if (!gap) return status;
  console.error(gap);
  const cost = restartLoss(status) || "Pending requests are kept.";
  if (context.interactive && (await confirm(`Restart the bridge now? ${cost}`))) return restartBridge(context);
  console.error(`Run "compa restart" when it suits you. ${cost}`);
  return status;
}
