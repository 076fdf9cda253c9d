// The one way in which a tool changes a file.
import { accessSync, constants, existsSync, type Stats } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isBinary, utf16Of, versionOf } from "@compa/local/files/content";
import { readRange, withFile } from "@compa/local/files/open-file";
import { makeFolders, replaceFile } from "@compa/local/files/replace-file";
import { attempt } from "@compa/risk/disk";
import { type Intent, type Site, ToolError } from "../tool.ts";
import { Place } from "./place.ts";
import { plain } from "./replacement.ts";

/** A card carries the whole file twice. */
export const MAX_EDITED_BYTES = 2 * 1024 * 1024;
/** With the other spellings that Windows takes for it. */
const GIT_FOLDER = /(^|[\\/])(\.git|git~1)[. ]*($|[\\/:])/i;

/** By real path, the version of each file that the model last read or wrote. */
export type Seen = Map<string, string>;

export interface Changed {
  name: string;
  isNew: boolean;
}

/** A git directory may have any name: `.git` can be a link or a file that points to it. */
function isInGitDirectory(path: string, workspace: string): boolean {
  if (path.length <= workspace.length) return false;
  const has = (name: string): boolean => existsSync(join(dirname(path), name));
  return (has("HEAD") && has("objects") && has("refs")) || isInGitDirectory(dirname(path), workspace);
}

function checkWritable(place: Place, { workspace }: Site): void {
  if (!place.isInside) {
    throw new ToolError(`${place.name} is outside the workspace. Only files in ${workspace} can be changed.`);
  }
  const names = [place.name, relative(workspace, place.written)];
  if (names.some((name) => GIT_FOLDER.test(name)) || isInGitDirectory(place.path, workspace)) {
    throw new ToolError(`${place.name} is one of git's own files, which cannot be changed. Use the git tools.`);
  }
}

function decoded(bytes: Buffer): string | undefined {
  return attempt(() => new TextDecoder(utf16Of(bytes), { fatal: true, ignoreBOM: true }).decode(bytes));
}

function encodedLike(old: Buffer | undefined, text: string): Buffer {
  const utf16 = old && utf16Of(old);
  const bytes = Buffer.from(text, utf16 ? "utf16le" : "utf8");
  return utf16 === "utf-16be" ? bytes.swap16() : bytes;
}

/** The file as it is, which must be as `version` says. Undefined if there is none. */
async function present(
  place: Place,
  version: string | undefined,
): Promise<{ bytes: Buffer; stats: Stats } | undefined> {
  const { name, path } = place;
  const found = place.stats();
  if (!found) return undefined;
  if (found.isDirectory()) throw new ToolError(`${name} is a folder. Name a file.`);
  return withFile(path, async (file, stats) => {
    if (stats.size > MAX_EDITED_BYTES) throw new ToolError(`${name} is larger than 2 MB. Change it with the shell.`);
    if (version === undefined) throw new ToolError(`${name} exists, and you have not read it. Use read_file first.`);
    const bytes = await readRange(file, 0, stats.size);
    if (versionOf(bytes) !== version) throw changedMeanwhile(name);
    const isWritable = stats.mode & 0o222 && attempt(() => accessSync(path, constants.W_OK) ?? true);
    if (!isWritable) throw new ToolError(`${name} is read-only. Ask the person whether it should be changed.`);
    return { bytes, stats };
  });
}

function changedMeanwhile(name: string): ToolError {
  return new ToolError(`${name} has changed since you read it, so nothing was written. Read it again.`);
}

/** `rewrite` gets the file's text as it is stored, or nothing if there is no file, and gives the text to store. */
export async function prepareChange(
  site: Site,
  seen: Seen,
  given: string,
  rewrite: (stored: string | undefined) => string,
): Promise<Intent<Changed>> {
  const place = new Place(site, given);
  const { name, path } = place;
  checkWritable(place, site);
  if (/[\\/]$/.test(given)) throw new ToolError(`${given} names a folder. Name a file; its folders are made for it.`);
  const version = seen.get(path);
  const old = (await present(place, version))?.bytes;
  if (old && isBinary(old)) throw new ToolError(`${name} is binary: it has a NUL byte. Change it with the shell.`);
  const before = old && decoded(old);
  if (old && before === undefined) {
    throw new ToolError(`${name} is not UTF-8 or UTF-16 text, so a change would damage it. Use the shell.`);
  }
  const after = rewrite(before);
  if (after === before) throw new ToolError(`That would leave ${name} as it is. Go on to the next step.`);
  if (/[\0\p{Cs}]/u.test(after)) throw new ToolError("The text would hold a NUL or half a character. Remove it.");
  const bytes = encodedLike(old, after);
  if (bytes.length > MAX_EDITED_BYTES) throw new ToolError("The file would be larger than 2 MB. Split it.");
  return {
    showing: {
      title: `${old ? "Edit" : "Create"} ${name}`,
      kind: "edit",
      rawInput: { path },
      locations: [{ path }],
      content: [{ type: "diff", path, oldText: before === undefined ? null : plain(before), newText: plain(after) }],
    },
    async run({ signal }) {
      place.checkUnmoved();
      checkWritable(place, site);
      const now = await present(place, old && version);
      if (old && !now) throw changedMeanwhile(name);
      signal.throwIfAborted();
      await makeFolders(dirname(path));
      if (!(await replaceFile(path, bytes, now?.stats))) throw changedMeanwhile(name);
      seen.set(path, versionOf(bytes));
      return { name, isNew: !old };
    },
  };
}
