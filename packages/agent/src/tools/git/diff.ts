import { startGit } from "@compa/local/git/git";
import { shown } from "@compa/local/git/name";
import type { Repository } from "@compa/local/git/repository";
import * as z from "zod";
import { Page } from "../files/lines.ts";
import { optionalPath, type Place } from "../files/place.ts";
import { type Site, type Told, type Tool, ToolError } from "../tool.ts";
import { idOf, openRepository, pathspec, placeInside, revisionInput } from "./open.ts";

const MAX_LINES = 2000;
/** Windows takes 32,000 characters for a whole command. */
const MAX_NAME_CHARACTERS = 20_000;
const MAX_NAMED = 20;
const FLAGS = [
  "--relative",
  "--no-ext-diff",
  "--no-textconv",
  "--no-renames",
  "--no-color",
  "--ignore-submodules=dirty",
];

const input = z.object({
  path: optionalPath,
  staged: z.boolean().optional().describe("Only what is staged"),
  base: revisionInput.optional().describe("What to compare with. Default: HEAD, or the commit's parent"),
  commit: revisionInput.optional().describe("Show this commit, in place of the uncommitted changes"),
  offset: z.int().min(0).optional().describe("The first line of the output, from 1"),
});

type Input = z.infer<typeof input>;

interface Diff {
  page: Page;
  secret: string[];
  /** Those past what one call can hold. */
  left: string[];
  untracked: string[];
}

/** Plumbing, since `git diff` rewrites the index and heeds settings that run programs. */
async function comparison(repository: Repository, { staged, base, commit }: Input): Promise<string[]> {
  const end = commit && (await idOf(repository, commit));
  const start = base ? await idOf(repository, base) : await repository.commit(end ? `${end}^` : "HEAD");
  const from = start || (await repository.text(["hash-object", "-t", "tree", "--stdin"]));
  return end
    ? ["diff-tree", "-r", ...FLAGS, from, end]
    : ["diff-index", ...FLAGS, ...(staged ? ["--cached"] : []), from];
}

function fill(page: Page, repository: Repository, args: string[]): Promise<void> {
  return repository.run(async (call) => {
    const { child, done } = startGit(args, { ...call, settings: [...(call.settings ?? []), "core.quotePath=false"] });
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      page.add(text);
      if (page.isFull) child.kill();
    });
    await done.catch((error) => page.isFull || Promise.reject(error));
  });
}

async function diff(repository: Repository, place: Place, given: Input): Promise<Diff> {
  const compare = await comparison(repository, given);
  const where = ["--", pathspec(place.name)];
  const [changed, untracked] = await Promise.all([
    // A list of names alone would also have the files that were only touched.
    repository.records([...compare, "--numstat", "-z", ...where]),
    given.commit || given.staged
      ? []
      : repository.records(["ls-files", "-z", "--others", "--exclude-standard", ...where]),
  ]);
  const names = changed.map((record) => shown(record.replace(/^\S+\t\S+\t/, "")));
  const secret = names.filter((name) => place.hides(name));
  // A file's name also matches the folder that has taken its place.
  const open = names.filter((name) => !secret.some((each) => each === name || each.startsWith(`${name}/`)));
  let room = MAX_NAME_CHARACTERS;
  const paths = open.map(pathspec).filter((path) => {
    room -= path.length + 3;
    return room > 0;
  });
  const page = new Page(given.offset || 1, MAX_LINES);
  if (paths.length > 0) await fill(page, repository, [...compare, "--patch", "--", ...paths]);
  return { page, secret, left: open.slice(paths.length), untracked: untracked.map(shown) };
}

function named(what: string, names: string[]): string[] {
  const more = names.length > MAX_NAMED ? `, and ${names.length - MAX_NAMED} more` : "";
  return names.length === 0 ? [] : [`[${what}: ${names.slice(0, MAX_NAMED).join(", ")}${more}]`];
}

function tell({ page, secret, left, untracked }: Diff): Told {
  const notes = [
    ...named("Changed, but left out because they hold secrets", secret),
    ...named("Also changed. Name a path to see them", left),
    ...named("Untracked, so not in the diff", untracked),
  ];
  return { text: [...page.lines, ...page.notes, ...notes].join("\n") || "No changes." };
}

export function gitDiff(site: Site): Tool<Input, Diff> {
  return {
    name: "git_diff",
    description: "The uncommitted changes as a patch, or those of one commit.",
    input,
    readOnly: true,
    async prepare(given) {
      if (given.staged && given.commit) throw new ToolError("Give either staged or commit.");
      const place = placeInside(site, given.path);
      return {
        ...place.reading(`Git diff of ${place.name}${given.commit ? ` in ${given.commit}` : ""}`),
        run: async ({ signal }) => diff(await openRepository(site, signal), place, given),
      };
    },
    tell,
  };
}
