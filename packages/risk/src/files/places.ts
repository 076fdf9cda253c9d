import type { Facts } from "../facts.ts";
import { AGENT_FOLDERS, COPY_ENDING, HOOK_FILE, NOT_SECRET, OUR_FILE, SECRET, SYSTEM_FOLDER } from "../tables/paths.ts";

const MAX_PATH = 4096;

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);
}

export function baseName(path: string): string {
  return path.split("/").findLast(Boolean) ?? "";
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || (path.startsWith("/") ? "/" : ".");
}

/** `C:\x` as Git Bash spells it. */
export function posixPath(path: string): string {
  return /^[a-z]:[\\/]/i.test(path) ? `/${path.charAt(0).toLowerCase()}${path.slice(2).replaceAll("\\", "/")}` : path;
}

/** Without `.` and `..`, and with no regard to links. */
export function normalised(path: string): string {
  const kept: string[] = [];
  for (const name of path.split("/")) {
    if (name === "..") kept.pop();
    else if (name && name !== ".") kept.push(name);
  }
  return `/${kept.join("/")}`;
}

export function isSecret(path: string): boolean {
  const end = path.slice(-MAX_PATH).replace(COPY_ENDING, "");
  // A name from the workspace has no slash before its first part, which is a whole part all the same.
  return SECRET.test(end.startsWith("/") ? end : `./${end}`) && !NOT_SECRET.test(end);
}

/** The home folder and ours do not move while a process runs. */
const REAL_HOMES = new WeakMap<Facts, [string, string]>();

/** Where a path is, seen from one workspace. */
export class Places {
  readonly workspace: string;
  readonly home: string;
  readonly #facts: Facts;
  readonly #compaHome: string;
  readonly #real = new Map<string, string | undefined>();

  constructor(workspace: string, facts: Facts) {
    this.#facts = facts;
    this.workspace = this.#anchor(workspace);
    const homes = REAL_HOMES.get(facts) ?? [this.#anchor(facts.home), this.#anchor(facts.compaHome)];
    REAL_HOMES.set(facts, homes);
    [this.home, this.#compaHome] = homes;
  }

  #anchor(path: string): string {
    return this.resolve(path, "/") ?? path;
  }

  /** The real path, or undefined where it cannot be told. */
  resolve(text: string, cwd: string | undefined): string | undefined {
    const given = posixPath(text);
    if (cwd === undefined && !given.startsWith("/")) return undefined;
    const path = given.startsWith("/") ? given : `${cwd}/${given}`;
    if (path.length > MAX_PATH) return undefined;
    // These would be followed from our own process, not from the agent's. /dev/shm is a folder like any other.
    if (/^\/(proc|dev)\/(?!shm\/)/.test(path) && !path.includes("..")) return normalised(path);
    if (!this.#real.has(path)) this.#real.set(path, this.#facts.realpath(path));
    return this.#real.get(path);
  }

  zone(path: string): "workspace" | "temp" | "outside" {
    // A session started in the home folder does not make all of it a project.
    if (isWithin(path, this.workspace) && !isWithin(this.home, this.workspace)) return "workspace";
    if (isWithin(path, this.home) && this.home !== "/") return "outside";
    return this.#facts.temp.some((temp) => path !== temp && isWithin(path, temp)) ? "temp" : "outside";
  }

  isTempFolder(path: string): boolean {
    return this.#facts.temp.includes(path);
  }

  /** The home folder, the workspace, anything that holds them, or a folder of the system. */
  isWide(path: string): boolean {
    if (isWithin(this.home, path) || isWithin(this.workspace, path)) return true;
    if (this.zone(path) !== "outside" || this.isTempFolder(path)) return false;
    const personal = /^(\.ssh|\.gnupg|\.config|Documents|Desktop|Pictures|Library)$/.test(baseName(path));
    return SYSTEM_FOLDER.test(path) || (personal && parentOf(path) === this.home);
  }

  isCompaHome(path: string): boolean {
    return [this.#compaHome, `${this.home}/.compa`].some((dir) => isWithin(path.toLowerCase(), dir.toLowerCase()));
  }

  holdsHooks(path: string): boolean {
    if (this.zone(path) === "workspace" && !/\/hooks\/compa\./.test(path)) return false;
    const folders = [...AGENT_FOLDERS.map((name) => `${this.home}/${name}`), ...this.#facts.agentFolders];
    // On macOS and Windows, ~/.Claude is the same folder.
    const isIn = (dir: string): boolean => isWithin(path.toLowerCase(), dir.toLowerCase());
    return OUR_FILE.test(path) || folders.some((dir) => isIn(dir) && HOOK_FILE.test(path.slice(dir.length + 1)));
  }

  /** As a person would say it: from the workspace, or from `~`. */
  show(path: string): string {
    if (path === this.workspace) return path === this.home ? "~" : "the workspace";
    if (this.zone(path) === "workspace") return path.slice(this.workspace.length + 1);
    return isWithin(path, this.home) && this.home !== "/" ? `~${path.slice(this.home.length)}` : path;
  }
}
