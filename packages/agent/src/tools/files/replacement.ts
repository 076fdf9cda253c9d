import { BOM } from "@compa/local/files/content";
import { inFormOf, LINE_ENDING, usualEnding } from "@compa/local/files/file-form";
import { ToolError } from "../tool.ts";

const MAX_PLACES = 10_000;
const MAX_GROWTH = 4 * 1024 * 1024;

/** A file's text as the model sees it. */
export function plain(text: string): string {
  return (text.startsWith(BOM) ? text.slice(1) : text).replace(LINE_ENDING, "\n");
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

function placesOf(text: string, part: string, step: number, most: number): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(part); at >= 0 && places.length < most; at = text.indexOf(part, at + step))
    places.push(at);
  return places;
}

function notFound(text: string, part: string): ToolError {
  const squeezed = (each: string): string => each.replace(/[^\S\n]+/g, "");
  const loose = squeezed(text);
  const at = part.trim() ? loose.indexOf(squeezed(part)) : -1;
  const next = at < 0 ? "Read the file again" : `Line ${lineAt(loose, at)} differs only in spaces or tabs. Read it`;
  return new ToolError(`oldText is not in the file. ${next}, and copy the text exactly, without line numbers.`);
}

/** `stored` with one text in place of another. Any line ending matches any other, and nothing else changes. */
export function replaced(stored: string, oldText: string, newText: string, everywhere: boolean): string {
  const [text, from, to] = [plain(stored), oldText.replace(LINE_ENDING, "\n"), newText.replace(LINE_ENDING, "\n")];
  // Places that overlap are as ambiguous as any.
  const places = everywhere ? placesOf(text, from, from.length, MAX_PLACES + 1) : placesOf(text, from, 1, 5);
  if (places.length === 0) throw notFound(text, from);
  if (!everywhere && places.length > 1) {
    const lines = places.map((at) => lineAt(text, at)).join(", ");
    throw new ToolError(`oldText is in several places (lines ${lines}). Include more around it, or set replaceAll.`);
  }
  if (places.length > MAX_PLACES || places.length * (to.length - from.length) > MAX_GROWTH) {
    throw new ToolError("That would change too much at once. Use a longer oldText, or the shell.");
  }
  let inStored = stored.startsWith(BOM) ? 1 : 0;
  let inText = 0;
  const advance = (offset: number): number => {
    for (; inText < offset; inText++) inStored += stored.startsWith("\r\n", inStored) ? 2 : 1;
    return inStored;
  };
  const usual = usualEnding(stored);
  let result = "";
  let kept = 0;
  for (const at of places) {
    const [start, end] = [advance(at), advance(at + from.length)];
    // The dots keep a piece's ends from being taken for a file's.
    result += stored.slice(kept, start) + inFormOf(`.${stored.slice(start, end)}.`, `.${to}.`, usual).slice(1, -1);
    kept = end;
  }
  return result + stored.slice(kept);
}
