import type { Dirent } from "node:fs";
import { lstat, opendir, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { checkUnmoved, readRange, withFile } from "@compa/local/files/open-file";
import { realFolder } from "@compa/local/files/paths";
import { EntryKind, type WorkspaceSchema } from "@compa/proto/workspace";
import type { Reach } from "./reach.ts";

const MAX_ENTRIES = 5000;
const MAX_SUBFOLDERS = 500;
const POINTER_BYTES = 1024;

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** A huge folder is not read to its end. */
async function firstEntries(folder: string): Promise<{ found: Dirent[]; more: boolean }> {
  const found: Dirent[] = [];
  for await (const entry of await opendir(folder, { bufferSize: 512 })) {
    if (found.push(entry) > MAX_ENTRIES) break;
  }
  await checkUnmoved(folder);
  const more = found.length > MAX_ENTRIES;
  return { found: found.slice(0, MAX_ENTRIES).sort((a, b) => byName(a.name, b.name)), more };
}

interface Entry {
  name: string;
  kind: EntryKind;
  link: boolean;
}

export async function listFolder(
  reach: Reach,
  workspace: string,
  path: string,
): Promise<{ entries: Entry[]; more: boolean }> {
  const folder = await reach.file(workspace, path);
  const { found, more } = await firstEntries(folder);
  const entries: Entry[] = [];
  for (const entry of found) {
    const { name } = entry;
    if (reach.hides(workspace, join(folder, name))) continue;
    const link = entry.isSymbolicLink();
    // A name that is not UTF-8 comes with this character, and then names nothing.
    const target =
      link || name.includes("\ufffd")
        ? await reach
            .file(workspace, relative(workspace, join(folder, name)))
            .then(stat)
            .catch(() => undefined)
        : entry;
    const kind = target?.isDirectory() ? EntryKind.FOLDER : target?.isFile() ? EntryKind.FILE : EntryKind.OTHER;
    entries.push({ name, kind, link });
  }
  const rank = ({ kind }: Entry): number => Number(kind !== EntryKind.FOLDER);
  return { entries: entries.sort((a, b) => rank(a) - rank(b)), more };
}

export async function subfolders(reach: Reach, folder: string): Promise<{ folders: string[]; more: boolean }> {
  const { found, more } = await firstEntries(folder);
  const folders = found
    .filter((entry) => entry.isDirectory() && !/^\.|\ufffd/.test(entry.name))
    .map(({ name }) => join(folder, name))
    .filter((path) => !reach.hides(folder, path));
  return { folders: folders.slice(0, MAX_SUBFOLDERS), more: more || folders.length > MAX_SUBFOLDERS };
}

function pointerIn(path: string, pattern: RegExp): Promise<string | undefined> {
  return withFile(path, async (file) => pattern.exec((await readRange(file, 0, POINTER_BYTES)).toString())?.[1]).catch(
    () => undefined,
  );
}

/** Read from git's files, since a list of folders cannot start git for each. Undefined outside a repository. */
async function branchAt(folder: string): Promise<string | undefined> {
  const dotGit = join(folder, ".git");
  if (!(await lstat(dotGit).catch(() => undefined))) {
    return dirname(folder) === folder ? undefined : branchAt(dirname(folder));
  }
  const gitFolder = realFolder(resolve(folder, (await pointerIn(dotGit, /^gitdir: (.+)/)) ?? ".git"));
  const branch = await pointerIn(join(gitFolder, "HEAD"), /^ref: refs\/heads\/(.+)/);
  // A reftable repository keeps its branch elsewhere.
  return branch === ".invalid" ? "" : (branch ?? "");
}

export async function describeFolder(folder: string, usedAt = 0): Promise<MessageInitShape<typeof WorkspaceSchema>> {
  const branch = await branchAt(folder);
  return { folder, name: basename(folder) || folder, repository: branch !== undefined, branch, usedAt };
}
