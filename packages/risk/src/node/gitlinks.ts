// The repositories inside a repository, as its index lists them. `git status` runs git in each.
import { readdirSync, readFileSync } from "node:fs";
import { attempt, native, status } from "./disk.ts";

const GITLINK_MODE = Buffer.from([0, 0, 0xe0, 0]);
const HEADER_BYTES = 12;
const MODE_OFFSET = 24;
const FLAGS_OFFSET = 60;
const EXTENDED = 0x4000;
const MAX_INDEX_BYTES = 64 * 1024 * 1024;
const MAX_REMEMBERED = 50;

const remembered = new Map<string, { stamp: string; paths: string[] | undefined }>();

/** Searching for the mode is many times quicker than reading each entry. */
function pathsIn(index: Buffer): string[] | undefined {
  const paths: string[] = [];
  for (let at = index.indexOf(GITLINK_MODE); at >= 0; at = index.indexOf(GITLINK_MODE, at + 1)) {
    // Version 4 packs its entries and shortens their names.
    if (index.readUInt32BE(4) > 3) return undefined;
    const entry = at - MODE_OFFSET;
    if ((entry - HEADER_BYTES) % 8 !== 0) continue;
    const flags = index.readUInt16BE(entry + FLAGS_OFFSET);
    const start = entry + FLAGS_OFFSET + (flags & EXTENDED ? 4 : 2);
    const length = flags & 0xfff;
    if (length === 0 || index.indexOf(0, start) !== start + length) return undefined;
    paths.push(index.toString("utf8", start, start + length));
  }
  return paths;
}

function read(gitFolder: string): string[] | undefined {
  const names = readdirSync(native(gitFolder)).filter((name) => name === "index" || name.startsWith("sharedindex."));
  const lists = names.map((name) => {
    const found = status(`${gitFolder}/${name}`);
    return found?.isFile() && found.size <= MAX_INDEX_BYTES
      ? pathsIn(readFileSync(native(`${gitFolder}/${name}`)))
      : undefined;
  });
  return lists.includes(undefined) ? undefined : lists.flatMap((list) => list ?? []);
}

/** Undefined if they cannot be told. */
export function gitlinks(gitFolder: string): string[] | undefined {
  const index = status(`${gitFolder}/index`);
  if (!index) return [];
  const stamp = `${index.ino} ${index.size} ${index.ctimeMs}`;
  if (remembered.get(gitFolder)?.stamp !== stamp) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    remembered.set(gitFolder, { stamp, paths: attempt(() => read(gitFolder)) });
  }
  return remembered.get(gitFolder)?.paths;
}
