import { lstatSync, readFileSync, type Stats, statSync } from "node:fs";
import { PLATFORM } from "@compa/local/platform";
import { parentOf } from "../files/places.ts";

const MAX_FILE_BYTES = 1024 * 1024;

export function native(path: string): string {
  return PLATFORM.posix ? path : path.replace(/^\/([a-z])(\/|$)/i, "$1:/");
}

export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function status(path: string): Stats | undefined {
  return attempt(() => lstatSync(native(path), { throwIfNoEntry: false }));
}

/** Only a small, plain file is opened: a pipe in its place would hold the caller for ever. */
export function readText(path: string): string | undefined {
  return attempt(() => {
    const found = statSync(native(path), { throwIfNoEntry: false });
    if (!found?.isFile() || found.size > MAX_FILE_BYTES) return undefined;
    return readFileSync(native(path), "utf8").replace(/^\ufeff/, "");
  });
}

export function* foldersUp(from: string): Generator<string> {
  let folder = from;
  for (; parentOf(folder) !== folder; folder = parentOf(folder)) yield folder;
  yield folder;
}
