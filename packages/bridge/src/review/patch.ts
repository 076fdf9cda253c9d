import { create } from "@bufbuild/protobuf";
import { type GitCall, git, startGit } from "@compa/local/git/git";
import { HunkSchema } from "@compa/proto/request";
import { type DiffPart, DiffPartSchema } from "@compa/proto/review";
import { Code, ConnectError } from "@connectrpc/connect";
import { type Change, type Comparison, isSubmodule, type Side } from "./changes.ts";

// A patch here is one file's unified diff as bytes, from its first "@@".

const FIRST_PAGE = { lines: 200, bytes: 64_000 };
const LATER_PAGE = { lines: 2000, bytes: 256_000 };
/** More than a first page has, with its headings. */
const LEADING_LINES = 2 * FIRST_PAGE.lines;
const MAX_LINE_BYTES = 4000;
const NEWLINE = 0x0a;
const HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)/;
/** Whatever the person's settings say. */
const DIFF = [
  ...["-c", "diff.suppressBlankEmpty=false", "-c", "diff.autoRefreshIndex=false", "-c", "diff.relative=false"],
  ...["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--text", "--unified=3", "--inter-hunk-context=0"],
  "--diff-algorithm=myers",
];

export function readBlob(comparison: Comparison, { blob }: Side): Promise<Buffer> {
  return comparison.withObjects((call) => git(["cat-file", "blob", blob], call));
}

function wholeFile(content: Buffer, mark: "+" | "-"): Buffer {
  if (content.length === 0) return content;
  const ended = content.at(-1) === NEWLINE;
  const lines = content.toString("latin1", 0, content.length - Number(ended)).replaceAll("\n", `\n${mark}`);
  // With no counts, so that the start of a file gives the start of its patch.
  const header = mark === "+" ? "@@ -0 +1 @@" : "@@ -1 +0 @@";
  return Buffer.from(`${header}\n${mark}${lines}\n${ended ? "" : "\\ No newline at end of file\n"}`, "latin1");
}

/** Ends git as soon as it has printed enough whole lines. */
async function leadingLines(args: string[], call: GitCall): Promise<Buffer> {
  const { child, done } = startGit(args, call);
  done.catch(() => {});
  const chunks: Buffer[] = [];
  let left = LEADING_LINES;
  for await (const chunk of child.stdout) {
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) {
      if (--left > 0) continue;
      child.kill();
      return Buffer.concat([...chunks, chunk.subarray(0, at + 1)]);
    }
    chunks.push(chunk);
  }
  await done;
  return Buffer.concat(chunks);
}

export async function patchOf(comparison: Comparison, change: Change, firstPageOnly = false): Promise<Buffer> {
  const read = (args: string[]) => comparison.withObjects((call) => (firstPageOnly ? leadingLines : git)(args, call));
  const { old, now } = change;
  const only = old ?? now;
  if (!only || change.binary || isSubmodule(change) || old?.blob === now?.blob) return Buffer.alloc(0);
  if (!old || !now) return wholeFile(await read(["cat-file", "blob", only.blob]), old ? "-" : "+");
  const output = await read([...DIFF, old.blob, now.blob, "--"]);
  return output.subarray(output.indexOf("\n@@") + 1);
}

/** A line's end, moved back to where a character begins. */
function cutAt(patch: Buffer, start: number, end: number): number {
  if (end - start <= MAX_LINE_BYTES) return end;
  let at = start + MAX_LINE_BYTES;
  for (let step = 0; step < 3 && (patch.readUInt8(at) & 0xc0) === 0x80; step++) at--;
  return at;
}

/** Looks only at the page's own bytes. A cursor is its offset, its hunk, and its old and new line. */
export function pageOf(patch: Buffer, cursor: string): { parts: DiffPart[]; nextCursor: string } {
  if (!/^(\d{1,9}(:\d{1,9}){3})?$/.test(cursor)) {
    throw new ConnectError("That is no place in this diff. Start from its first page.", Code.InvalidArgument);
  }
  let [at = 0, number = 0, oldStart = 0, newStart = 0] = cursor.split(":").map(Number);
  let { lines, bytes } = cursor ? LATER_PAGE : FIRST_PAGE;
  const parts: DiffPart[] = [];
  let open: { texts: string[]; cut: DiffPart["cut"] } | undefined;
  let heading = "";
  // "\ No newline" stays with its line.
  while (at < patch.length && ((lines > 0 && bytes > 0) || patch[at] === 0x5c)) {
    const end = patch.indexOf(NEWLINE, at);
    const kept = cutAt(patch, at, end);
    const text = patch.toString("utf8", at, kept);
    bytes -= kept - at;
    at = end + 1;
    const header = HEADER.exec(text);
    if (header) {
      [number, oldStart, newStart, heading] = [number + 1, Number(header[1]), Number(header[2]), header[3] ?? ""];
      // A hunk's first line always fits, so that no cursor falls between it and its heading.
      [open, bytes] = [undefined, Math.max(bytes, 1)];
      continue;
    }
    if (!open) {
      const hunk = create(HunkSchema, { oldStart, newStart });
      const part = create(DiffPartSchema, { hunk, number, heading });
      parts.push(part);
      open = { texts: hunk.lines, cut: part.cut };
    }
    if (kept < end) open.cut[open.texts.length] = end - kept;
    open.texts.push(text);
    lines--;
    if (text[0] === " " || text[0] === "-") oldStart++;
    if (text[0] === " " || text[0] === "+") newStart++;
  }
  return { parts, nextCursor: at < patch.length ? [at, number, oldStart, newStart].join(":") : "" };
}

/** `content`, which has the patch's new lines, with one hunk taken out. Lines that come back end with `ending`. */
export function withoutHunk(content: Buffer, patch: Buffer, number: number, ending: string): Buffer | undefined {
  const [header = "", ...lines] =
    patch
      .toString("latin1")
      .split(/\n(?=@@)/)
      [number - 1]?.split("\n") ?? [];
  const start = HEADER.exec(header)?.[2];
  if (start === undefined) return undefined;
  const present = content.toString("latin1").split(/(?<=\n)/);
  let at = Math.max(0, Number(start) - 1);
  const result = present.slice(0, at);
  for (const [position, line] of lines.entries()) {
    if (line[0] === " ") result.push(present[at++] ?? "");
    else if (line[0] === "+") at++;
    else if (line[0] === "-") result.push(line.slice(1), lines[position + 1]?.[0] === "\\" ? "" : ending);
  }
  return Buffer.from(result.concat(present.slice(at)).join(""), "latin1");
}
