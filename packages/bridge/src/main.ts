import { writeFileSync } from "node:fs";
import { findHome, type Home } from "@compa/local/home";
import { PLATFORM } from "@compa/local/platform";
import { callOnce } from "@compa/local/socket/call";
import { type BridgeOptions, startBridge } from "./bridge.ts";
import type { Bridge } from "./life.ts";

const TAKEOVER_MS = 10_000;
const RETRY_MS = 50;

async function runningPort(home: Home): Promise<number | undefined> {
  const call = { home, tokenFile: home.ownerToken, method: "BridgeService/GetStatus", input: {}, timeoutMs: 2000 };
  const status = await callOnce<{ port: number }>(call).catch(() => undefined);
  return status?.port;
}

/** Changing a flag voids the code cache, so this waits until the start is over. */
async function tuneEngine(): Promise<void> {
  const { setFlagsFromString } = await import("node:v8");
  // Under steady traffic V8 trades memory for speed, and a bridge would settle 45 MB higher for no gain that shows.
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
  // A request runs many functions once each, which Node 20 would take thousands of requests to optimise.
  // With a lower budget the compiler's threads slow the first hooks.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=4000");
}

/** The mark tells an editor that this was no crash. */
function exitOnPurpose(home: Home): void {
  try {
    writeFileSync(home.stopped, String(process.pid), { mode: 0o600 });
  } finally {
    process.exit(0);
  }
}

function runUntilSignal(bridge: Bridge, home: Home): void {
  setTimeout(tuneEngine, 200).unref();
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.on(signal, () => {
      bridge.log.info(`Stopping on ${signal}`);
      void bridge.stop().finally(() => exitOnPurpose(home));
    });
  }
  // All state that matters is committed before it is used, so serving on is safer than leaving agents unanswered.
  process.on("uncaughtException", (error) => bridge.log.error("Unexpected error", error));
}

/** `compa bridge`: prints the port of this user's bridge, and is that bridge unless one already runs. */
export async function runBridge(
  options: Pick<BridgeOptions, "port" | "version" | "webRoot" | "ratingThread" | "sweeper" | "ownProgram">,
): Promise<void> {
  const home = findHome();
  const desktop = process.env.COMPA_HEADLESS ? undefined : { platform: PLATFORM.name, env: process.env };
  // The lock's holder may be still starting, or already stopping; either way one of the two checks soon succeeds.
  for (const deadline = Date.now() + TAKEOVER_MS; Date.now() < deadline; ) {
    const bridge = await startBridge({
      ...options,
      home,
      desktop,
      onStopped: () => exitOnPurpose(home),
      onFailed: () => process.exit(2),
    });
    if (bridge) runUntilSignal(bridge, home);
    const port = bridge?.port ?? (await runningPort(home));
    if (port) {
      process.stdout.write(`${port}\n`);
      return;
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  throw new Error(`A bridge holds ${home.lock} but does not answer. End the "compa bridge" process, then try again.`);
}
