import { versionOf } from "@compa/local/files/content";
import { inFormOf } from "@compa/local/files/file-form";
import { readRange, withFile } from "@compa/local/files/open-file";
import { replaceFile } from "@compa/local/files/replace-file";
import type { WriteFileRequest } from "@compa/proto/workspace";
import { Code, ConnectError } from "@connectrpc/connect";
import { PAGE_BYTES, whyNoEdit } from "./read.ts";

function changedMeanwhile(): ConnectError {
  return new ConnectError(
    "The file has changed on the computer since you opened it, so it was not saved.",
    Code.Aborted,
  );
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
    if (!(await replaceFile(path, bytes, stats))) throw changedMeanwhile();
  }
  return versionOf(bytes);
}
