import { shown } from "@compa/local/git/name";
import * as z from "zod";
import { Page } from "../files/lines.ts";
import { Place } from "../files/place.ts";
import type { Site, Tool } from "../tool.ts";
import { openRepository } from "./open.ts";

const MAX_LISTED = 300;
const FLAGS = [
  "--porcelain",
  "-z",
  "--branch",
  "--untracked-files=normal",
  "--no-renames",
  "--ignore-submodules=dirty",
];

const input = z.object({ offset: z.int().min(0).optional().describe("The first entry, from 1") });

interface Status {
  branch: string;
  underWay: string | undefined;
  page: Page;
}

export function gitStatus(site: Site): Tool<z.infer<typeof input>, Status> {
  return {
    name: "git_status",
    description: "The branch, and the uncommitted files in git's short format: staged, then unstaged, then the path.",
    input,
    readOnly: true,
    async prepare({ offset }) {
      return {
        ...new Place(site).reading("Git status"),
        async run({ signal }) {
          const repository = await openRepository(site, signal);
          const [branch = "", ...records] = await repository.records(["status", ...FLAGS, "--", "."]);
          const page = new Page(offset || 1, MAX_LISTED);
          for (const record of records) {
            page.add(`${record.slice(0, 3)}${shown(record.slice(3 + repository.prefix.length)) || "./"}\n`);
          }
          return { branch: shown(branch), underWay: await repository.underWay(), page };
        },
      };
    },
    tell({ branch, underWay, page }) {
      const files = page.count === 0 ? ["Nothing is uncommitted."] : [...page.lines, ...page.notes];
      return { text: [branch, ...(underWay ? [`A ${underWay} is under way.`] : []), ...files].join("\n") };
    },
  };
}
