// On Windows an editor's Node runs a script only if a variable says so, and only a batch file can set one for it.
import { existsSync } from "node:fs";
import { win32 } from "node:path";
import type { LaunchTarget } from "./launcher.ts";

/** The batch file that starts a launcher's script. */
export function batchPath(script: string): string {
  return script.replace(/\.cjs$/, ".cmd");
}

/**
 * The script's batch file, if there is one and all of cmd, PowerShell and Git Bash can be given its path. One of them
 * acts on each of these characters even between double quotes, and cmd takes a share's `//` for a switch.
 */
export function usableBatch(script: string): string | undefined {
  const batch = batchPath(script);
  return !/^\\\\|[$`%!"&^\u201c-\u201e]/.test(batch) && existsSync(batch) ? batch : undefined;
}

/** Only the names that need it are quoted: PowerShell prints a command that starts with a quote, and does not run it. */
export function asCommand(path: string): string {
  return path
    .split(/[\\/]/)
    .map((name) => (/^[\w.:-]*$/.test(name) ? name : `"${name}"`))
    .join("/");
}

/**
 * cmd reads the file in the console's code page, which garbles all but ASCII. The way from the file's own folder leaves
 * out the person's name. Changing the code page comes last, since the agent shares that console.
 */
function setNode(folder: string, node: string): string {
  const isAscii = (text: string): boolean => /^[ -~]*$/.test(text);
  const escaped = (text: string): string => text.replaceAll("%", "%%");
  if (isAscii(node)) return `set "node=${escaped(node)}"`;
  const way = win32.relative(folder, node);
  if (isAscii(way)) return `set "node=%~dp0${escaped(way)}"`;
  return `"%SystemRoot%\\System32\\chcp.com" 65001 <nul >nul\nset "node=${escaped(node)}"`;
}

/**
 * A bare `node` is never run, since cmd would look for it in the project first. After the run comes a jump, since
 * cmd would read on at the same offset, and the file may be rewritten while a hook waits.
 */
function batchText(script: string, { node, env = {} }: LaunchTarget, first: string[], withoutNode: string[]): string {
  return [
    "@echo off",
    "rem Written by Code Compa at each start.",
    "setlocal DisableDelayedExpansion",
    ...first,
    setNode(win32.dirname(script), node),
    ...Object.entries(env).map(([name, value]) => `if exist "%node%" set "${name}=${value}"`),
    'if not exist "%node%" for %%n in (node.exe) do set "node=%%~$PATH:n"',
    "if not defined node goto none",
    `if not exist "%~dp0${win32.basename(script)}" goto none`,
    `"%node%" "%~dp0${win32.basename(script)}" %* & goto ran`,
    ":ran",
    "exit /b %errorlevel%",
    ":none",
    ...withoutNode,
    "",
  ]
    .join("\n")
    .replaceAll("\n", "\r\n");
}

export function hookBatch(script: string, target: LaunchTarget): string {
  return batchText(
    script,
    target,
    ["set NODE_OPTIONS=", "set NODE_EXTRA_CA_CERTS="],
    [
      "rem Take the payload, so that the agent sees no broken pipe, and give no opinion.",
      '"%SystemRoot%\\System32\\findstr.exe" "^" >nul 2>nul',
      'if "%1"=="--else" echo {"%2":"%3"}',
      "exit /b 0",
    ],
  );
}

export function commandBatch(script: string, target: LaunchTarget): string {
  const complaint = "Code Compa finds no Node. Open the editor that has its extension, or install Node.";
  return batchText(script, target, [], [`>&2 echo ${complaint}`, "exit /b 2"]);
}
