import { join } from "node:path";
import { isInside, pathWithin } from "@compa/local/files/paths";
import type { Settings } from "../journal/settings.ts";

export interface WorktreeRecord {
  branch: string;
  /** The real path of its top. */
  top: string;
  /** Where its task runs. */
  folder: string;
  /** The top of the checkout that it was made from. */
  repository: string;
  /** The branch that it came from. Empty for a detached head. */
  base: string;
  /** The commit that it began at. */
  start: string;
  createdAt: number;
}

/** The worktrees that we made, the newest first. */
export class WorktreeRecords {
  readonly #settings: Settings;
  #all: WorktreeRecord[] | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  get all(): readonly WorktreeRecord[] {
    const all: WorktreeRecord[] = this.#all ?? JSON.parse(this.#settings.get("worktrees") ?? "[]");
    this.#all = all;
    return all;
  }

  add(record: WorktreeRecord): void {
    this.#keep([record, ...this.all]);
  }

  delete({ branch }: WorktreeRecord): void {
    this.#keep(this.all.filter((record) => record.branch !== branch));
  }

  /** The worktree that a folder is in. */
  around(folder: string): WorktreeRecord | undefined {
    return this.all.find(({ top }) => isInside(top, folder));
  }

  /** For a folder in a worktree, the same folder in the repository. */
  original(folder: string): string | undefined {
    const record = this.around(folder);
    return record && join(record.repository, pathWithin(record.top, folder) ?? "");
  }

  #keep(all: WorktreeRecord[]): void {
    this.#settings.set("worktrees", JSON.stringify(all));
    this.#all = all;
  }
}
