import { lstat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { pathWithin, realFolder } from "@compa/local/files/paths";
import type { Database } from "@compa/local/sqlite";
import { whyNoCheckpoints } from "../checkpoints/place.ts";

const MAX_KNOWN = 500;

/** A folder as a session reported it. Whoever holds the ask token can report any, so it is checked at each use. */
export interface Reported {
  folder: string;
  usedAt: number;
}

/** The most recent first. */
export function reportedFolders(database: Database): Reported[] {
  const query = "SELECT record ->> 'workspace' AS folder, max(updated_at) AS usedAt FROM sessions GROUP BY 1";
  const rows = database.prepare(`${query} ORDER BY 2 DESC LIMIT ?`).all(MAX_KNOWN);
  return rows.map(({ folder, usedAt }) => ({ folder, usedAt }));
}

/** A link that was made after the session leads somewhere that the session never was. */
async function hasNewerLink(path: string, than: number): Promise<boolean> {
  if (dirname(path) === path) return false;
  const stats = await lstat(path).catch(() => undefined);
  if (!stats || (stats.isSymbolicLink() && Math.floor(stats.ctimeMs) > than)) return true;
  return hasNewerLink(dirname(path), than);
}

/** Where programs keep keys and settings. One that is a repository, as dotfiles are, is a project like any other. */
async function isSettingsFolder(real: string): Promise<boolean> {
  const within = pathWithin(realFolder(homedir()), real);
  if (!within || !/^(\.|(Library|AppData)([\\/]|$))/.test(within)) return false;
  return !(await lstat(join(real, ".git")).catch(() => undefined));
}

/** The real path of a reported folder, if it counts as a known workspace. */
export async function knownFolder({ folder, usedAt }: Reported, compaHome: string): Promise<string | undefined> {
  if (!isAbsolute(folder)) return undefined;
  const real = realFolder(folder);
  if (real !== folder && (await hasNewerLink(folder, usedAt))) return undefined;
  return whyNoCheckpoints(real, compaHome) || (await isSettingsFolder(real)) ? undefined : real;
}
