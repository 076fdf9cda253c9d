import { dirname, relative, resolve } from "node:path";
import { isInside } from "@compa/local/files/paths";
import type { Action } from "@compa/proto/request";
import { action, undrawnEdit } from "./actions.ts";

// One patch may add, change, move and delete several files.

export interface FileChange {
  path: string;
  kind: string;
  movesTo?: string | undefined;
  hunks: { oldStart: number; newStart: number; lines: string[] }[];
}

/** A new hunk starts at each "@@". Only a unified diff says where. */
export function addLine({ hunks }: FileChange, line: string): void {
  const isHeader = line.startsWith("@@");
  const [, from = 0, to = 0] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
  if (isHeader || hunks.length === 0) hunks.push({ oldStart: Number(from), newStart: Number(to), lines: [] });
  if (!isHeader) hunks.at(-1)?.lines.push(line || " ");
}

/** Reads the format of `apply_patch`. It gives nothing for a patch with a line that the agent might read otherwise. */
export function patchChanges(patch: string, cwd: string): FileChange[] {
  const lines = patch.trim().split(/\r?\n/);
  if (lines.shift() !== "*** Begin Patch" || lines.pop() !== "*** End Patch") return [];
  const changes: FileChange[] = [];
  for (const line of lines) {
    const [, verb, name] = /^\*\*\* (Add File|Update File|Delete File|Move to): (\S.*)$/.exec(line.trimEnd()) ?? [];
    const current = changes.at(-1);
    if (verb?.endsWith(" File") && name) {
      changes.push({ path: resolve(cwd, name), kind: verb.replace(" File", "").toLowerCase(), hunks: [] });
    } else if (current && name) {
      current.movesTo = resolve(cwd, name);
    } else if (current && /^(?:[ +-]|@@|$)/.test(line) && !line.trimStart().startsWith("***")) {
      addLine(current, line);
    } else if (line !== "*** End of File") {
      return [];
    }
  }
  return changes;
}

function commonFolder(paths: string[]): string {
  return paths.reduce(
    (folder, path) => {
      let common = folder;
      while (!isInside(common, path) && dirname(common) !== common) common = dirname(common);
      return common;
    },
    dirname(paths[0] ?? ""),
  );
}

function sentence({ path, kind, movesTo }: FileChange, folder: string): string {
  const name = relative(folder, path);
  if (movesTo) return `Moves ${name} to ${movesTo}`;
  return `${kind === "add" ? "Creates" : kind === "delete" ? "Deletes" : "Changes"} ${name}`;
}

/** Several files show as one edit, with each file's name above its lines. */
export function changesAction(changes: FileChange[], notes: string[] = []): Action | undefined {
  const [first] = changes;
  if (!first) return undefined;
  const folder = commonFolder(changes.map(({ path }) => path));
  const [path, ...otherPaths] = new Set(changes.flatMap(({ path, movesTo }) => (movesTo ? [path, movesTo] : path)));
  // No rule allows an action with a note, so only what goes beyond writing gets one.
  const unseen = changes
    .filter(({ kind, movesTo }) => movesTo || kind === "delete")
    .map((one) => sentence(one, folder));
  const alone = changes.length === 1;
  const hunks = alone
    ? first.hunks
    : changes.flatMap((one) => [{ lines: [`\\ ${sentence(one, folder)}`] }, ...one.hunks]);
  const createsFile = alone && first.kind === "add";
  return action({ case: "edit", value: { path, otherPaths, hunks, createsFile, notes: [...unseen, ...notes] } });
}

/** Agents forgive more than `patchChanges` does, so for any other patch every line that could name a file counts. */
export function applyPatchAction(patch: string, cwd: string): Action | undefined {
  const drawn = changesAction(patchChanges(patch, cwd));
  if (drawn) return drawn;
  const named = [...patch.matchAll(/\*\*\* (?:Add File|Update File|Delete File|Move to):(.*)/g)];
  const paths = new Set(named.map(([, name = ""]) => resolve(cwd, name.trim())));
  return paths.size > 0 ? undrawnEdit([...paths], patch) : undefined;
}
