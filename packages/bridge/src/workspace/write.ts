import { randomUUID } from "node:crypto";
import { lstatSync, realpathSync, renameSync, type Stats } from "node:fs";
import { open, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { WriteFileRequest } from "@compa/proto/workspace";
import { Code, ConnectError } from "@connectrpc/connect";
import { inFormOf } from "./file-form.ts";
import { checkUnmoved, readRange, withFile } from "./open-file.ts";
import { PAGE_BYTES, versionOf, whyNoEdit } from "./read.ts";

function changedMeanwhile(): ConnectError {
  return new ConnectError(
    "The file has changed on the computer since you opened it, so it was not saved.",
    Code.Aborted,
  );
}

/** Not write-file-atomic, which cannot look at the file again between its slow write and its rename. */
async function replace(path: string, bytes: Buffer, was: Stats): Promise<void> {
  const draft = join(dirname(path), `.compa-${randomUUID()}.tmp`);
  const file = await open(draft, "wx", 0o600);
  try {
    await checkUnmoved(draft);
    await file.writeFile(bytes);
    // Only root may give a file away; anyone else keeps at least its group, where they are in it.
    await file.chown(was.uid, was.gid).catch(() => file.chown(-1, was.gid).catch(() => {}));
    await file.chmod(was.mode & 0o7777);
    await file.sync();
    await file.close();
    // Synchronous, so that of two saves at once the second sees the first.
    const now = lstatSync(path);
    const isSame = now.ino === was.ino && now.size === was.size && now.ctimeMs === was.ctimeMs;
    if (!isSame || realpathSync.native(path) !== path) throw changedMeanwhile();
    renameSync(draft, path);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}

/** Saves a quick edit to a path from `Reach.file`, and gives the new version. */
export async function saveEdit(path: string, { version, text }: WriteFileRequest): Promise<string> {
  const tooLarge = new ConnectError("The text is larger than 512 KB. Shorten it.", Code.InvalidArgument);
  if (text.length > PAGE_BYTES) throw tooLarge;
  if (text.includes("\0")) throw new ConnectError("The text has a NUL character. Remove it.", Code.InvalidArgument);
  const { old, stats } = await withFile(path, async (file, stats) => ({
    old: await readRange(file, 0, Math.min(stats.size, PAGE_BYTES)),
    stats,
  }));
  const refusal = await whyNoEdit(path, old, stats);
  if (refusal) throw new ConnectError(refusal, Code.FailedPrecondition);
  const bytes = Buffer.from(inFormOf(old.toString(), text));
  if (bytes.length > PAGE_BYTES) throw tooLarge;
  // The same call again, after a lost link, finds its work done.
  if (!bytes.equals(old)) {
    if (versionOf(old) !== version) throw changedMeanwhile();
    await replace(path, bytes, stats);
  }
  return versionOf(bytes);
}
