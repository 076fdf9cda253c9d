// The `compa` executable. It only picks a bundle, so that a hook or a bridge pays for no code but its own.
import { join } from "node:path";
import type * as AgentProgram from "@compa/agent/main";
import { version } from "../../../../package.json";
import type * as BridgeProgram from "../bridge-process.ts";
import { installationAt } from "../installation.ts";
import type * as CommandLine from "../program.ts";
import { loadBundle } from "./load-bundle.ts";

// It has done its work, and would turn each Electron app that an agent or a terminal starts into Node.
if (process.versions.electron) delete process.env.ELECTRON_RUN_AS_NODE;

const installation = installationAt(__dirname, version);
const [command, ...rest] = process.argv.slice(2);

function runBridge(port?: number): Promise<void> {
  return loadBundle<typeof BridgeProgram>(join(__dirname, "bridge")).serve(installation, port);
}

function runHook(): void {
  if (rest.length === 1 && !rest[0]?.startsWith("-")) require(installation.hook);
  // An agent reads stdout as a decision and exit code 2 as "block", so a wrong call uses neither.
  else console.error("Usage: compa hook AGENT, with the agent's payload on stdin.");
}

async function runCommand(): Promise<void> {
  // Any other spelling of `compa bridge` goes through the full parser, which ends up in runBridge too.
  const plainBridge = command === "bridge" && /^(?:--port[ =](\d{1,5}))?$/.exec(rest.join(" "));
  if (plainBridge && Number(plainBridge[1] ?? 0) <= 65_535) {
    return runBridge(plainBridge[1] === undefined ? undefined : Number(plainBridge[1]));
  }
  if (command === "agent" && rest.join(" ") === "--acp") {
    const options = { version, sweeper: installation.sweeper, env: process.env };
    return loadBundle<typeof AgentProgram>(join(__dirname, "agent")).serveAcp(options);
  }
  return loadBundle<typeof CommandLine>(join(__dirname, "cli")).run(installation, runBridge);
}

if (command === "hook") runHook();
else {
  runCommand().catch((error: unknown) => {
    console.error(error instanceof Error ? error.message : error);
    process.exit(2);
  });
}
