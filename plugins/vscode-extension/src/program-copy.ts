// An update deletes the extension's folder, so the bridge and the hooks run from a copy in COMPA_HOME.
import { existsSync } from "node:fs";
import { chmod, cp, mkdir, mkdtemp, readdir, readFile, realpath, rename, rm } from "node:fs/promises";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import type { Context } from "@compa/cli/context";
import { copyAt, isNewer, newestCopy } from "@compa/cli/copies";
import { type Installation, installationAt } from "@compa/cli/installation";
import type { Home } from "@compa/local/home";

async function ownCopy(program: string, home: Home): Promise<Installation> {
  const { version, build } = JSON.parse(await readFile(join(program, "package.json"), "utf8"));
  const folder = join(home.editorCopies, `${version}+${build}`);
  if (!existsSync(folder)) {
    await mkdir(home.editorCopies, { recursive: true, mode: 0o700 });
    const draft = await mkdtemp(join(home.editorCopies, ".draft-"));
    try {
      await cp(program, draft, { recursive: true });
      // Editors' installers may drop the permission to execute.
      const programs = (await readdir(draft, { recursive: true })).filter((path) => /\/(rg|spawn-helper)$/.test(path));
      for (const path of programs) await chmod(join(draft, path), 0o755);
      await rename(draft, folder);
    } catch (error) {
      await rm(draft, { recursive: true, force: true });
      // Another window may have been quicker.
      if (!existsSync(folder)) throw error;
    }
  }
  return installationAt(join(folder, "dist"), version);
}

/** Where an npm install would have its bundles: behind a link on the PATH, or beside a Windows shim. */
async function npmFolders(path = ""): Promise<string[]> {
  // A project's own programs are on the PATH of an editor that was started from it, and must not become the bridge.
  const isGlobal = (folder: string): boolean => isAbsolute(folder) && !/node_modules[/\\]\.bin/.test(folder);
  const folders = path.split(delimiter).filter((folder) => isGlobal(folder) && existsSync(join(folder, "compa")));
  const linked = await Promise.all(folders.map((folder) => realpath(join(folder, "compa"))));
  return [...linked.map(dirname), ...folders.map((folder) => join(folder, "node_modules/code-compa/dist"))];
}

/** What the command line's code needs, with the newest copy of the package on this computer. */
export async function editorContext(program: string, home: Home, given = process.env): Promise<Context> {
  // These make a process believe that it is a part of the editor.
  const env = Object.fromEntries(Object.entries(given).filter(([name]) => !/^(VSCODE|ELECTRON)_/.test(name)));
  const context = { installation: await ownCopy(program, home), home, json: false, interactive: false, env };
  return { ...context, installation: newestCopy(context, await npmFolders(given.PATH)) };
}

/** Call it only once a bridge of this version runs, and the launcher names its copy. */
export async function removeCopiesBefore(version: string, { editorCopies }: Home): Promise<void> {
  for (const name of await readdir(editorCopies)) {
    const copy = copyAt(join(editorCopies, name, "dist"));
    if (!copy || !isNewer(version, copy.version)) continue;
    // Windows refuses while an old hook still runs. The next start tries again.
    await rm(join(editorCopies, name), { recursive: true, force: true }).catch(() => {});
  }
}
