// A proposed edit as the two sides of a diff.
import { basename } from "node:path";
import { requestHeading } from "@compa/cli/terminal/request-text";
import { oneLine } from "@compa/cli/terminal/text";
import { levelWord, reasonTexts, visibleText } from "@compa/client";
import type { Edit, Request } from "@compa/proto/request";
import { plainText, shortPath } from "./plain-text.ts";

const SOURCE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|swift|rb|php|cs|[ch](pp)?|cc|sh|sql|ya?ml|toml)$/i;

/** The editor goes by the name: it would make links in Markdown, and open an image or a notebook as one. */
export function documentName({ path }: Edit): string {
  const name = plainText(basename(path));
  return SOURCE.test(name) ? name : `${name}.txt`;
}

/** By default the editor's diff marks no line whose change is in the white space at its ends, as when it is indented. */
function sideLines(lines: string[], mark: "-" | "+"): string[] {
  const others = new Map<string, Set<string>>();
  for (const line of lines.filter((each) => each[0] === (mark === "-" ? "+" : "-"))) {
    const text = line.slice(1);
    others.set(text.trim(), (others.get(text.trim()) ?? new Set<string>()).add(text));
  }
  return lines
    .filter((line) => [" ", mark].includes(line[0] ?? " "))
    .map((line) => {
      const text = line.slice(1);
      const alike = line[0] === mark ? others.get(text.trim()) : undefined;
      if (!alike || (alike.size === 1 && alike.has(text))) return visibleText(text);
      const drawn = (space: string): string => space.replaceAll(" ", "·").replaceAll("\t", "→").replaceAll("\r", "␍");
      const end = text.trimEnd().length;
      return visibleText(text.slice(0, end).replace(/^\s+/, drawn) + drawn(text.slice(end)));
    });
}

/** One side of the diff: the hunks that the answer's digest covers, under the same heading on both sides. */
export function editSide(request: Request, { path, otherPaths, notes, hunks }: Edit, mark: "-" | "+"): string {
  const { risk, reason, heldBecause, details } = request;
  const facts = [
    requestHeading(request),
    risk && `Risk: ${levelWord(risk.level)}`,
    ...reasonTexts(request),
    heldBecause,
  ];
  const paths = [path, ...otherPaths].map((each) => shortPath(each, request.workspace));
  const heading = [...facts, reason && `Why: ${reason}`, details?.undo?.text, ...paths, ...notes];
  const body = hunks.flatMap(({ oldStart, lines }) => [
    oldStart > 0 ? `@@ line ${oldStart}` : "@@",
    ...sideLines(lines, mark),
  ]);
  return [...heading.flatMap((line) => (line ? `// ${oneLine(line)}` : [])), ...body, ""].join("\n");
}
