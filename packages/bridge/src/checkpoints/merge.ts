import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { git, gitText } from "@compa/local/git/git";
import type { Store } from "./store.ts";
import { MEGABYTE } from "./survey.ts";
import { readSmall, type Version } from "./versions.ts";

const MAX_MERGED_BYTES = 8 * MEGABYTE;

async function mergeBlobs(store: Store, before: string, after: string, now: string): Promise<string | undefined> {
  if (now === after) return before;
  if (before === after || before === now) return now;
  const contents = await readSmall(store, [now, after, before], MAX_MERGED_BYTES, Number.POSITIVE_INFINITY);
  if (contents.size < 3) return undefined;
  const files = [...contents.values()].map((content, at) => ({
    content,
    path: join(store.directory, `merging-${at}`),
  }));
  return store.withObjects(async (call) => {
    await Promise.all(files.map(({ path, content }) => writeFile(path, content)));
    // It fails on a conflict, and on a binary file.
    const input = await git(["merge-file", "-p", ...files.map(({ path }) => path)], call).catch(() => undefined);
    await Promise.all(files.map(({ path }) => rm(path)));
    return input && gitText(["hash-object", "-w", "--no-filters", "--stdin"], { ...call, input });
  });
}

/** `now` without the change from `before` to `after`, or undefined where the two overlap. */
export async function mergeOut(
  store: Store,
  before?: Version,
  after?: Version,
  now?: Version,
): Promise<Version | undefined> {
  if (before?.kind !== "file" || after?.kind !== "file" || now?.kind !== "file") return undefined;
  const blob = await mergeBlobs(store, before.blob, after.blob, now.blob);
  return blob ? { kind: "file", blob, mode: now.mode === after.mode ? before.mode : now.mode } : undefined;
}
