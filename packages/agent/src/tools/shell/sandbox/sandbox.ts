// A session's sandbox: its private temporary folder, its proxy, and the rules for each command.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Writable } from "node:stream";
import { promisify } from "node:util";
import { PLATFORM, type Platform } from "@compa/local/platform";
import { quoted } from "@compa/local/text/quoted";
import { attempt, status } from "@compa/risk/disk";
import type { Site } from "../../tool.ts";
import { splitLoaders, trustedPath } from "../../trusted.ts";
import { bashOf, type Command, type Launch, posixLaunch, RUN_COMMAND } from "../launch.ts";
import { GitGuard } from "./git-guard.ts";
import { linuxWalls, NAMESPACE_ADVICE } from "./linux.ts";
import { type Admit, HostProxy } from "./proxy.ts";
import { secretPaths, withoutSecrets } from "./secrets.ts";
import { NoSandbox, type Walls } from "./walls.ts";
import { worktreeFolders } from "./worktree.ts";

const TRIAL_MS = 20_000;
/** The usual places of these are read-only. */
const CACHES = ["npm_config_cache", "YARN_CACHE_FOLDER", "PIP_CACHE_DIR", "UV_CACHE_DIR", "GOCACHE"];
const PROXY_VARIABLES = ["http_proxy", "https_proxy", "all_proxy"];
/**
 * It waits for our end of a pipe to close, so the folder also goes after a kill -9. It leaves its parent, since the
 * bridge kills all that descends from an agent.
 */
const REMOVE_AT_END = '(read -r _ <&3; chmod -R u+rwx "$0"; rm -rf "$0" || { sleep 1; rm -rf "$0"; }) &';

interface Confined {
  launch: Launch;
  /** Call it when the command has ended. Returns what the model should be told. */
  release(): string[];
}

export interface Sandbox {
  confine(command: Command, admit: Admit): Promise<Confined>;
  inside: Walls["inside"];
  close(): Promise<void>;
}

function proxyEnvironment(port: number, password: string): NodeJS.ProcessEnv {
  const address = `http://codra:${password}@127.0.0.1:${port}`;
  const lower = [
    ...PROXY_VARIABLES.map((name) => [name, address] as const),
    ["no_proxy", "localhost,127.0.0.1,::1,0.0.0.0"] as const,
  ];
  const both = lower.flatMap(([name, value]) => [name, name.toUpperCase()].map((each) => [each, value]));
  // npm prefers its own settings, which would name a proxy that is out of reach.
  return {
    ...Object.fromEntries(both),
    npm_config_proxy: address,
    npm_config_https_proxy: address,
    NODE_USE_ENV_PROXY: "1",
  };
}

/** All sessions' folders are in one, which is hidden, so that each sees only its own. */
function sessionsFolder(): string {
  const temp = realpathSync(tmpdir());
  const folder = join(temp, `codra-${process.getuid?.()}`);
  attempt(() => mkdirSync(folder, { mode: 0o700 }));
  const stats = status(folder);
  // Anyone could have taken the name first.
  const isOurs = stats?.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
  return isOurs ? folder : mkdtempSync(`${folder}-`);
}

async function wallsFor(platform: Platform, site: Site, folder: string, proxy: HostProxy): Promise<Walls> {
  if (platform.name === "linux") return linuxWalls(site, folder, proxy);
  return (await import("./macos.ts")).macosWalls(site, proxy);
}

/** Throws NoSandbox unless a command has been seen to run in it. */
export async function openSandbox(site: Site, allowedHosts: string[], platform: Platform = PLATFORM): Promise<Sandbox> {
  if (platform.name !== "linux" && platform.name !== "darwin") {
    throw new NoSandbox(`To get one, run Codra ${platform.posix ? "on Linux or macOS" : "in WSL 2"}.`);
  }
  const bash = bashOf(site);
  const folder = mkdtempSync(`${sessionsFolder()}/`);
  const temp = join(folder, "tmp");
  mkdirSync(temp);
  const env = { PATH: `/usr/bin:/bin:${trustedPath(site)}` };
  const remover = spawn("/bin/sh", ["-c", REMOVE_AT_END, folder], {
    cwd: "/",
    env,
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  const removed = once(remover, "close").catch(() => {});
  const proxy = new HostProxy(allowedHosts);
  let opened: Walls | undefined;
  const close = async (): Promise<void> => {
    proxy.close();
    await opened?.close?.();
    const pipe = remover.stdio[3];
    if (pipe instanceof Writable) pipe.on("error", () => {}).end();
    await removed;
  };
  try {
    opened = await wallsFor(platform, site, folder, proxy);
    // With no rule that comes from the workspace, so that nothing in it can switch the sandbox off.
    const trial = await opened.around("true", { writable: [temp], sockets: temp, readOnly: [], hidden: [] }, "");
    await promisify(execFile)(bash, ["--norc", "-c", `exec ${trial}`], { cwd: "/", env, timeout: TRIAL_MS });
  } catch (error) {
    await close();
    if (error instanceof NoSandbox || !(error instanceof Error)) throw error;
    const advice = platform.name === "linux" ? NAMESPACE_ADVICE : "Start Codra outside any other sandbox.";
    throw new NoSandbox(`It could not start (${error.message.trim().split("\n").at(-1)?.slice(0, 200)}). ${advice}`);
  }
  const walls = opened;
  const confine = async (command: Command, admit: Admit): Promise<Confined> => {
    const writable = [site.workspace, ...worktreeFolders(site.workspace)];
    const guard = new GitGuard(site, writable);
    const hidden = [dirname(folder), ...secretPaths(site)];
    const rules = { writable: [...writable, temp], sockets: temp, readOnly: [...guard.readOnly], hidden };
    const { password, revoke } = proxy.enrol(admit);
    // The programs that build the sandbox would heed these too, so they are set only once it stands.
    const { loaders, rest } = splitLoaders(withoutSecrets(site.env));
    const late = [...loaders, ["TMPDIR", temp]].map((variable) => quoted(variable.join("=")));
    const line = await walls.around(`export ${late.join(" ")}; ${RUN_COMMAND}`, rules, password);
    const launch = posixLaunch(site, command, line, {
      ...rest,
      ...Object.fromEntries(CACHES.map((name) => [name, join(temp, "caches", name)])),
      ...proxyEnvironment(walls.proxyPort, password),
    });
    const endWatch = guard.watch();
    const release = (): string[] => {
      revoke();
      return endWatch();
    };
    return { launch: { ...launch, supervises: platform.name === "linux" }, release };
  };
  return { confine, inside: walls.inside, close };
}
