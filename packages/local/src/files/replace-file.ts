import { randomUUID } from "node:crypto";
import { constants, lstatSync, realpathSync, renameSync, type Stats } from "node:fs";
import { mkdir, open, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { PLATFORM } from "../platform.ts";
import { checkUnmoved, heldPath } from "./open-file.ts";

/** Gives `use` a name for a real folder. Where the system has one, it is a name that no link put in its way can lead elsewhere. */
async function inFolder<T>(folder: string, use: (held: string) => Promise<T>): Promise<T> {
  await checkUnmoved(folder);
  if (!PLATFORM.hasProc) return use(folder);
  const handle = await open(folder, constants.O_RDONLY | constants.O_DIRECTORY);
  try {
    return await use(heldPath(handle, folder));
  } finally {
    await handle.close();
  }
}

/** Makes a real path's missing folders, through no link. */
export async function makeFolders(folder: string): Promise<void> {
  if (lstatSync(folder, { throwIfNoEntry: false })) return;
  await makeFolders(dirname(folder));
  await inFolder(dirname(folder), (held) => mkdir(join(held, basename(folder))));
}

/**
 * Puts `bytes` at a real path in one step. False, with nothing changed, unless the file is still as it `was`, or still missing.
 * Not write-file-atomic, which cannot look at the file again between its slow write and its rename.
 */
export function replaceFile(path: string, bytes: Buffer, was: Stats | undefined): Promise<boolean> {
  const folder = dirname(path);
  return inFolder(folder, async (held) => {
    const name = `.compa-${randomUUID()}.tmp`;
    const [draft, target] = [join(held, name), join(held, basename(path))];
    const file = await open(draft, "wx", was ? 0o600 : 0o666);
    try {
      await checkUnmoved(join(folder, name));
      await file.writeFile(bytes);
      if (was) {
        // Only root may give a file away; anyone else keeps at least its group, where they are in it.
        await file.chown(was.uid, was.gid).catch(() => file.chown(-1, was.gid).catch(() => {}));
        await file.chmod(was.mode & 0o7777);
      }
      await file.sync();
      await file.close();
      // Synchronous, so that of two saves at once the second sees the first.
      const now = lstatSync(target, { throwIfNoEntry: false });
      const isSame = now?.ino === was?.ino && now?.size === was?.size && now?.ctimeMs === was?.ctimeMs;
      if (!isSame || realpathSync.native(held) !== folder) return false;
      renameSync(draft, target);
      return true;
    } finally {
      await file.close();
      await rm(draft, { force: true });
    }
  });
}
