import { realpathSync } from "node:fs";
import { delimiter, join, sep } from "node:path";
import { PLATFORM, type Platform } from "@compa/local/platform";
import { type Site, ToolError } from "../tool.ts";
import { isProgram } from "../trusted.ts";

const NAMES = ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome", "microsoft-edge"];
const MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_PROGRAMS = [
  "Google/Chrome/Application/chrome.exe",
  "Chromium/Application/chrome.exe",
  "Microsoft/Edge/Application/msedge.exe",
];

/** Windows spells its variables in any case, and a copy of the environment no longer ignores that. */
function variable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return env[name] ?? Object.entries(env).find(([key]) => key.toUpperCase() === name)?.[1];
}

function usualPlaces({ name }: Platform, env: NodeJS.ProcessEnv): string[] {
  if (name === "darwin") {
    const folders = ["/Applications", join(env.HOME ?? "/", "Applications")];
    return MAC_APPS.flatMap((app) => folders.map((folder) => join(folder, `${app}.app/Contents/MacOS`, app)));
  }
  if (name === "win32") {
    const folders = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"].flatMap((key) => variable(env, key) ?? []);
    return WINDOWS_PROGRAMS.flatMap((program) => folders.map((folder) => join(folder, program)));
  }
  return [
    "/opt/google/chrome/chrome",
    "/usr/bin/chromium",
    "/usr/bin/chromium-browser",
    "/opt/microsoft/msedge/msedge",
  ];
}

export function findChrome({ env, workspace }: Site, platform = PLATFORM): string {
  const named = env.CODRA_CHROME;
  if (named && isProgram(named)) return named;
  if (named) throw new ToolError(`CODRA_CHROME is ${named}, which is not a program. Set it to Chrome's full path.`);
  const folders = (variable(env, "PATH") ?? "").split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name + platform.programEndings[0])));
  // Opening a page does not ask, so it must not start a program that the model may have written.
  const isTheirs = (path: string) => [path, realpathSync(path)].some((each) => each.startsWith(workspace + sep));
  const found = [...onPath, ...usualPlaces(platform, env)].find((path) => isProgram(path) && !isTheirs(path));
  if (found) return found;
  throw new ToolError(
    "No browser was found. Install Google Chrome, Chromium or Microsoft Edge, or set CODRA_CHROME to its full path.",
  );
}
