// An agent's settings name the launcher, whose path never changes, and the launcher names Node and the hook, whose paths do.
import { accessSync, constants, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Home } from "@compa/local/home";
import { PLATFORM } from "@compa/local/platform";
import { asCommand, batchPath, commandBatch, hookBatch, usableBatch } from "./batch-launcher.ts";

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

/** After `--else KEY VALUE`, it prints that as a JSON object if the hook prints nothing. */
function windowsLauncher({ hook }: LaunchTarget): string {
  return `// Written by Code Compa at each start. "compa disconnect" stops agents from calling it.
process.env.COMPA_HOME = require("path").dirname(__dirname);
const [flag, key, value] = process.argv.slice(2);
if (flag === "--else") {
  process.on("exit", () => process.stdout.bytesWritten || require("fs").writeSync(1, JSON.stringify({ [key]: value })));
}
try {
  require(${JSON.stringify(hook)});
} catch (_) {
  process.stdin.resume();
}
`;
}

/** An editor starts this with a bare PATH. The environment goes on unchanged, since the ACP proxy hands it to an agent. */
function commandLauncher(home: Home, { node, hook, env }: LaunchTarget, posix: boolean): string {
  const program = join(dirname(hook), "compa.cjs");
  if (!posix) {
    return `// Written by Code Compa at each start.
process.env.COMPA_HOME = require("path").dirname(__dirname);
require(${JSON.stringify(program)});
`;
  }
  return `#!/bin/sh
# Written by Code Compa at each start.
COMPA_HOME=${quoteForSh(home.dir)}
node=${quoteForSh(node)}
export COMPA_HOME
[ -x "$node" ] || exec node ${quoteForSh(program)} "$@"${exportLines(env)}
exec "$node" ${quoteForSh(program)} "$@"
`;
}

export function launcherPath(home: Home, platform = PLATFORM): string {
  return join(home.bin, platform.posix ? NAME : `${NAME}.cjs`);
}

/** Holds the name of the folder with our bundles, for plugins, which load them into their agent. */
export function packagePointerPath(home: Home): string {
  return join(home.bin, "package-folder");
}

export function commandLauncherPath(home: Home, platform = PLATFORM): string {
  return join(home.bin, platform.posix ? "compa" : "compa.cjs");
}

/** `compa ARGS` for an editor's ACP or MCP entry, which is run without a shell. */
export function compaCommand(home: Home, args: string[], platform = PLATFORM): { command: string; args: string[] } {
  const launcher = commandLauncherPath(home, platform);
  if (platform.posix) return { command: launcher, args };
  const batch = usableBatch(launcher);
  // Not every client can start a batch file. Without "call", cmd would drop the first quote and the last.
  if (batch) return { command: "cmd.exe", args: ["/d", "/c", "call", batch, ...args] };
  return { command: "node", args: [launcher, ...args] };
}

/** Whether an entry holds what `compaCommand` made, for any home on any system. */
export function holdsCompaCommand(entry: unknown): boolean {
  return /[/\\]bin[/\\]+compa(?:\.cjs|\.cmd)?"/.test(JSON.stringify(entry));
}

function requireSource(launcher: string): string {
  const escaped = launcher
    .replaceAll("\\", "/")
    .replace(/[^\w ./:-]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `require('${escaped}')`;
}

/** What an agent's settings run, for "NAME" or "NAME:Event". On Windows it means the same to cmd, PowerShell and Git Bash. */
export function hookCommand(home: Home, agent: string, platform = PLATFORM): string {
  const launcher = launcherPath(home, platform);
  if (platform.posix) return `${quoteForSh(launcher)} ${agent}`;
  const batch = usableBatch(launcher);
  if (batch) return `${asCommand(batch)} ${agent}`;
  // One of the three acts on each of these even between double quotes, and they share no way to escape them.
  if (/[$`%!"\u201c-\u201e]/.test(launcher)) return `node -e "${requireSource(launcher)}" ${agent}`;
  return `node "${launcher.replaceAll("\\", "/")}" ${agent}`;
}

/** Whether `hookCommand` starts the `node` on the agent's PATH. */
export function needsNodeOnPath(home: Home, platform = PLATFORM): boolean {
  return !platform.posix && !usableBatch(launcherPath(home, platform));
}

/**
 * The same, but silent and successful if the launcher was deleted: some agents take exit 127 for a denial. A batch
 * file goes unguarded, since the three shells of Windows share no test for a file.
 */
export function guardedHookCommand(home: Home, agent: string, platform = PLATFORM): string {
  const launcher = launcherPath(home, platform);
  if (needsNodeOnPath(home, platform)) return `node -e "try{${requireSource(launcher)}}catch{}" ${agent}`;
  if (!platform.posix) return hookCommand(home, agent, platform);
  // Not "|| true", which would also swallow the exit code 2 by which we deny.
  return `test ! -x ${quoteForSh(launcher)} || exec ${hookCommand(home, agent, platform)}`;
}

const SH_WORD = String.raw`(?:[\w./-]*/bin/${NAME}|'(?:[^']|'\\'')*/bin/${NAME}')`;
const WINDOWS_PATH = String.raw`[^"]*/bin/${NAME}\.cjs`;
const COMMAND_FORMS = [
  String.raw`(?:test ! -x ${SH_WORD} \|\| exec )?${SH_WORD}`,
  `node "${WINDOWS_PATH}"`,
  String.raw`(?:(?:[\w.:-]*|"[^"/]*")/)+bin/${NAME}\.cmd`,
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
  const scripts = [launcherPath(home), commandLauncherPath(home)];
  return [...scripts, ...(PLATFORM.posix ? [] : scripts.map(batchPath)), packagePointerPath(home)];
}

/** Points the launchers at this Node and this copy of the package. */
export async function refreshLauncher(home: Home, target: LaunchTarget, platform = PLATFORM): Promise<void> {
  const [hook, command] = [launcherPath(home, platform), commandLauncherPath(home, platform)];
  const launchers: [path: string, text: string][] = [
    [hook, platform.posix ? shLauncher(home, target) : windowsLauncher(target)],
    [command, commandLauncher(home, target, platform.posix)],
    [packagePointerPath(home), dirname(target.hook)],
  ];
  // Once an editor has written them they are kept up, so that entries do not change with the copy that runs.
  if (!platform.posix && (Object.keys(target.env ?? {}).length > 0 || existsSync(batchPath(hook)))) {
    launchers.push([batchPath(hook), hookBatch(hook, target)], [batchPath(command), commandBatch(command, target)]);
  }
  for (const [path, text] of launchers) {
    if (holds(path, text)) continue;
    const { default: writeFileAtomic } = await import("write-file-atomic");
    mkdirSync(home.bin, { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(path, text, { mode: 0o700 });
  }
}
