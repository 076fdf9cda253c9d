import { existsSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { findHome } from "@compa/local/home";
import type { Entry, Facts, SlowFacts } from "../facts.ts";
import { baseName, isWithin, parentOf, posixPath } from "../files/places.ts";
import { countFiles } from "./count.ts";
import { attempt, foldersUp, native, readText, status } from "./disk.ts";
import { findRepository } from "./repository.ts";

export { checkoutOf, worktreeFolderOf } from "./checkout.ts";
export { native };

const MAX_LINKS = 40;

/** A path's folder if no link leads to it, and otherwise "". One call tells that, in place of one for each name. */
function plainFolderOf(path: string): string {
  const folder = path.slice(0, Math.max(path.lastIndexOf("/"), 0));
  return existsSync(folder) && attempt(() => realpathSync.native(folder)) === folder && folder !== "/" ? folder : "";
}

function realpath(path: string): string | undefined {
  let real = plainFolderOf(path);
  const left = path.slice(real.length).split("/").reverse();
  let missing = 0;
  for (let links = 0, name = left.pop(); name !== undefined; name = left.pop()) {
    if (name === "" || name === ".") continue;
    if (name === "..") {
      real = real.slice(0, Math.max(real.lastIndexOf("/"), 0));
      missing = Math.max(missing - 1, 0);
      continue;
    }
    const next = `${real}/${name}`;
    const found = missing > 0 ? undefined : status(next);
    if (!found) missing++;
    if (!found?.isSymbolicLink()) {
      real = next;
      continue;
    }
    const link = attempt(() => posixPath(readlinkSync(native(next))));
    // A link in /proc, such as `self`, would be read for our process and not the agent's.
    if (link === undefined || ++links > MAX_LINKS || next.startsWith("/proc/")) return undefined;
    if (link.startsWith("/")) real = "";
    left.push(...link.split("/").reverse());
  }
  return real || "/";
}

function list(folder: string): Entry[] {
  return (attempt(() => readdirSync(native(folder), { withFileTypes: true })) ?? []).map((entry) => {
    const kind = entry.isDirectory() ? "folder" : "file";
    return { name: entry.name, kind: entry.isSymbolicLink() ? "link" : kind };
  });
}

function unignored(folder: string): string[] {
  return [".gitignore", ".ignore", ".rgignore", ".git/info/exclude"].flatMap((name) => {
    const lines = readText(`${folder}/${name}`)?.match(/^!.*/gm) ?? [];
    return lines.map((line) => (/[{\\]/.test(line) ? "*" : baseName(line.slice(1).trim())));
  });
}

function scripts(from: string): ReturnType<Facts["scripts"]> {
  for (const folder of foldersUp(from)) {
    const text = readText(`${folder}/package.json`);
    if (text === undefined) continue;
    const entries = attempt(() => Object.entries<unknown>(JSON.parse(text).scripts ?? {})) ?? [];
    return {
      folder,
      scripts: new Map(entries.flatMap(([name, code]) => (typeof code === "string" ? [[name, code]] : []))),
    };
  }
  return undefined;
}

/** The facts of this computer. Nothing is cached, so one object serves for a process's whole life. */
export function nodeFacts(home: string = homedir(), env: NodeJS.ProcessEnv = process.env): Facts & SlowFacts {
  const real = (path: string): string => posixPath(attempt(() => realpathSync(path)) ?? path);
  const { CLAUDE_CONFIG_DIR, CODEX_HOME, COPILOT_HOME, GEMINI_CLI_HOME: gemini, XDG_CONFIG_HOME: config } = env;
  const moved = [
    CLAUDE_CONFIG_DIR,
    CODEX_HOME,
    COPILOT_HOME,
    gemini && `${gemini}/.gemini`,
    config && `${config}/opencode`,
  ];
  return {
    home: posixPath(home),
    compaHome: posixPath(findHome(env.COMPA_HOME || `${home}/.compa`).dir),
    temp: [tmpdir(), "/tmp", "/var/tmp"].map(real),
    agentFolders: moved.flatMap((folder) => (folder ? [real(folder)] : [])),
    realpath,
    isFolder: (path) => attempt(() => statSync(native(path), { throwIfNoEntry: false })?.isDirectory()) === true,
    list,
    unignored,
    scripts,
    repository: findRepository,
    countFiles,
  };
}

/** The repository that holds a folder, or else the folder itself. A repository of dotfiles is not a project. */
export function workspaceOf(cwd: string, facts: Facts): string {
  const folder = realpath(posixPath(cwd)) ?? cwd;
  const root = findRepository(folder)?.root;
  return root && parentOf(root) !== root && !isWithin(facts.home, root) ? root : folder;
}

/** The facts for a bridge whose folder is given, whatever the environment says. */
export function factsFor(compaHome: string): Facts & SlowFacts {
  return nodeFacts(undefined, { ...process.env, COMPA_HOME: compaHome });
}
