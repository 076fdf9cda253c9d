import * as z from "zod";
import { Page } from "../files/lines.ts";
import { optionalPath } from "../files/place.ts";
import type { Site, Tool } from "../tool.ts";
import { idOf, openRepository, pathspec, placeInside, revisionInput } from "./open.ts";

const MAX_COMMITS = 200;
const FORMAT = "--format=%h %as %<(60,trunc)%an: %<(200,trunc)%s";

const input = z.object({
  path: optionalPath,
  from: revisionInput.optional().describe("The newest commit. Default: HEAD"),
  limit: z.int().min(1).optional().describe("Default: 20"),
});

export function gitLog(site: Site): Tool<z.infer<typeof input>, { commits: string[] }> {
  return {
    name: "git_log",
    description: "Recent commits, the newest first: id, date, author and subject. git_diff shows what one changed.",
    input,
    readOnly: true,
    async prepare({ path, from, limit = 20 }) {
      const place = placeInside(site, path);
      return {
        ...place.reading(`Git log of ${place.name}`),
        async run({ signal }) {
          const repository = await openRepository(site, signal);
          const start = from ? await idOf(repository, from) : await repository.commit("HEAD");
          if (!start) return { commits: [] };
          // With a path, git leaves out merges and empty commits.
          const paths = place.name === "." && repository.prefix === "" ? [] : [pathspec(place.name)];
          // Unlike `log`, it heeds no setting that would check signatures or add notes.
          const args = ["rev-list", `--max-count=${Math.min(limit, MAX_COMMITS)}`, FORMAT, start, "--", ...paths];
          const page = new Page(1, 2 * MAX_COMMITS);
          page.add((await repository.bytes(args)).toString().replace(/ +(?=: )| +$/gm, ""));
          return { commits: page.lines.filter((line) => !line.startsWith("commit ")) };
        },
      };
    },
    tell: ({ commits }) => ({ text: commits.join("\n") || "No commits." }),
  };
}
