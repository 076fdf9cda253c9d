import type { Name } from "@compa/local/git/name";

/** A workspace's files at one moment: a git tree, and what a tree cannot say. */
export interface Snapshot {
  tree: string;
  /** The permissions of most files. Git keeps only whether a file is executable. */
  usualMode: number;
  /** Those of the files that differ. */
  modes: [Name, number][];
  emptyFolders: Name[];
  /** Files and folders that were there and are not in the tree. Undo must not take them for new. */
  unsaved: Name[];
  /** Sentences about those of them that were not merely ignored. */
  skipped: string[];
}

export function usualFor(usualMode: number, executable: boolean): number {
  return executable ? usualMode | ((usualMode & 0o444) >> 2) : usualMode;
}
