// For programs that Codra starts outside the sandbox. None of them may load what a command has left in the workspace.
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { splitSearchPath } from "@compa/local/files/search-path";
import { PLATFORM } from "@compa/local/platform";
import type { Site } from "./tool.ts";

/** These make a program load code, and may name the workspace, as an empty entry in LD_LIBRARY_PATH does. */
const LOADS_CODE = /^(LD_|DYLD_|PERL|BASH_ENV$|GCONV_PATH$)/;

export function splitLoaders(env: NodeJS.ProcessEnv): { loaders: [string, string][]; rest: NodeJS.ProcessEnv } {
  const all = Object.entries(env);
  return {
    loaders: all.flatMap(([name, value]) => (LOADS_CODE.test(name) && value !== undefined ? [[name, value]] : [])),
    rest: Object.fromEntries(all.filter(([name]) => !LOADS_CODE.test(name))),
  };
}

export function trustedPath({ env, workspace }: Site): string {
  return splitSearchPath(env.PATH ?? "/usr/bin:/bin", workspace).outside.join(delimiter);
}

/** Windows has no sandbox to get out of. */
export function trustedEnv(site: Site): NodeJS.ProcessEnv {
  return PLATFORM.posix ? { ...splitLoaders(site.env).rest, PATH: trustedPath(site) } : site.env;
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isAbsolute(path) && statSync(path).isFile();
  } catch {
    return false;
  }
}

export function trustedProgram(site: Site, name: string): string | undefined {
  return trustedPath(site)
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(isProgram);
}
