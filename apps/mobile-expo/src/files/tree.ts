import { EntryKind, type ListFolderResponse } from "@compa/proto/workspace";
import { create } from "zustand";

/** What came for a folder, or why nothing did. */
export type Listing = Pick<ListFolderResponse, "entries" | "more"> | { problem: string };

export interface TreeRow {
  /** A note's is its folder's, and a slash. */
  path: string;
  text: string;
  kind: EntryKind | "note";
  depth: number;
  open?: boolean;
  link?: boolean;
  /** Its place among its folder's rows, from 1, and their number. */
  place: [number, number];
}

function noteOn(listing: Listing | undefined): string | undefined {
  if (!listing) return "Loading";
  if ("problem" in listing) return listing.problem;
  if (listing.more) return "More are not listed. Use Search.";
  return listing.entries.length === 0 ? "Empty" : undefined;
}

export function treeRows(
  listings: ReadonlyMap<string, Listing>,
  open: readonly string[],
  folder = "",
  depth = 0,
): TreeRow[] {
  const listing = listings.get(folder);
  const entries = listing && "entries" in listing ? listing.entries : [];
  const note = noteOn(listing);
  const size = entries.length + (note ? 1 : 0);
  const rows = entries.flatMap(({ name, kind, link }, index): TreeRow[] => {
    const path = folder ? `${folder}/${name}` : name;
    const isOpen = kind === EntryKind.FOLDER ? open.includes(path) : undefined;
    const row: TreeRow = { path, text: name, kind, link, depth, open: isOpen, place: [index + 1, size] };
    return isOpen ? [row, ...treeRows(listings, open, path, depth + 1)] : [row];
  });
  return note ? [...rows, { path: `${folder}/`, text: note, kind: "note", depth, place: [size, size] }] : rows;
}

/** The folders above a path, the outermost first. */
export function foldersAbove(path: string): string[] {
  const parts = path.split("/").slice(0, -1);
  return parts.map((_, index) => parts.slice(0, index + 1).join("/"));
}

interface TreeMemory {
  open: readonly string[];
  /** The file that was last opened from it. */
  last?: string;
}

/** By computer and workspace, so that a tree is as it was left when a phone comes back from a file. */
export const useTreeMemory = create<Record<string, TreeMemory | undefined>>(() => ({}));
