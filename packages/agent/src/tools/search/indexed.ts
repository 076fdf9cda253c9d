// The two tools that answer from the index.
import * as z from "zod";
import { argument, optionalPath, Place } from "../files/place.ts";
import { type Intent, type Site, type Tool, ToolError } from "../tool.ts";
import type { Answer, Index } from "./index.ts";
import { mapOf, type RepositoryMap } from "./map.ts";
import { type Hit, rank } from "./ranking.ts";
import type { Store } from "./store.ts";

const searchInput = z.object({ query: argument(1000).describe("A name, or a few words"), path: optionalPath });
const mapInput = z.object({ path: optionalPath });

function asking<T>(
  index: () => Promise<Index>,
  place: Place,
  title: string,
  question: (store: Store, prefix: string) => T,
): Intent<Answer<T>> {
  if (!place.isInside) throw new ToolError("Only the workspace is indexed. Use grep or list_files elsewhere.");
  return {
    ...place.reading(title),
    async run({ signal }) {
      if (!place.existing().isDirectory()) throw new ToolError(`${place.name} is not a folder. Use read_file.`);
      return (await index()).ask((store) => question(store, place.nameBelow("")), signal);
    },
  };
}

export function search(site: Site, index: () => Promise<Index>): Tool<z.infer<typeof searchInput>, Answer<Hit[]>> {
  return {
    name: "search",
    description:
      "Finds the files that best fit a name or a few words, by their paths, declarations and text. Use it when you do not know the exact text.",
    input: searchInput,
    readOnly: true,
    prepare: async ({ query, path }) =>
      asking(index, new Place(site, path), `Search for ${query}`, (store, prefix) =>
        rank(store, site.workspace, prefix, query),
      ),
    tell({ value, notes }) {
      const blocks = value.map(({ path, lines }) =>
        [path, ...lines.map(({ line, text }) => `${line}:${text}`)].join("\n"),
      );
      return { text: [...(blocks.length > 0 ? blocks : ["No matches."]), ...notes].join("\n\n") };
    },
  };
}

export function repoMap(
  site: Site,
  index: () => Promise<Index>,
): Tool<z.infer<typeof mapInput>, Answer<RepositoryMap>> {
  return {
    name: "repo_map",
    description:
      "A short map of the workspace or of one folder: its main folders, and what its most imported files declare.",
    input: mapInput,
    readOnly: true,
    async prepare({ path }) {
      const place = new Place(site, path);
      return asking(index, place, `Map ${place.label}`, mapOf);
    },
    tell({ value: { files, loose, folders, central }, notes }) {
      const blocks = [
        `Files: ${files}`,
        loose.join(", "),
        folders.map(({ path, files }) => `${path} (${files})`).join("\n"),
        central
          .map(({ path, symbols, more }) => `${path}: ${symbols.join(", ")}${more ? `, +${more}` : ""}`)
          .join("\n"),
      ];
      return { text: [...blocks.filter(Boolean), ...notes].join("\n\n") };
    },
  };
}
