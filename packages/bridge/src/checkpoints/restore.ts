import { randomBytes } from "node:crypto";
import { chmod, lstat, mkdir, readdir, rename, rm, rmdir, symlink, unlink, writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { type Name, shown } from "@compa/local/git/name";
import { batches } from "./batches.ts";
import { BlobStream } from "./blob-stream.ts";
import { onDisk, parentsOf } from "./names.ts";
import type { Step } from "./plan.ts";
import type { Store } from "./store.ts";
import type { Version } from "./versions.ts";

const FILES_AT_ONCE = 2000;

/** Goes down one folder at a time, so that nothing is ever reached through a link. */
async function reach(root: string, folders: Name[], make: boolean): Promise<void> {
  for (const folder of folders) {
    const stats = await lstat(onDisk(root, folder)).catch(() => undefined);
    if (!stats && make) await mkdir(onDisk(root, folder));
    else if (!stats?.isDirectory()) throw new Error(`${shown(folder)} is not a folder now`);
  }
}

async function remove(root: string, name: Name, spared: ReadonlySet<Name>): Promise<void> {
  const parents = parentsOf(name);
  await reach(root, parents, false);
  await (name.endsWith("/") ? rmdir(onDisk(root, name.slice(0, -1))) : unlink(onDisk(root, name)));
  for (const parent of parents.reverse()) {
    const stays = spared.has(parent) || (await rmdir(onDisk(root, parent)).catch(() => true));
    if (stays) return;
  }
}

/** Written beside its place and renamed, so that it is never half there, and a link in its place is not followed. */
async function write(root: string, name: Name, { kind, mode }: Version, blobs: BlobStream): Promise<void> {
  if (kind === "folder") return reach(root, [...parentsOf(name), name.slice(0, -1)], true);
  await blobs.next();
  await reach(root, parentsOf(name), true);
  const path = onDisk(root, name);
  if ((await lstat(path).catch(() => undefined))?.isDirectory()) {
    if ((await readdir(path)).length > 0) throw new Error("a folder with other files is in its place");
    await rmdir(path);
  }
  const draft = onDisk(root, `${name.slice(0, name.lastIndexOf("/") + 1)}.compa-${randomBytes(6).toString("hex")}`);
  try {
    if (kind === "link") await symlink(await buffer(blobs.content()), draft);
    else {
      await writeFile(draft, blobs.content(), { flag: "wx", mode: 0o600 });
      await chmod(draft, mode);
    }
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

/** Carries out the steps, and returns a sentence for each that failed. `emptyFolders` stay though they are emptied. */
export async function restore(store: Store, steps: Step[], emptyFolders: Name[]): Promise<string[]> {
  const { root } = store;
  const failures: string[] = [];
  const failed = (name: Name) => (error: NodeJS.ErrnoException) => {
    failures.push(`${shown(name)} was left as it is: ${error.code ? error.message.split(",")[0] : error.message}.`);
  };
  const writes = steps.flatMap(({ name, target }) => (target ? [{ name, target }] : []));
  const needed = [...emptyFolders.map((name) => `${name}/-`), ...writes.map(({ name }) => name)];
  const spared = new Set(needed.flatMap(parentsOf));
  await mkdir(root, { recursive: true });
  for (const { name, target } of steps) if (!target) await remove(root, name, spared).catch(failed(name));
  for (const batch of batches(writes, FILES_AT_ONCE)) {
    await store.withObjects(async (call) => {
      const blobs = new BlobStream(call, batch.map(({ target }) => target.blob).filter(Boolean));
      for (const { name, target } of batch) await write(root, name, target, blobs).catch(failed(name));
    });
  }
  return failures;
}
