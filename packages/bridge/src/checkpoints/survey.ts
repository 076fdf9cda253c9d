import { constants, type Stats } from "node:fs";
import { access, lstat } from "node:fs/promises";
import type { Name } from "@compa/local/git/name";
import { asManyAsFit, inBatches } from "./batches.ts";
import { listed, onDisk } from "./names.ts";
import { MAX_IGNORED_FILES, type Walk } from "./walk.ts";

export const MEGABYTE = 1024 * 1024;
const MAX_FILE_BYTES = 100 * MEGABYTE;
const BLOCK_BYTES = 4096;

export interface FoundFile {
  name: Name;
  /** The most that it can take in the store. */
  bytes: number;
  /** Undefined for a link. */
  mode: number | undefined;
  changedAt: number;
}

/** What is left out of a snapshot, by the reason. */
export class Skipped {
  readonly #byReason = new Map<string, Name[]>();

  add(reason: string, names: readonly Name[]): void {
    if (names.length > 0) this.#byReason.set(reason, (this.#byReason.get(reason) ?? []).concat(names));
  }

  names(): Name[] {
    return [...this.#byReason.values()].flat();
  }

  sentences(about = (_name: Name) => true): string[] {
    return [...this.#byReason].flatMap(([reason, all]) => {
      const names = all.filter(about).sort();
      return names.length > 0 ? [`Not saved, ${reason}: ${listed(names)}.`] : [];
    });
  }
}

async function isReadable(path: Buffer, stats: Stats): Promise<boolean> {
  if (stats.isSymbolicLink() || (stats.uid === process.getuid?.() && stats.mode & 0o400)) return true;
  return access(path, constants.R_OK).then(
    () => true,
    () => false,
  );
}

/** Chooses which of the new and changed files to save: the smallest first, while there is room. */
export async function survey(
  root: string,
  changed: Name[],
  walk: Walk,
  room: number,
): Promise<{ files: FoundFile[]; skipped: Skipped }> {
  const fitting: FoundFile[] = [];
  const [large, unreadable, special]: [Name[], Name[], Name[]] = [[], [...walk.unreadable], []];
  await inBatches(changed.concat(walk.files), async (name) => {
    const path = onDisk(root, name);
    const stats = await lstat(path).catch(() => undefined);
    if (!stats || !(stats.isFile() || stats.isSymbolicLink())) special.push(name);
    else if (stats.size > MAX_FILE_BYTES) large.push(name);
    else if (!(await isReadable(path, stats))) unreadable.push(name);
    else {
      const mode = stats.isFile() ? stats.mode & 0o777 : undefined;
      fitting.push({ name, bytes: stats.size + BLOCK_BYTES, mode, changedAt: stats.ctimeMs });
    }
  });
  if (fitting.reduce((sum, { bytes }) => sum + bytes, 0) > room) fitting.sort((a, b) => a.bytes - b.bytes);
  const files = asManyAsFit(fitting, room, ({ bytes }) => bytes);
  const skipped = new Skipped();
  skipped.add(`being larger than ${MAX_FILE_BYTES / MEGABYTE} MB`, large);
  skipped.add("being unreadable", unreadable);
  skipped.add("being neither a file nor a link", special);
  skipped.add(`holding more than ${MAX_IGNORED_FILES.toLocaleString("en")} ignored files`, walk.crowded);
  skipped.add(
    'for lack of room (see "compa settings checkpoint-mb")',
    fitting.slice(files.length).map(({ name }) => name),
  );
  return { files, skipped };
}
