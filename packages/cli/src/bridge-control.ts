// Finds, starts and stops the bridge's process.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { parse } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isBridgeGone, type OwnerClient, ownerClient } from "@compa/client/node";
import type { GetStatusResponse as BridgeStatus } from "@compa/proto/bridge";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Context } from "./context.ts";
import { confirm } from "./terminal/confirm.ts";

const REPLY_MS = 5000;
const START_MS = 30_000;
const STOP_MS = 10_000;
const POLL_MS = 20;

export async function findBridge({ home }: Context): Promise<BridgeStatus | undefined> {
  try {
    return await ownerClient(home).bridge.getStatus({}, { timeoutMs: REPLY_MS });
  } catch (error) {
    if (isBridgeGone(error)) return undefined;
    if (ConnectError.from(error).code !== Code.DeadlineExceeded) throw error;
    throw new Error(
      `The bridge does not answer. End the "compa bridge" process, then run "compa". Its log is ${home.log}.`,
    );
  }
}

async function startBridge(context: Context): Promise<BridgeStatus> {
  const { installation, home } = context;
  const child = spawn(process.execPath, [installation.bin, "bridge"], {
    // Not the current folder, which could then not be unmounted or, on Windows, deleted.
    cwd: parse(home.dir).root,
    env: { ...process.env, COMPA_HOME: home.dir },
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
    for (const deadline = Date.now() + START_MS; !failed && Date.now() < deadline; await sleep(POLL_MS)) {
      const status = await findBridge(context);
      if (status) return status;
    }
    throw new Error(
      `The bridge did not start. ${complaint.trim() || `See ${home.log}, or run "compa bridge" to watch it.`}`,
    );
  } finally {
    child.stderr.destroy();
    child.unref();
  }
}

function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A process that has ended keeps its id until its parent collects it, which in a container may be never.
    return process.platform !== "linux" || !/\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** Resolves once the process is gone, with what it was. */
export async function stopBridge(context: Context): Promise<BridgeStatus | undefined> {
  const status = await findBridge(context);
  if (!status) return undefined;
  await ownerClient(context.home)
    .bridge.stop({}, { timeoutMs: REPLY_MS })
    .catch((error: unknown) => {
      if (!isBridgeGone(error)) throw error;
    });
  for (const deadline = Date.now() + STOP_MS; isAlive(status.pid); await sleep(POLL_MS)) {
    if (Date.now() > deadline) throw new Error(`The bridge did not stop. End process ${status.pid} yourself.`);
  }
  return status;
}

export async function restartBridge(context: Context): Promise<BridgeStatus> {
  await stopBridge(context);
  return startBridge(context);
}

export function versionGap({ installation }: Context, { version }: BridgeStatus): string | undefined {
  if (version === installation.version) return undefined;
  return `The running bridge is version ${version}, and this command is version ${installation.version}.`;
}

/** The running bridge, if any. One of another version is reported, and restarted only after a yes. */
export async function checkBridge(context: Context): Promise<BridgeStatus | undefined> {
  const status = await findBridge(context);
  const gap = status && versionGap(context, status);
  if (!gap) return status;
  console.error(gap);
  if (context.interactive && (await confirm("Restart the bridge now? Pending requests are kept."))) {
    return restartBridge(context);
  }
  console.error('Run "compa restart" when it suits you. Pending requests are kept.');
  return status;
}

/** For commands that need a bridge and do not start one: with none, their first call says so. */
export async function reachBridge(context: Context): Promise<OwnerClient> {
  await checkBridge(context);
  return ownerClient(context.home);
}

export async function ensureBridge(context: Context): Promise<OwnerClient> {
  if (!(await checkBridge(context))) await startBridge(context);
  return ownerClient(context.home);
}
