import { isUtf8 } from "node:buffer";
import { setImmediate as nextTurn } from "node:timers/promises";
import { create } from "@bufbuild/protobuf";
import { shown } from "@compa/local/git/name";
import { FileChange, type UndoFile, UndoFileSchema } from "@compa/proto/checkpoint";
import { type Hunk, HunkSchema } from "@compa/proto/request";
import { isSecret } from "@compa/risk/places";
import { structuredPatch } from "diff";
import { fileId, type Step } from "./plan.ts";
import type { Store } from "./store.ts";
import { MEGABYTE } from "./survey.ts";
import { readSmall, type Version } from "./versions.ts";

const FILES_WITH_DIFFS = 200;
const MAX_LINES = 400;
const MAX_LINE_LENGTH = 1000;
const MAX_SHOWN_LENGTH = 400_000;
const COMPARE_MS = 50;

function changeOf({ now, target, merged }: Step): FileChange {
  if (!target) return FileChange.DELETE;
  if (!now) return FileChange.RECREATE;
  return merged ? FileChange.MERGE : FileChange.REVERT;
}

function remarks({ now, target, overlap }: Step): string[] {
  const modeChanges = now?.kind === "file" && target?.kind === "file" && now.mode !== target.mode;
  return [
    overlap,
    modeChanges && `Its mode goes from ${now.mode.toString(8)} to ${target.mode.toString(8)}`,
    (target ?? now)?.kind === "link" && "A symbolic link",
    now?.kind === "link" && target?.kind === "file" && "Takes the place of a symbolic link",
    (target ?? now)?.kind === "folder" && "An empty folder",
  ].filter((remark) => typeof remark === "string");
}

function hunksOf(from: Buffer | undefined, to: Buffer | undefined): { hunks: Hunk[]; note?: string } {
  if (!from || !to) return { hunks: [], note: "Too large to show" };
  if ([from, to].some((each) => each.includes(0) || !isUtf8(each))) return { hunks: [], note: "A binary file" };
  const patch = structuredPatch("", "", from.toString(), to.toString(), "", "", { context: 3, timeout: COMPARE_MS });
  if (!patch) return { hunks: [], note: "Too many changes to show" };
  const hunks: Hunk[] = [];
  let left = MAX_LINES;
  for (const { oldStart, newStart, lines } of patch.hunks) {
    const cut = (line: string): string => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line);
    if (left > 0) hunks.push(create(HunkSchema, { oldStart, newStart, lines: lines.slice(0, left).map(cut) }));
    left -= lines.length;
  }
  return { hunks, note: left < 0 ? `${(-left).toLocaleString("en")} more lines are not shown` : undefined };
}

/** The steps as a person sees them. Only the first get diffs. */
export async function describeSteps(store: Store, steps: Step[]): Promise<UndoFile[]> {
  const blobs = steps.slice(0, FILES_WITH_DIFFS).flatMap(({ now, target }) => [now?.blob ?? "", target?.blob ?? ""]);
  const contents = await readSmall(store, blobs.filter(Boolean), MEGABYTE, 8 * MEGABYTE);
  const content = (version?: Version) => (version?.blob ? contents.get(version.blob) : Buffer.alloc(0));
  const files: UndoFile[] = [];
  let room = MAX_SHOWN_LENGTH;
  for (const step of steps) {
    const { name, now, target, overlap } = step;
    const path = shown(name);
    const file = create(UndoFileSchema, {
      id: fileId(name),
      path,
      change: changeOf(step),
      overlaps: !!overlap,
      notes: remarks(step),
    });
    if (files.push(file) > FILES_WITH_DIFFS || room <= 0 || now?.blob === target?.blob) continue;
    const { hunks, note } = isSecret(path)
      ? { hunks: [], note: "No diff, as it may hold secrets" }
      : hunksOf(content(now), content(target));
    file.hunks = hunks;
    if (note) file.notes.push(note);
    for (const { lines } of hunks) room -= lines.join("").length;
    await nextTurn();
  }
  return files;
}
