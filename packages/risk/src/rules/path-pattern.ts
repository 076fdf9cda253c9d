// Path globs: `*` and `?` within a name, `**` for any folders, and `{a,b}`.
import { isWithin, normalised, type Places, posixPath } from "../files/places.ts";
import { type Fit, PatternError } from "./rule.ts";
import { fitsSequence } from "./wildcard.ts";

const MAX_ALTERNATIVES = 64;
const WILD = /[*?]/;

/** The names that must follow a folder. The folder's own name holds no wildcards, whatever its letters. */
export interface Glob {
  folder: string;
  names: string[];
}

export function alternatives(pattern: string): string[] {
  if (pattern.startsWith("!")) throw new PatternError('A path cannot start with "!". Add an ask or deny rule for it.');
  let all = [pattern];
  for (const [group] of pattern.matchAll(/\{[^{}]*,[^{}]*\}/g)) {
    const choices = group.slice(1, -1).split(",");
    all = all.flatMap((each) => choices.map((choice) => each.replace(group, () => choice)));
    if (all.length > MAX_ALTERNATIVES) throw new PatternError("The pattern has too many choices. Split it.");
  }
  return all;
}

export function isAnchored(pattern: string): boolean {
  return /^(\/|~(\/|$))/.test(posixPath(pattern));
}

export function globFrom(pattern: string, base: string, places: Places): Glob {
  const path = posixPath(pattern).replace(/^~(?=\/|$)/, "");
  const start = pattern.startsWith("~") && isAnchored(pattern) ? places.home : isAnchored(pattern) ? "" : base;
  const names = path.split("/").filter(Boolean);
  const wild = names.findIndex((name) => WILD.test(name));
  const plain = names.splice(0, wild < 0 ? names.length : wild);
  // A folder stands for what is in it.
  if (wild < 0 || path.endsWith("/")) names.push("**");
  return { folder: normalised([start, ...plain].join("/")), names };
}

function fitsName(glob: string, name: string): boolean {
  const fits = (wanted: string, letter: string): boolean => wanted === "?" || wanted === letter;
  return fitsSequence([...glob], [...name], (letter) => letter === "*", fits);
}

function namesBelow(folder: string, path: string): string[] {
  return path.slice(folder.length).split("/").filter(Boolean);
}

function fitsNames(globs: string[], names: string[]): boolean {
  return fitsSequence(globs, names, (glob) => glob === "**", fitsName);
}

export function covers({ folder, names }: Glob, path: string): boolean {
  return isWithin(path, folder) && fitsNames(names, namesBelow(folder, path));
}

/** macOS and Windows take these spellings for one name. */
function folded(name: string): string {
  return name.normalize().toLowerCase();
}

/** In any letter case, and with all below what fits. With `deep`, `maybe` if something in `path` could fit. */
export function reaches(glob: Glob, given: string, deep = false): Fit {
  const [folder, path, names] = [folded(glob.folder), folded(given), glob.names.map(folded)];
  if (!isWithin(path, folder)) return deep && isWithin(folder, path) ? "maybe" : "no";
  const below = namesBelow(folder, path);
  if (fitsNames([...names, "**"], below)) return "yes";
  return deep && names.some((_, count) => fitsNames(names.slice(0, count + 1), below) || below.length === 0)
    ? "maybe"
    : "no";
}
