import { readFileSync, statSync } from "node:fs";
import { create } from "@bufbuild/protobuf";
import { type Edit, EditSchema } from "@compa/proto/request";
import { Code, ConnectError } from "@connectrpc/connect";
import { structuredPatch } from "diff";

const MAX_FILE_BYTES = 4 * 1024 * 1024;
/** Comparing two long and unlike texts takes quadratic time, and the bridge has one thread. */
const COMPARE_MS = 200;
const MAX_LINES = 200_000;
const MAX_LINES_LISTED = 20_000;
/** More than a timeline keeps, so that the cut is marked there. */
const SNIPPET_LENGTH = 20_000;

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

function marked(mark: string, text: string): string[] {
  if (text === "") return [];
  return text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => mark + line);
}

type Hunks = { oldStart: number; newStart: number; lines: string[] }[];

function lineCount(text: string): number {
  let count = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** All of one text for all of another. A long text that goes is counted, not listed; what comes is always whole. */
function wholesale(before: string, after: string, start: number): Hunks {
  const count = lineCount(before);
  const removed = count > MAX_LINES_LISTED ? [`-[all ${count.toLocaleString("en")} lines]`] : marked("-", before);
  return [{ oldStart: start, newStart: start, lines: removed.concat(marked("+", after)) }];
}

function compare(before: string, after: string): Hunks {
  const lines = Math.max(lineCount(before), lineCount(after));
  if (lineCount(after) > MAX_LINES) {
    throw new ConnectError("The file has more than 200,000 lines. Answer at the computer.", Code.ResourceExhausted);
  }
  if (before === "" || after === "" || lines > MAX_LINES) return wholesale(before, after, 1);
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, timeout: COMPARE_MS });
  return patch?.hunks ?? wholesale(before, after, 1);
}

function edit(path: string, hunks: Hunks, createsFile: boolean, ...notes: string[]): Edit {
  return create(EditSchema, { path, hunks, createsFile, notes });
}

/** The change from one text of a file to another. With no text before, the file is new. */
export function describeChange(path: string, before: string | undefined, after: string): Edit {
  return edit(path, compare(before ?? "", after), before === undefined);
}

/** One text in place of another, somewhere in a file that is not read. */
export function describeSnippet(path: string, from: string, to: string): Edit {
  return edit(path, wholesale(from.slice(0, SNIPPET_LENGTH), to.slice(0, SNIPPET_LENGTH), 0), false);
}

/** The change that writing `content` to a file would make. */
export function describeWrite(path: string, content: string): Edit {
  const file = readTextFile(path);
  if (file.kind !== "unreadable") return describeChange(path, file.kind === "text" ? file.text : undefined, content);
  return edit(path, compare("", content), false, "Replaces the whole file, whose present content cannot be shown");
}

/** The change that replacing `from` with `to` in a file would make, at its first place or at all of them. */
export function describeReplacement(
  path: string,
  given: string,
  to: string,
  everywhere: boolean,
  /** What the agent really replaces, where that depends on the file. */
  widen: (text: string) => string = () => given,
): Edit {
  if (given === "") return describeWrite(path, to);
  const file = readTextFile(path);
  const stored = file.kind === "text" ? file.text : "";
  // Agents match their text against a file whatever its line endings, and keep those as they were.
  const before = stored.replaceAll("\r\n", given.includes("\r") ? "\r\n" : "\n");
  const from = widen(before);
  const places = before.split(from).length - 1;
  const growth = (everywhere ? places : 1) * (to.length - from.length);
  if (places === 0 || growth > MAX_FILE_BYTES) {
    const where = everywhere ? "Replaces this text everywhere in the file" : "Its place in the file cannot be shown";
    return edit(path, wholesale(from, to, 0), false, where);
  }
  const after = everywhere ? before.replaceAll(from, () => to) : before.replace(from, () => to);
  return edit(path, compare(before, after), false);
}
