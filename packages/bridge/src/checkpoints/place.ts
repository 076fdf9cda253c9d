import { homedir, tmpdir } from "node:os";
import { dirname, isAbsolute } from "node:path";
import { isFolder, isInside, realFolder } from "@compa/local/files/paths";

const SHARED =
  /^(\/private)?\/(tmp|var(\/tmp)?|usr(\/local)?|etc|opt|s?bin|lib|boot|run|mnt(\/[a-z])?|media|Volumes|Library|System|Applications|root|(home|Users)(\/[^/]+)?|(dev|proc|sys)(\/(?!shm\/).*)?)$|^[a-z]:\\(Windows|Users(\\[^\\]+)?|Program Files[^\\]*)$/i;

// Each allowed action waits for these few calls, and through the thread pool they take ten times as long.

const fixedFolders = new Map<string, string>();

/** For a folder that does not move while the bridge runs. */
function realFixedFolder(path: string): string {
  const real = fixedFolders.get(path) ?? realFolder(path);
  fixedFolders.set(path, real);
  return real;
}

/** Why a real path gets no checkpoints, or undefined if it does. */
export function whyNoCheckpoints(root: string, compaHome: string): string | undefined {
  if (!isAbsolute(root) || !isFolder(root)) return "The workspace does not exist.";
  const [home, temp, ours] = [realFixedFolder(homedir()), realFixedFolder(tmpdir()), realFixedFolder(compaHome)];
  const isWide = dirname(root) === root || root === temp || SHARED.test(root) || isInside(root, home);
  if (!isWide && !isInside(ours, root)) return undefined;
  return "No checkpoint is taken of a home, temporary or system folder. Start the agent in a project's folder.";
}
