// An agent's settings name the launcher, whose path never changes, and the launcher names Node and the hook, whose paths do.
import { accessSync, constants, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Home } from "@compa/local/home";

const NAME = "compa-hook";

export interface LaunchTarget {
  node: string;
  /** What that Node needs in its environment. */
  env?: Record<string, string>;
  /** The hook's bundle. The command line's, compa.cjs, is beside it. */
  hook: string;
}

function quoteForSh(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function exportLines(env: LaunchTarget["env"] = {}): string {
  return Object.entries(env)
    .map(([name, value]) => `\nexport ${name}=${quoteForSh(value)}`)
    .join("");
}

function shLauncher(home: Home, { node, hook, env }: LaunchTarget): string {
  return `#!/bin/sh
# Written by Code Compa at each start. "compa disconnect" stops agents from calling it.
COMPA_HOME=${quoteForSh(home.dir)}
hook=${quoteForSh(hook)}
node=${quoteForSh(node)}
export COMPA_HOME${exportLines(env)}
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

/** An editor starts this with a bare PATH. The environment goes on unchanged, since the ACP proxy hands it to an agent. */
function commandLauncher(home: Home, { node, hook, env }: LaunchTarget, platform: NodeJS.Platform): string {
  const program = join(dirname(hook), "compa.cjs");
  if (platform === "win32") {
    return `// Written by Code Compa at each start.
process.env.COMPA_HOME = require("path").dirname(__dirname);
require(${JSON.stringify(program)});
`;
  }
  return `#!/bin/sh
# Written by Code Compa at each start.
COMPA_HOME=${quoteForSh(home.dir)}
node=${quoteForSh(node)}
export COMPA_HOME${exportLines(env)}
[ -x "$node" ] || node=node
exec "$node" ${quoteForSh(program)} "$@"
`;
}

export function launcherPath(home: Home, platform: NodeJS.Platform = process.platform): string {
  return join(home.bin, platform === "win32" ? `${NAME}.cjs` : NAME);
}

/** Holds the name of the folder with our bundles, for plugins, which load them into their agent. */
export function packagePointerPath(home: Home): string {
  return join(home.bin, "package-folder");
}

export function commandLauncherPath(home: Home, platform: NodeJS.Platform = process.platform): string {
  return join(home.bin, platform === "win32" ? "compa.cjs" : "compa");
}

/** `compa ARGS` for an editor's ACP or MCP entry, which is run without a shell. */
export function compaCommand(
  home: Home,
  args: string[],
  platform: NodeJS.Platform = process.platform,
): { command: string; args: string[] } {
  const launcher = commandLauncherPath(home, platform);
  return platform === "win32" ? { command: "node", args: [launcher, ...args] } : { command: launcher, args };
}

/** Whether an entry holds what `compaCommand` made, for any home on any system. */
export function holdsCompaCommand(entry: unknown): boolean {
  return /[/\\]bin[/\\]+compa(?:\.cjs)?"/.test(JSON.stringify(entry));
}

function requireSource(launcher: string): string {
  const escaped = launcher
    .replaceAll("\\", "/")
    .replace(/[^\w ./:-]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `require('${escaped}')`;
}

/** What an agent's settings run, for "NAME" or "NAME:Event". On Windows it means the same to cmd, PowerShell and Git Bash. */
export function hookCommand(home: Home, agent: string, platform: NodeJS.Platform = process.platform): string {
  const launcher = launcherPath(home, platform);
  if (platform !== "win32") return `${quoteForSh(launcher)} ${agent}`;
  // One of the three acts on each of these even between double quotes, and they share no way to escape them.
  if (/[$`%!"\u201c-\u201e]/.test(launcher)) return `node -e "${requireSource(launcher)}" ${agent}`;
  return `node "${launcher.replaceAll("\\", "/")}" ${agent}`;
}

/** The same, but silent and successful if the launcher was deleted: some agents take exit 127 for a denial. */
export function guardedHookCommand(home: Home, agent: string, platform: NodeJS.Platform = process.platform): string {
  const launcher = launcherPath(home, platform);
  if (platform === "win32") return `node -e "try{${requireSource(launcher)}}catch{}" ${agent}`;
  // Not "|| true", which would also swallow the exit code 2 by which we deny.
  return `test ! -x ${quoteForSh(launcher)} || exec ${hookCommand(home, agent, platform)}`;
}

const SH_WORD = String.raw`(?:[\w./-]*/bin/${NAME}|'(?:[^']|'\\'')*/bin/${NAME}')`;
const WINDOWS_PATH = String.raw`[^"]*/bin/${NAME}\.cjs`;
const COMMAND_FORMS = [
  String.raw`(?:test ! -x ${SH_WORD} \|\| exec )?${SH_WORD}`,
  `node "${WINDOWS_PATH}"`,
  String.raw`node -e "(?:try\{)?require\('${WINDOWS_PATH}'\)(?:\}catch\{\})?"`,
];

/** Whether either of the two made all of this, for any home and event on any system. A command that wraps ours is not ours. */
export function isHookCommand(command: string, agent: string): boolean {
  return new RegExp(`^(?:${COMMAND_FORMS.join("|")}) ${agent}(?::\\w+)?$`).test(command);
}

function holds(path: string, text: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return readFileSync(path, "utf8") === text;
  } catch {
    return false;
  }
}

/** All that `refreshLauncher` writes. */
export function launcherFiles(home: Home): string[] {
  return [launcherPath(home), commandLauncherPath(home), packagePointerPath(home)];
}

/** Points the launchers at this Node and this copy of the package. */
export async function refreshLauncher(
  home: Home,
  target: LaunchTarget,
  platform: NodeJS.Platform = process.platform,
): Promise<void> {
  const launchers = [
    [launcherPath(home, platform), platform === "win32" ? windowsLauncher(target) : shLauncher(home, target)],
    [commandLauncherPath(home, platform), commandLauncher(home, target, platform)],
    [packagePointerPath(home), dirname(target.hook)],
  ] as const;
  for (const [path, text] of launchers) {
    if (holds(path, text)) continue;
    const { default: writeFileAtomic } = await import("write-file-atomic");
    mkdirSync(home.bin, { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(path, text, { mode: 0o700 });
  }
}
