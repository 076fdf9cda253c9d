import { readdir } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { commit, whyNoCommit } from "@compa/local/git/commit";
import { shown } from "@compa/local/git/name";
import type { Repository, Uncommitted } from "@compa/local/git/repository";
import { quoted } from "@compa/local/text/quoted";
import { status } from "@compa/risk/disk";
import * as z from "zod";
import { argument, pathInput } from "../files/place.ts";
import { stampOf } from "../files/stamp.ts";
import type { ShellKit } from "../shell/kit.ts";
import { type Site, type Tool, ToolError } from "../tool.ts";
import { committerFor } from "./committer.ts";
import { openRepository, placeInside } from "./open.ts";

const MAX_FILES = 1000;
/** With the message, they travel in one command. */
const MAX_NAME_BYTES = 40_000;
/** Those that a commit can run. */
const COMMIT_HOOK =
  /^(pre-commit|prepare-commit-msg|commit-msg|post-commit|post-index-change|reference-transaction|pre-auto-gc)$/;

const input = z.object({
  message: argument(15_000).regex(/\S/, "Write a message."),
  paths: z.array(pathInput).min(1).max(MAX_FILES).describe('Files or folders; "." is all that is uncommitted'),
});

interface Committed {
  id: string;
  files: number;
  secret: string[];
}

/** A link is committed as a link, so only the folders above it are followed. */
function chooser(site: Site, given: string): { holds(name: string): boolean; hides(name: string): boolean } {
  const path = resolve(site.workspace, given);
  const isLink = status(path)?.isSymbolicLink();
  const place = placeInside(site, isLink ? dirname(path) : given);
  const own = isLink ? place.nameBelow(basename(path)) : place.name;
  return {
    holds: (name) => own === "." || name === own || name.startsWith(`${own}/`),
    hides: (name) => name !== own && place.hides(name),
  };
}

function choose(site: Site, uncommitted: Uncommitted[], paths: string[]): { files: Uncommitted[]; secret: string[] } {
  const [files, secret] = [new Set<Uncommitted>(), new Set<Uncommitted>()];
  // A repository inside this one would become a submodule that nobody could fetch.
  const named = uncommitted.filter(({ name }) => !name.endsWith("/")).map((file) => ({ file, name: shown(file.name) }));
  for (const path of paths) {
    const { holds, hides } = chooser(site, path);
    const held = named.filter(({ name }) => holds(name));
    if (held.length === 0) throw new ToolError(`${path} has no uncommitted change. Use git_status to see what has.`);
    for (const { file, name } of held) (hides(name) ? secret : files).add(file);
  }
  if (files.size === 0) throw new ToolError("Only files that hold secrets have changed there. Name one to commit it.");
  if (files.size > MAX_FILES || [...files].reduce((sum, { name }) => sum + name.length, 0) > MAX_NAME_BYTES) {
    throw new ToolError("That is more than 1,000 files, or 40 kB of names. Commit fewer, or use the shell.");
  }
  return { files: [...files], secret: [...secret].flatMap((file) => (files.has(file) ? [] : shown(file.name))) };
}

async function hooksOf(repository: Repository): Promise<string[]> {
  const { config, top, objects } = repository;
  // The repository's own calls have hooks switched off, so git cannot simply be asked where they are.
  const set =
    config.has("core.hookspath") &&
    (await repository.records(["config", "-z", "--path", "--get-all", "core.hooksPath"])).at(-2);
  const folder = set ? resolve(top, shown(set)) : join(dirname(objects), "hooks");
  const files = (await readdir(folder).catch(() => [])).filter((name) => COMMIT_HOOK.test(name));
  // Newer releases of git also take hooks from the settings.
  return [...files, ...[...config.keys()].filter((key) => /^hook\..*\.command$/.test(key))];
}

function commandFor(files: Uncommitted[], message: string): string {
  const words = (some: Uncommitted[]): string => some.map(({ name }) => quoted(shown(name))).join(" ");
  const fresh = files.filter(({ state }) => state === "untracked");
  return `${fresh.length > 0 ? `git add -- ${words(fresh)} && ` : ""}git commit -m ${quoted(message)} -- ${words(files)}`;
}

export function gitCommit(site: Site, shell: ShellKit): Tool<z.infer<typeof input>, Committed> {
  return {
    name: "git_commit",
    description:
      "Commits the named paths as they are on disk, and nothing else. Use it only if the person wants a commit.",
    input,
    readOnly: false,
    async prepare({ message, paths }, signal) {
      const repository = await openRepository(site, signal);
      const [uncommitted, head, hooks] = await Promise.all([
        repository.uncommitted(),
        repository.commit("HEAD"),
        hooksOf(repository),
      ]);
      const why = await whyNoCommit(repository, uncommitted);
      if (why) throw new ToolError(why);
      const { files, secret } = choose(site, uncommitted, paths);
      const names = files.map(({ name }) => shown(name));
      const stamps = (): string => names.map((name) => stampOf(status(join(site.workspace, name)))).join();
      const shownStamps = stamps();
      const { isSandboxed, git } = await committerFor(site, repository, shell);
      const note = hooks.length > 0 && !isSandboxed ? { hooks: `Runs ${hooks.join(", ")} outside the sandbox` } : {};
      const title = `Commit ${names.length === 1 ? names[0] : `${names.length} files`}`;
      return {
        showing: {
          title,
          kind: "execute",
          rawInput: { command: commandFor(files, message), cwd: site.workspace, ...note },
        },
        async run(running) {
          const { signal } = running;
          if (stamps() !== shownStamps) {
            throw new ToolError(
              "A file has changed since the commit was proposed, so it was not made. Look at it again.",
            );
          }
          // A hook that has appeared since the card must not run.
          const settings = hooks.length > 0 ? [] : ["-c", "core.hooksPath=/dev/null"];
          const id = await commit(await openRepository(site, signal), {
            ...{ message, paths: names, head, files, signal },
            runErrand: (_git, args, errand) => git([...settings, ...args], errand, running),
          });
          return { id, files: new Set(names).size, secret };
        },
      };
    },
    tell({ id, files, secret }) {
      const left = secret.length > 0 ? ` Left out, because they hold secrets: ${secret.slice(0, 20).join(", ")}.` : "";
      return { text: `Committed ${files} file${files === 1 ? "" : "s"} as ${id.slice(0, 12)}.${left}` };
    },
  };
}
