import { dirname, relative, resolve } from "node:path";
import type { Action } from "@compa/proto/request";
import * as z from "zod/mini";
import { pathWithin } from "../../inbox/title.ts";
import { action } from "../actions.ts";

// One patch of Codex's may add, change, move and delete several files.

export interface FileChange {
  path: string;
  kind: string;
  movesTo?: string | undefined;
  hunks: { oldStart: number; newStart: number; lines: string[] }[];
}

const changesSchema = z.array(
  z.object({
    path: z.string(),
    kind: z.object({ type: z.string(), move_path: z.optional(z.nullable(z.string())) }),
    diff: z.string(),
  }),
);

const linesOf = (text: string): string[] => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

/** A new hunk starts at each "@@". Only a unified diff says where. */
function addLine({ hunks }: FileChange, line: string): void {
  const isHeader = line.startsWith("@@");
  const [, from = 0, to = 0] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
  if (isHeader || hunks.length === 0) hunks.push({ oldStart: Number(from), newStart: Number(to), lines: [] });
  if (!isHeader) hunks.at(-1)?.lines.push(line || " ");
}

/** The daemon gives a new or deleted file's content, and a unified diff for any other. */
export function daemonChanges(value: unknown): FileChange[] {
  return (changesSchema.safeParse(value).data ?? []).map(({ path, kind, diff }) => {
    const change: FileChange = { path, kind: kind.type, movesTo: kind.move_path ?? undefined, hunks: [] };
    const mark = kind.type === "add" ? "+" : kind.type === "delete" ? "-" : "";
    const trailer = `\n\nMoved to: ${change.movesTo}`;
    const body = !mark && diff.endsWith(trailer) ? diff.slice(0, -trailer.length) : diff;
    if (mark) change.hunks.push({ oldStart: 1, newStart: 1, lines: linesOf(body).map((line) => mark + line) });
    else for (const line of linesOf(body)) addLine(change, line);
    return change;
  });
}

/** Reads the format of `apply_patch`. It gives nothing for a patch with a line that Codex might read otherwise. */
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
      while (pathWithin(common, path) === undefined && dirname(common) !== common) common = dirname(common);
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

/** An edit has one path, so several files show as an edit of their folder, with each file's name above its lines. */
export function changesAction(changes: FileChange[], notes: string[] = []): Action | undefined {
  const [first] = changes;
  if (!first) return undefined;
  const folder = commonFolder(changes.map(({ path }) => path));
  if (changes.length === 1) {
    const unseen = first.movesTo || first.kind === "delete" ? [sentence(first, folder)] : [];
    const { path, hunks, kind } = first;
    return action({ case: "edit", value: { path, hunks, createsFile: kind === "add", notes: [...unseen, ...notes] } });
  }
  const hunks = changes.flatMap((change) => [{ lines: [`\\ ${sentence(change, folder)}`] }, ...change.hunks]);
  const files = changes.map((change) => sentence(change, folder));
  return action({ case: "edit", value: { path: folder, hunks, notes: [...files, ...notes] } });
}
