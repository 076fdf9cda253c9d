import { lstatSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { create } from "@bufbuild/protobuf";
import { type Edit, EditSchema } from "@compa/proto/request";
import { structuredPatch } from "diff";

const MAX_FILE_BYTES = 4 * 1024 * 1024;
/** Comparing two long and unlike texts takes quadratic time, and the bridge has one thread. */
const COMPARE_MS = 200;

type FileContent = { kind: "text"; text: string } | { kind: "missing" } | { kind: "unreadable" };

/** Reads only plain files of a sensible size, so that a pipe or a device cannot block the bridge. */
export function readTextFile(path: string): FileContent {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return { kind: "missing" };
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return { kind: "unreadable" };
    return { kind: "text", text: readFileSync(path, "utf8") };
  } catch {
    return { kind: "unreadable" };
  }
}

function linkNotes(path: string): string[] {
  try {
    return lstatSync(path).isSymbolicLink() ? [`This is a link: the change goes to ${readlinkSync(path)}`] : [];
  } catch {
    return [];
  }
}

function marked(mark: string, text: string): string[] {
  if (text === "") return [];
  return text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => mark + line);
}

type Hunks = { oldStart: number; newStart: number; lines: string[] }[];

function wholesale(before: string, after: string, start: number): Hunks {
  return [{ oldStart: start, newStart: start, lines: marked("-", before).concat(marked("+", after)) }];
}

function compare(before: string, after: string): Hunks {
  if (before === "" || after === "") return wholesale(before, after, 1);
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, timeout: COMPARE_MS });
  return patch?.hunks ?? wholesale(before, after, 1);
}

function edit(path: string, hunks: Hunks, createsFile: boolean, ...notes: string[]): Edit {
  return create(EditSchema, { path, hunks, createsFile, notes: [...linkNotes(path), ...notes] });
}

/** The change that writing `content` to a file would make. */
export function describeWrite(path: string, content: string): Edit {
  const file = readTextFile(path);
  if (file.kind === "text") return edit(path, compare(file.text, content), false);
  if (file.kind === "missing") return edit(path, compare("", content), true);
  return edit(path, compare("", content), false, "Replaces the whole file, whose present content cannot be shown");
}

/** The change that replacing `from` with `to` in a file would make, at its first place or at all of them. */
export function describeReplacement(path: string, from: string, to: string, everywhere: boolean): Edit {
  if (from === "") return describeWrite(path, to);
  const file = readTextFile(path);
  const stored = file.kind === "text" ? file.text : "";
  // Agents match their text against a file whatever its line endings, and keep those as they were.
  const before = stored.includes(from) ? stored : stored.replaceAll("\r\n", "\n");
  const places = before.split(from).length - 1;
  const growth = (everywhere ? places : 1) * (to.length - from.length);
  if (places === 0 || growth > MAX_FILE_BYTES) {
    const where = everywhere ? "Replaces this text everywhere in the file" : "Its place in the file cannot be shown";
    return edit(path, wholesale(from, to, 0), false, where);
  }
  const after = everywhere ? before.replaceAll(from, () => to) : before.replace(from, () => to);
  return edit(path, compare(before, after), false);
}
