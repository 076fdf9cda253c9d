import { delimiter, isAbsolute } from "node:path";
import { pathWithin } from "./paths.ts";

/** The folders of a PATH, by whether an agent could have left a program there, as in a project's active `.venv/bin`. */
export function splitSearchPath(path: string, workspace: string): { outside: string[]; inside: string[] } {
  const folders = path.split(delimiter);
  const isOutside = (folder: string): boolean => isAbsolute(folder) && pathWithin(workspace, folder) === undefined;
  return { outside: folders.filter(isOutside), inside: folders.filter((folder) => !isOutside(folder)) };
}
