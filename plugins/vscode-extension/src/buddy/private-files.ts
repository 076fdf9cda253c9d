import { execFile } from "node:child_process";
import { readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { SETTINGS } from "@compa/risk/paths";
import { isSecret } from "@compa/risk/places";
import ignore from "ignore";

export type Privacy = "secret" | "ignored" | "settings" | "outside" | "unknown";

/** Git's, and those with which people keep files from the AI in their editor. */
const IGNORE_FILES = [".gitignore", ".ignore", ".cursorignore", ".codeiumignore", ".aiexclude", ".aiignore"];

async function rulesIn(file: string): Promise<string> {
  try {
    return await readFile(file, "utf8");
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "ENOENT") return "";
    throw error;
  }
}

/** Read here because a folder need not be a repository, and git knows only one of these files. */
async function isListed(folder: string, names: string[]): Promise<boolean> {
  for (const ignoreFile of IGNORE_FILES) {
    let isIgnored = false;
    for (const depth of names.keys()) {
      const rules = await rulesIn(join(folder, ...names.slice(0, depth), ignoreFile));
      const { ignored, unignored } = ignore().add(rules).test(names.slice(depth).join("/"));
      isIgnored = ignored || (isIgnored && !unignored);
    }
    if (isIgnored) return true;
  }
  return false;
}

/** Git also knows the person's global list, `.git/info/exclude`, and lists above the workspace. */
function gitIgnores(path: string): Promise<boolean> {
  const call = [
    "-C",
    dirname(path),
    "-c",
    "core.fsmonitor=",
    "check-ignore",
    "-q",
    "--no-index",
    `./${basename(path)}`,
  ];
  const options = { env: { ...process.env, LC_ALL: "C" }, timeout: 5_000, windowsHide: true };
  return new Promise((resolve, reject) => {
    execFile("git", call, options, (error, _out, complaint) => {
      if (!error) resolve(true);
      else if (error.code === 1 || error.code === "ENOENT" || complaint.includes("not a git repository"))
        resolve(false);
      else reject(error);
    });
  });
}

async function privacyByName(path: string, folder: string): Promise<Privacy | undefined> {
  if (isSecret(path.replaceAll(sep, "/"))) return "secret";
  const inside = relative(folder, path);
  const names = inside.split(sep);
  if (names[0] === ".." || isAbsolute(inside)) return "outside";
  if (SETTINGS.test(names.join("/"))) return "settings";
  return (await isListed(folder, names)) || (await gitIgnores(path)) ? "ignored" : undefined;
}

/** Why nothing of this file may leave, if so. A link is judged by both its names, and any doubt keeps a file in. */
export async function privacyOf(path: string, folder: string): Promise<Privacy | undefined> {
  try {
    const [real, realFolder, { nlink }] = await Promise.all([realpath(path), realpath(folder), stat(path)]);
    const privacy =
      (await privacyByName(path, folder)) ?? (real === path ? undefined : await privacyByName(real, realFolder));
    // A hard link's other names cannot be found.
    return privacy ?? (nlink > 1 ? "unknown" : undefined);
  } catch {
    return "unknown";
  }
}
