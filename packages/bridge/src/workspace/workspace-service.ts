import { dirname, isAbsolute, join, resolve } from "node:path";
import { rethrowDiskFailure } from "@compa/local/files/open-file";
import { isFolder, realFolder } from "@compa/local/files/paths";
import { WorkspaceService } from "@compa/proto/workspace";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Caller } from "../server/access.ts";
import type { Api, CallContext, Handlers } from "../server/api.ts";
import { findFiles } from "./find.ts";
import { describeFolder, listFolder, subfolders } from "./folders.ts";
import type { Reach } from "./reach.ts";
import { readPage } from "./read.ts";
import { type Scene, searchFiles } from "./search.ts";
import { saveEdit } from "./write.ts";

const MAX_WORKSPACES = 100;

function handlers(reach: Reach): Handlers<typeof WorkspaceService> {
  async function fileOf({ workspace, path }: { workspace: string; path: string }, caller: Caller): Promise<string> {
    return reach.file(await reach.workspace(caller, workspace), path);
  }

  async function sceneOf(folder: string, { caller, signal }: CallContext): Promise<Scene> {
    const workspace = await reach.workspace(caller, folder);
    return { workspace, signal, shows: (path) => !reach.hides(workspace, join(workspace, path)) };
  }

  /** A teammate's device starts from its own workspaces, and does not learn of the roots above them. */
  async function rootsFor(caller: Caller): Promise<string[]> {
    if (caller.kind !== "device") return reach.roots;
    const found: string[] = [];
    for (const folder of new Set([...reach.roots, ...(caller.workspaces ?? [])])) {
      const real = await reach.workspace(caller, folder).catch(() => undefined);
      if (real === folder) found.push(folder);
    }
    return found;
  }

  return {
    async listWorkspaces(_, { caller }) {
      const known = await reach.known(caller, MAX_WORKSPACES);
      const workspaces = await Promise.all(known.map(({ folder, usedAt }) => describeFolder(folder, usedAt)));
      return { workspaces, roots: await rootsFor(caller) };
    },
    async browseFolders({ folder }, { caller }) {
      const here = await reach.workspace(caller, folder);
      const above = dirname(here);
      const { folders, more } = await subfolders(reach, here).catch(rethrowDiskFailure);
      return {
        here: await describeFolder(here),
        parent: above !== here && (await reach.allows(caller, above)) ? above : "",
        folders: await Promise.all(folders.map((each) => describeFolder(each))),
        more,
      };
    },
    async listFolder({ workspace, path }, { caller }) {
      return listFolder(reach, await reach.workspace(caller, workspace), path).catch(rethrowDiskFailure);
    },
    async readFile(request, { caller }) {
      return readPage(await fileOf(request, caller), request).catch(rethrowDiskFailure);
    },
    async writeFile(request, { caller }) {
      return { version: await saveEdit(await fileOf(request, caller), request).catch(rethrowDiskFailure) };
    },
    async findFiles({ workspace, query }, context) {
      return { paths: await findFiles(query, await sceneOf(workspace, context)).catch(rethrowDiskFailure) };
    },
    async searchFiles(request, context) {
      return searchFiles(request, await sceneOf(request.workspace, context)).catch(rethrowDiskFailure);
    },
    async addRoot(request) {
      if (!isAbsolute(request.folder) || !isFolder(request.folder)) {
        throw new ConnectError(`${request.folder} is not a folder. Name one that exists.`, Code.InvalidArgument);
      }
      const folder = realFolder(request.folder);
      if (reach.hides("", folder)) {
        throw new ConnectError("That folder is git's or Code Compa's own. Name another.", Code.InvalidArgument);
      }
      reach.roots = [...reach.roots, folder];
      return { folder };
    },
    async removeRoot({ folder }) {
      const names = [resolve(folder), realFolder(resolve(folder))];
      const root = names.find((name) => reach.roots.includes(name));
      reach.roots = reach.roots.filter((each) => each !== root);
      return { removed: root !== undefined };
    },
  };
}

export function serveWorkspaces(api: Api, reach: Reach): void {
  api.add(WorkspaceService, handlers(reach));
}
