// Finds paths by their names near the top of a folder. It runs before every command, so a folder that has not changed
// is not read again.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "@compa/risk/disk";
import { NOT_SEARCHED } from "@compa/risk/paths";

const MAX_FOLDERS = 3000;
/** A change within this time of a reading may not have moved the folder's clock. */
const CLOCK_STEP_MS = 2000;

interface Listing {
  changedAt: number;
  found: string[];
  folders: string[];
}

export class Survey {
  readonly #matches: (path: string) => boolean;
  readonly #listings = new Map<string, Listing>();

  constructor(matches: (path: string) => boolean) {
    this.#matches = matches;
  }

  /** Each folder's matches, the nearest first. A match is not entered. `enters` gets 1 for a folder right in `top`. */
  under(top: string, enters: (folder: string, depth: number) => boolean): Map<string, string[]> {
    const matches = new Map<string, string[]>();
    const queue = [{ folder: top, depth: 0 }];
    for (const { folder, depth } of queue) {
      const listing = this.#list(folder);
      if (listing?.found.length) matches.set(folder, listing.found);
      for (const inner of listing?.folders ?? []) {
        if (queue.length < MAX_FOLDERS && enters(inner, depth + 1)) queue.push({ folder: inner, depth: depth + 1 });
      }
    }
    return matches;
  }

  #list(folder: string): Listing | undefined {
    const stats = attempt(() => statSync(folder));
    if (!stats?.isDirectory()) return undefined;
    const known = this.#listings.get(folder);
    if (known?.changedAt === stats.ctimeMs) return known;
    const listing: Listing = { changedAt: stats.ctimeMs, found: [], folders: [] };
    for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      // Settings folders are often links into a repository of dotfiles.
      const mayBeFolder = entry.isDirectory() || (entry.isSymbolicLink() && path.includes("/."));
      if (this.#matches(path)) listing.found.push(path);
      else if (mayBeFolder && !NOT_SEARCHED.has(entry.name)) listing.folders.push(path);
    }
    if (Date.now() - stats.ctimeMs > CLOCK_STEP_MS) this.#listings.set(folder, listing);
    return listing;
  }
}
