import type { Ranked, Store } from "./store.ts";

const MAX_FOLDERS = 40;
const MAX_LOOSE_FILES = 30;
const MAX_FILES = 300;
const FILE_CHARACTERS = 6000;
const SYMBOLS_PER_FILE = 8;

export interface RepositoryMap {
  files: number;
  /** Those that are in no folder below. */
  loose: string[];
  folders: { path: string; files: number }[];
  central: { path: string; symbols: string[]; more: number }[];
}

/** The fullest folders. One is never fuller than its parent, so they make a tree. */
function foldersOf(paths: string[], prefix: string): RepositoryMap["folders"] {
  const counts = new Map<string, number>();
  for (const path of paths) {
    for (let at = path.indexOf("/", prefix.length); at >= 0; at = path.indexOf("/", at + 1)) {
      const folder = path.slice(0, at + 1);
      counts.set(folder, (counts.get(folder) ?? 0) + 1);
    }
  }
  const isTop = (path: string): number => Number(path.indexOf("/", prefix.length) === path.length - 1);
  return [...counts]
    .map(([path, files]) => ({ path, files, top: isTop(path) }))
    .sort((a, b) => b.top - a.top || b.files - a.files || (a.path < b.path ? -1 : 1))
    .slice(0, MAX_FOLDERS)
    .sort(byPath);
}

function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : 1;
}

function summary({ path, symbols }: Ranked): RepositoryMap["central"][number] {
  const outer = symbols.filter(({ isInner }) => !isInner);
  const names = [...new Set((outer.length > 0 ? outer : symbols).map(({ name }) => name))];
  return { path, symbols: names.slice(0, SYMBOLS_PER_FILE), more: Math.max(0, names.length - SYMBOLS_PER_FILE) };
}

export function mapOf(store: Store, prefix: string): RepositoryMap {
  const paths = store.paths(prefix);
  let room = FILE_CHARACTERS;
  const fits = ({ path, symbols }: RepositoryMap["central"][number]): boolean => {
    room -= path.length + symbols.join(", ").length + 3;
    return room > 0;
  };
  return {
    files: paths.length,
    loose: paths
      .filter((path) => !path.includes("/", prefix.length))
      .sort()
      .slice(0, MAX_LOOSE_FILES),
    folders: foldersOf(paths, prefix),
    central: store.central(prefix, MAX_FILES).map(summary).filter(fits).sort(byPath),
  };
}
