import { realpathSync } from "node:fs";
import { lstat, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { isFolder, isInside } from "@compa/local/files/paths";
import type { Database } from "@compa/local/sqlite";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Settings } from "../journal/settings.ts";
import { type Caller, reaches } from "../server/access.ts";
import type { SessionLog } from "../sessions/session-log.ts";
import { knownFolder, type Reported, reportedFolders } from "./known.ts";

const MAX_PATH_LENGTH = 4096;
/** Also as other disks spell it: in any case, as NTFS shortens it or names its streams, and with what HFS+ ignores. */
const GIT_FOLDER = /(^|[\\/])(\.git|git~1)[. ]*([\\/:]|$)/i;
const IGNORED_BY_HFS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

interface ReachParts {
  compaHome: string;
  settings: Settings;
  database: Database;
  sessionLog: SessionLog;
  /** For a folder in one of our worktrees, its place in the repository. */
  originalOf(folder: string): string | undefined;
}

function isPath(text: string): boolean {
  return text.length <= MAX_PATH_LENGTH && !text.includes("\0");
}

/** Where a path leads, even if its end is not there yet. A broken link leads nowhere, since a write would follow it. */
async function destination(path: string): Promise<string | undefined> {
  const real = await realpath(path).catch(() => undefined);
  if (real !== undefined || dirname(path) === path) return real;
  if (await lstat(path).catch(() => undefined)) return undefined;
  const parent = await destination(dirname(path));
  return parent && join(parent, basename(path));
}

/** Which folders and files a caller may name. Every call that names one goes through it. */
export class Reach {
  readonly #parts: ReachParts;
  readonly #ours: string;

  constructor(parts: ReachParts) {
    this.#parts = parts;
    this.#ours = realpathSync.native(parts.compaHome).toLowerCase();
  }

  /**
   * The real path of a folder that this caller may use: one in a known workspace, in one of our worktrees of such, or
   * under a root. The owner may name any. Throws a ConnectError.
   */
  async workspace(caller: Caller, folder: string): Promise<string> {
    if (!isPath(folder) || !isAbsolute(folder)) {
      throw new ConnectError("Name the workspace by its full path.", Code.InvalidArgument);
    }
    const real = await destination(resolve(folder));
    if (!real || !(await this.allows(caller, real))) {
      const message = 'That folder is out of reach. To allow it, run "compa roots add" with its path on the computer.';
      throw new ConnectError(message, Code.PermissionDenied);
    }
    if (isFolder(real)) return real;
    throw new ConnectError("That folder is not there. Choose another workspace.", Code.NotFound);
  }

  /**
   * The absolute path of `relative` in what `workspace()` returned, with links resolved. It need not exist. Throws if
   * it leads outside, into `.git` or into COMPA_HOME.
   */
  async file(workspace: string, relative: string): Promise<string> {
    const permitted = (path: string): boolean => isInside(workspace, path) && !this.hides(workspace, path);
    const named = isPath(relative) && !isAbsolute(relative) ? resolve(workspace, relative) : undefined;
    const real = named && permitted(named) ? await destination(named) : undefined;
    if (real && permitted(real)) return real;
    const message =
      "That path leads out of the workspace, or into the files of git or Code Compa. Open it at the desk.";
    throw new ConnectError(message, Code.PermissionDenied);
  }

  /** Whether a path in a workspace is git's or our own. No listing or search shows those. */
  hides(workspace: string, path: string): boolean {
    const within = path.slice(workspace.length).replace(IGNORED_BY_HFS, "");
    return GIT_FOLDER.test(within) || isInside(this.#ours, path.toLowerCase());
  }

  /** `real` has its links resolved. */
  async allows(caller: Caller, real: string): Promise<boolean> {
    if (caller.kind === "owner") return true;
    if (!this.#isOpenTo(caller, real)) return false;
    if (await this.#covers(real)) return true;
    const original = this.#parts.originalOf(real);
    return original !== undefined && this.#covers(original);
  }

  /** The known workspaces that this caller reaches, by their real paths, the most recent first. */
  async known(caller: Caller, count: number): Promise<Reported[]> {
    const found = new Map<string, Reported>();
    for (const reported of this.#reported()) {
      if (found.size === count) break;
      const folder = await knownFolder(reported, this.#parts.compaHome);
      if (folder && !found.has(folder) && this.#isOpenTo(caller, folder)) found.set(folder, { ...reported, folder });
    }
    return [...found.values()];
  }

  /** Real paths. They are not resolved again, so a root that is replaced by a link allows nothing. */
  get roots(): string[] {
    return JSON.parse(this.#parts.settings.get("roots") ?? "[]");
  }

  set roots(folders: string[]) {
    this.#parts.settings.set("roots", JSON.stringify([...new Set(folders)].sort()));
  }

  #isOpenTo(caller: Caller, real: string): boolean {
    return (caller.kind === "owner" || caller.kind === "device") && !this.hides("", real) && reaches(caller, real);
  }

  #reported(): Reported[] {
    this.#parts.sessionLog.flush();
    return reportedFolders(this.#parts.database);
  }

  async #covers(real: string): Promise<boolean> {
    if (this.roots.some((root) => isInside(root, real))) return true;
    const all = this.#reported();
    // Most were reported by their real paths, and trying those first spares the disk.
    for (const reported of [...all.filter(({ folder }) => isInside(folder, real)), ...all]) {
      const known = await knownFolder(reported, this.#parts.compaHome);
      if (known && isInside(known, real)) return true;
    }
    return false;
  }
}
