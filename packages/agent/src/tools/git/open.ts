import { Repository } from "@compa/local/git/repository";
import { argument, Place } from "../files/place.ts";
import { type Site, ToolError } from "../tool.ts";

/** No option, range or path can be spelled with these. */
const REVISION = /^(?!.*\.\.)[\p{L}\p{N}_@][\p{L}\p{N}_./~^@{}+#-]*$/u;

export const revisionInput = argument(200).regex(REVISION, "Give one commit, branch or tag, such as HEAD~2 or main.");

export async function openRepository({ workspace, env }: Site, signal: AbortSignal): Promise<Repository> {
  const repository = await Repository.open(workspace, signal, env);
  if (!repository) throw new ToolError("The workspace is not in a git repository. Work without the git tools.");
  return repository;
}

export async function idOf(repository: Repository, revision: string): Promise<string> {
  const id = await repository.commit(revision);
  if (!/^[0-9a-f]+$/.test(id))
    throw new ToolError(`There is no commit ${revision}. Use git_log to see which there are.`);
  return id;
}

export function placeInside(site: Site, path: string | undefined): Place {
  const place = new Place(site, path);
  if (!place.isInside) throw new ToolError(`${place.name} is outside the workspace. Name a path in it.`);
  return place;
}

export function pathspec(name: string): string {
  return name === "." ? name : `:(literal)${name}`;
}
