import { realpath, stat } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { pathWithin } from "../inbox/title.ts";

const SHARED =
  /^(\/private)?\/(tmp|var(\/tmp)?|usr(\/local)?|etc|opt|s?bin|lib|boot|run|mnt(\/[a-z])?|media|Volumes|Library|System|Applications|root|(home|Users)(\/[^/]+)?|(dev|proc|sys)(\/(?!shm\/).*)?)$|^[a-z]:\\(Windows|Users(\\[^\\]+)?|Program Files[^\\]*)$/i;

/** Where a folder is, through links, even if it has been deleted. */
export async function realFolder(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch {
    return dirname(path) === path ? path : join(await realFolder(dirname(path)), basename(path));
  }
}

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

/** Why a real path gets no checkpoints, or undefined if it does. */
export async function refusal(root: string, compaHome: string): Promise<string | undefined> {
  if (!isAbsolute(root) || !(await isFolder(root))) return "The workspace does not exist.";
  const [home, temp, ours] = await Promise.all([realFolder(homedir()), realFolder(tmpdir()), realFolder(compaHome)]);
  const isWide = dirname(root) === root || root === temp || SHARED.test(root) || pathWithin(root, home) !== undefined;
  if (!isWide && pathWithin(ours, root) === undefined) return undefined;
  return "No checkpoint is taken of a home, temporary or system folder. Start the agent in a project's folder.";
}
