// Registers and starts this home's service. It does not wait for a bridge: bridge-control.ts does.

import { execFile } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { commandLauncherPath } from "@compa/bridge/launcher";
import { defaultHomeFolder, type Home } from "@compa/local/home";
import { PLATFORM } from "@compa/local/platform";
import { shortHash } from "@compa/local/text/short-hash";
import type { Context } from "../context.ts";
import { pointLauncher } from "../launcher.ts";
import type { Call, Plan, Service } from "./definition.ts";
import { launchdService } from "./launchd.ts";
import { logonTask } from "./logon-task.ts";
import { systemdService } from "./systemd.ts";

const CALL_MS = 20_000;

const SERVICES: Partial<Record<NodeJS.Platform, (plan: Plan) => Service>> = {
  linux: systemdService,
  darwin: launchdService,
  win32: logonTask,
};

/** Each home has its own, so that trying one out never touches another's. Windows shares task names among users. */
function serviceName({ dir }: Home): string {
  if (PLATFORM.posix && dir === defaultHomeFolder()) return "code-compa";
  return `code-compa-${shortHash(dir, 8)}`;
}

/** Undefined on a system whose manager we do not know. */
export function serviceOf(home: Home): Service | undefined {
  const plan = { name: serviceName(home), home, launcher: commandLauncherPath(home) };
  return SERVICES[PLATFORM.name]?.({ ...plan, node: process.execPath, env: process.env });
}

export function installedService(home: Home): Service | undefined {
  const service = serviceOf(home);
  return service && existsSync(service.file) ? service : undefined;
}

/** Resolves with why the call failed, or with "" if it did not. */
export function attempt([program, ...args]: Call): Promise<string> {
  // `launchctl print` is wordy.
  const options = { timeout: CALL_MS, windowsHide: true, maxBuffer: 64 * 1024 * 1024 };
  return new Promise((resolve) => {
    execFile(program, args, options, (error, _, stderr) => {
      const reason = error?.code === "ENOENT" ? "it is not installed" : stderr.trim() || "it failed";
      resolve(error ? `${[program, ...args].join(" ")}: ${reason}` : "");
    });
  });
}

async function perform(clearing: Call[], calls: Call[]): Promise<void> {
  for (const call of clearing) await attempt(call);
  for (const call of calls) {
    const failure = await attempt(call);
    if (failure) throw new Error(failure);
  }
}

export async function registerService(context: Context, service: Service): Promise<void> {
  await pointLauncher(context);
  for (const [path, content] of Object.entries(service.contents())) {
    mkdirSync(dirname(path), { recursive: true });
    // launchd refuses a file that others may write, and a proxy's URL may hold a password. An older file keeps its mode.
    rmSync(path, { force: true });
    writeFileSync(path, content, { mode: 0o600 });
  }
  await perform(service.clear.beforeRegister, service.register);
}

export async function startService(context: Context, service: Service): Promise<void> {
  // The launcher may still name the Node or the package from before an upgrade.
  await pointLauncher(context);
  await perform(service.clear.beforeStart, [service.start]);
}

/** Its files go even if the manager is out of reach. Resolves with the manager's complaint, if it had one. */
export async function unregisterService(service: Service): Promise<string> {
  const failure = await attempt(service.unregister);
  for (const file of [service.file, ...service.otherFiles]) rmSync(file, { force: true });
  return failure;
}
