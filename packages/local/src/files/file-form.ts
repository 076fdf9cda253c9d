import { diffArrays } from "diff";
import { BOM } from "./content.ts";

/** A text box turns each of these into "\n". */
export const LINE_ENDING = /\r\n|\r|\n/g;
const MAX_COMPARED_EDITS = 500;

export function usualEnding(text: string): string {
  const endings = text.match(LINE_ENDING) ?? [];
  const uses = (ending: string): number => endings.filter((each) => each === ending).length;
  return ["\n", "\r\n", "\r"].reduce((best, ending) => (uses(ending) > uses(best) ? ending : best));
}

/** For each new line, the old line that it is or that it replaces. */
function origins(old: string[], typed: string[]): (number | undefined)[] {
  const found: (number | undefined)[] = [];
  let next = 0;
  let replaced = 0;
  const changes = diffArrays(old, typed, { maxEditLength: MAX_COMPARED_EDITS });
  if (!changes) return typed.map((_, index) => index);
  for (const { added, removed, count } of changes) {
    for (let line = 0; line < count && !removed; line++) {
      found.push(!added ? next + line : line < replaced ? next - replaced + line : undefined);
    }
    replaced = removed ? count : 0;
    if (!added) next += count;
  }
  return found;
}

/** `typed` in the form of the file that held `old`: its byte order mark, each line's ending, and its final newline. */
export function inFormOf(old: string, typed: string, usual = usualEnding(old)): string {
  const mark = old.startsWith(BOM) ? BOM : "";
  const oldLines = old.slice(mark.length).split(LINE_ENDING);
  const endings = old.match(LINE_ENDING) ?? [];
  const lines = typed.split(LINE_ENDING);
  if (endings.length > 0 && oldLines.at(-1) === "" && lines.at(-1) !== "") lines.push("");
  const from = endings.every((ending) => ending === usual) ? [] : origins(oldLines, lines);
  let previous = "";
  const ended = lines.map((line, index) => {
    if (index === lines.length - 1) return line;
    const ending = endings[from[index] ?? -1] ?? usual;
    // An empty line would otherwise vanish, its "\n" making one ending with the "\r" before it.
    previous = previous === "\r" && line === "" && ending === "\n" ? "\r" : ending;
    return line + previous;
  });
  return mark + ended.join("");
}
