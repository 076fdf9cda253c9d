// An agent's settings name the launcher, whose path never changes, and the launcher names Node and the hook, whose paths do.
import { accessSync, constants, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "@compa/local/home";

const NAME = "compa-hook";

export interface LaunchTarget {
  node: string;
  /** The hook's bundle. */
  hook: string;
}

function quoteForSh(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function shLauncher(home: Home, { node, hook }: LaunchTarget): string {
  return `#!/bin/sh
# Written by Code Compa at each start. "compa disconnect" stops agents from calling it.
COMPA_HOME=${quoteForSh(home.dir)}
hook=${quoteForSh(hook)}
node=${quoteForSh(node)}
export COMPA_HOME
# These are meant for the project's programs, and can slow or break ours.
unset NODE_OPTIONS NODE_EXTRA_CA_CERTS
[ -x "$node" ] || node=$(command -v node)
[ -f "$hook" ] && [ -x "$node" ] && exec "$node" "$hook" "$@"
# Nothing to run: take the payload, so that the agent sees no broken pipe, and give no opinion.
cat >/dev/null 2>&1
exit 0
`;
}

/** A batch file would be read in the console's code page, which garbles paths outside ASCII. */
function windowsLauncher({ hook }: LaunchTarget): string {
  return `// Written by Code Compa at each start. "compa disconnect" stops agents from calling it.
process.env.COMPA_HOME = require("path").dirname(__dirname);
try {
  require(${JSON.stringify(hook)});
} catch (_) {
  process.stdin.resume();
}
`;
}

export function launcherPath(home: Home, platform: NodeJS.Platform = process.platform): string {
  return join(home.bin, platform === "win32" ? `${NAME}.cjs` : NAME);
}

/** What an agent's settings run. On Windows it means the same to cmd, PowerShell and Git Bash. */
export function hookCommand(home: Home, agent: string, platform: NodeJS.Platform = process.platform): string {
  const launcher = launcherPath(home, platform);
  if (platform !== "win32") return `${quoteForSh(launcher)} ${agent}`;
  const path = launcher.replaceAll("\\", "/");
  // One of the three acts on each of these even between double quotes, and they share no way to escape them.
  if (!/[$`%!\u201c-\u201e]/.test(path)) return `node "${path}" ${agent}`;
  const escaped = path.replace(/[^\w ./:-]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `node -e "require('${escaped}')" ${agent}`;
}

/** Whether `hookCommand` made this, for any home on any system. */
export function isHookCommand(command: string, agent: string): boolean {
  return new RegExp(`/bin/${NAME}(?:\\.cjs)?['")]* ${agent}$`).test(command);
}

function holds(path: string, text: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return readFileSync(path, "utf8") === text;
  } catch {
    return false;
  }
}

/** Points the launcher at this Node and this copy of the package. */
export async function refreshLauncher(
  home: Home,
  target: LaunchTarget,
  platform: NodeJS.Platform = process.platform,
): Promise<void> {
  const path = launcherPath(home, platform);
  const text = platform === "win32" ? windowsLauncher(target) : shLauncher(home, target);
  if (holds(path, text)) return;
  const { default: writeFileAtomic } = await import("write-file-atomic");
  mkdirSync(home.bin, { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, text, { mode: 0o700 });
}
