import { basename, dirname } from "node:path";
import { eachLine, ripgrep } from "@compa/local/files/ripgrep";
import * as z from "zod";
import { cutLine } from "../files/lines.ts";
import { argument, optionalPath, PAGE_CHARACTERS, Place } from "../files/place.ts";
import { type Site, type Told, type Tool, ToolError } from "../tool.ts";

const MAX_MATCHES = 200;
const LINE_CHARACTERS = 300;
const FORMAT = [
  ...["--line-number", "--with-filename", "--no-context-separator", "--smart-case", "--crlf"],
  ...["--max-columns=2000", "--max-columns-preview", "--max-filesize=16M"],
];

const input = z.object({
  pattern: argument(1000).describe("A Rust regular expression, for one line. Case counts only if it has a capital"),
  path: optionalPath,
  glob: argument(1000).optional().describe('Only these files, such as "*.ts"'),
  literal: z.boolean().optional().describe("The pattern is plain text"),
  context: z.int().min(0).max(10).optional().describe("Lines to show around each match"),
});

type Input = z.infer<typeof input>;

interface Matches {
  /** Each file's lines, as they are shown. */
  files: Map<string, string[]>;
  end: "whole" | "full" | "late";
}

async function find(
  place: Place,
  { pattern, glob, literal, context = 0 }: Input,
  signal: AbortSignal,
): Promise<Matches> {
  const stats = place.existing();
  if (!stats.isFile() && !stats.isDirectory())
    throw new ToolError(`${place.name} is not a file or a folder. Name one.`);
  const files: Matches["files"] = new Map();
  let [room, count, isFull] = [PAGE_CHARACTERS, 0, false];
  const take = eachLine(({ path, line, matches, text }) => {
    const name = stats.isFile() ? place.name : place.nameBelow(path);
    if (!files.has(name) && place.hides(name)) return false;
    const shown = `${line}${matches ? ":" : "-"}${cutLine(text.replace(/\r$/, ""), LINE_CHARACTERS)}`;
    const lines = files.get(name) ?? [];
    room -= shown.length + (lines.length === 0 ? name.length : 0) + 2;
    isFull = room < 0 || (matches && ++count > MAX_MATCHES);
    if (!isFull && lines.push(shown) === 1) files.set(name, lines);
    return isFull;
  });
  const chosen = [...(glob ? [`--glob=${glob}`] : []), ...(literal ? ["--fixed-strings"] : [])];
  const options = [...FORMAT, ...chosen, `--context=${context}`, "--regexp", pattern];
  const where = stats.isFile()
    ? { workspace: dirname(place.path), file: basename(place.path) }
    : { workspace: place.path };
  const { timedOut } = await ripgrep({ ...where, options, signal, take });
  return { files, end: isFull ? "full" : timedOut ? "late" : "whole" };
}

const ENDS = {
  whole: [],
  full: ["[There are more matches. Narrow the pattern, the path or the glob.]"],
  late: ["[The search took too long, and was stopped. Narrow the path.]"],
};

function tell({ files, end }: Matches): Told {
  const blocks = [...files.keys()].sort().map((name) => [name, ...(files.get(name) ?? [])].join("\n"));
  return { text: [...blocks, ...ENDS[end]].join("\n\n") || "No matches." };
}

export function grep(site: Site): Tool<Input, Matches> {
  return {
    name: "grep",
    description:
      "Finds lines with ripgrep. It skips binary files, and skips ignored files, those over 16 MB and those that hold secrets unless the path names them.",
    input,
    readOnly: true,
    async prepare(given) {
      const place = new Place(site, given.path);
      return {
        ...place.reading(`Search ${place.label} for ${given.pattern}`),
        run: ({ signal }) => find(place, given, signal),
      };
    },
    tell,
  };
}
