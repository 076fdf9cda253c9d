// bubblewrap, with the library's mounts, in the session's network namespace and under our filter of system calls.
import { createHash } from "node:crypto";
import { closeSync, existsSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  cleanupBwrapMountPoints,
  wrapCommandWithSandboxLinux,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js";
import { quoted } from "@compa/local/text/quoted";
import { status } from "@compa/risk/disk";
import { type Site, ToolError } from "../../tool.ts";
import { trustedPath, trustedProgram } from "../../trusted.ts";
import { bashOf } from "../launch.ts";
import { socketFence } from "./landlock.ts";
import { Namespace, PROXY_PORT, type Programs } from "./namespace.ts";
import type { HostProxy } from "./proxy.ts";
import { seccompFilter } from "./seccomp.ts";
import { standInFor } from "./secrets.ts";
import { asIfIn, NoSandbox, type Rules, type Walls } from "./walls.ts";

const PACKAGES = { bwrap: "bubblewrap", socat: "socat", nsenter: "util-linux" };
const FILTER_DESCRIPTOR = 8;

export const NAMESPACE_ADVICE =
  "Allow unprivileged user namespaces: on Ubuntu with an AppArmor profile for bwrap, elsewhere with the sysctl user.max_user_namespaces, and in a container with its security options.";

function findPrograms(site: Site): Programs {
  const [bwrap, socat, nsenter] = Object.keys(PACKAGES).map((name) => trustedProgram(site, name));
  if (bwrap && socat && nsenter) return { bash: bashOf(site), bwrap, socat, nsenter };
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (trustedProgram(site, program) ? [] : name));
  throw new NoSandbox(`To get one, install ${missing.join(" and ")}, as with: sudo apt install ${missing.join(" ")}`);
}

/** By itself the library makes a hidden file unreadable, at which Yarn, Gradle and others give up. */
function masked(realPath: string, folder: string): { realPath: string; fakePath: string } {
  const text = standInFor(realPath);
  const fakePath = join(folder, createHash("sha256").update(text).digest("hex"));
  if (!existsSync(fakePath)) writeFileSync(fakePath, text);
  return { realPath, fakePath };
}

/** bubblewrap's arguments, as a shell's words. */
async function mounts(site: Site, folder: string, script: string, rules: Rules): Promise<string> {
  const files = new Set(rules.hidden.filter((path) => status(path)?.isFile()));
  // In its current folder the library would leave an empty .bashrc, .mcp.json and so on for as long as a command runs.
  const line = await asIfIn("/proc", trustedPath(site), () =>
    wrapCommandWithSandboxLinux({
      command: script,
      binShell: bashOf(site),
      readConfig: { denyOnly: rules.hidden.filter((path) => !files.has(path)) },
      maskedFileBinds: [...files].map((path) => masked(path, folder)),
      writeConfig: { allowOnly: rules.writable, denyWithinAllow: rules.readOnly },
      // The namespace and the filter are ours: the library's are one for each command, and need a binary of 750 kB.
      needsNetworkRestriction: false,
      allowAllUnixSockets: true,
      // There is nothing to search for in that folder.
      ripgrepConfig: { command: "" },
    }),
  );
  cleanupBwrapMountPoints();
  if (line.startsWith("bwrap ")) return line.slice("bwrap ".length);
  throw new ToolError("The sandbox has too many paths to protect here. Ask the person to start in a smaller folder.");
}

export async function linuxWalls(site: Site, folder: string, proxy: HostProxy): Promise<Walls> {
  const programs = findPrograms(site);
  const fence = await socketFence(site, programs.bash);
  const filter = seccompFilter(process.arch, fence !== undefined);
  if (!filter) throw new NoSandbox("To get one, use an x64 or arm64 computer.");
  const filterFile = join(folder, "seccomp.bpf");
  writeFileSync(filterFile, filter);
  const socket = { folder, name: "proxy" };
  // A socket's path may be only 107 bytes long, however deep TMPDIR is.
  const descriptor = openSync(folder, "r");
  await proxy.listen({ path: `/proc/self/fd/${descriptor}/${socket.name}` });
  let namespace: Namespace | undefined;
  return {
    proxyPort: PROXY_PORT,
    async around(script, rules) {
      if (!namespace?.isOpen) namespace = new Namespace(programs, socket);
      await namespace.ready();
      const start = [...namespace.entry, programs.bwrap, "--unshare-ipc", "--seccomp", String(FILTER_DESCRIPTOR)];
      const rest = await mounts(site, folder, fence?.(script, rules.sockets) ?? script, rules);
      return `${start.map(quoted).join(" ")} ${rest} ${FILTER_DESCRIPTOR}<${quoted(filterFile)}`;
    },
    inside: {
      isServed: (port) => Boolean(namespace?.addressOf(port)),
      forward: (connection, port) => (namespace ? namespace.forward(connection, port) : connection.destroy()),
    },
    async close() {
      closeSync(descriptor);
      await namespace?.close();
    },
  };
}
