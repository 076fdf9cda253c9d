import { opendir } from "node:fs/promises";
import { eachPath, ripgrep } from "@compa/local/files/ripgrep";
import * as z from "zod";
import { type Site, type Tool, ToolError } from "../tool.ts";
import { Page } from "./lines.ts";
import { argument, optionalPath, Place } from "./place.ts";

const MAX_LISTED = 500;
const MAX_SORTED = 100_000;

const input = z.object({
  path: optionalPath,
  glob: argument(1000).optional().describe('Such as "*.test.ts" or "src/**/*.{js,css}"'),
  offset: z.int().min(0).optional().describe("The first entry, from 1"),
});

interface Found {
  names: string[];
  isWhole: boolean;
}

async function entriesOf(place: Place): Promise<Found> {
  const names: string[] = [];
  for await (const entry of await opendir(place.path)) {
    const name = place.nameBelow(entry.name);
    if (entry.name === ".git" || place.isOurs(name)) continue;
    const mark = entry.isDirectory() ? "/" : entry.isSymbolicLink() ? " (link)" : entry.isFile() ? "" : " (special)";
    if (names.push(name + mark) === MAX_SORTED) return { names, isWhole: false };
  }
  return { names, isWhole: true };
}

async function matching(place: Place, glob: string, signal: AbortSignal): Promise<Found> {
  const names: string[] = [];
  const collect = eachPath((path) => names.push(place.nameBelow(path)));
  const take = (text: string): boolean => collect(text) || names.length >= MAX_SORTED;
  const { timedOut } = await ripgrep({ workspace: place.path, options: ["--files", `--glob=${glob}`], signal, take });
  return { names: names.filter((name) => !place.isOurs(name)), isWhole: !timedOut && names.length < MAX_SORTED };
}

export function listFiles(site: Site): Tool<z.infer<typeof input>, { page: Page; isWhole: boolean }> {
  return {
    name: "list_files",
    description: "Lists one folder. With a glob, it lists the matching files at any depth, but not in ignored folders.",
    input,
    readOnly: true,
    async prepare({ path, glob, offset }) {
      const place = new Place(site, path);
      return {
        ...place.reading(glob ? `List ${glob} in ${place.label}` : `List ${place.label}`),
        async run({ signal }) {
          if (!place.existing().isDirectory()) throw new ToolError(`${place.name} is not a folder. Use read_file.`);
          const { names, isWhole } = await (glob ? matching(place, glob, signal) : entriesOf(place));
          const page = new Page(offset || 1, MAX_LISTED);
          for (const name of names.sort()) page.add(`${/[\r\n]/.test(name) ? JSON.stringify(name) : name}\n`);
          return { page, isWhole };
        },
      };
    },
    tell({ page, isWhole }) {
      const cut = isWhole ? [] : ["[There are too many to go through. Narrow the path or the glob.]"];
      return { text: [...page.lines, ...page.notes, ...cut].join("\n") || "No files." };
    },
  };
}
