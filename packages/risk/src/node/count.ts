import { opendir } from "node:fs/promises";
import { gitText } from "@compa/local/git/git";
import type { SlowFacts } from "../facts.ts";
import { parentOf } from "../files/places.ts";
import { native, status } from "./disk.ts";
import { findRepository } from "./repository.ts";

const DEADLINE_MS = 450;

/** The call is the workspace's, even for a repository inside it, so that no git on a PATH within it is run. */
async function trackedFiles(path: string, workspace: string, signal: AbortSignal): Promise<Set<string>> {
  const root = (findRepository(path) ?? findRepository(parentOf(path)))?.root;
  if (!root) return new Set();
  const args = ["-C", native(root), "--literal-pathspecs", "ls-files", "-z", "--", native(path)];
  const names = await gitText(args, { folder: native(workspace), signal });
  return new Set(names.split("\0").map((name) => `${root}/${name}`));
}

async function filesIn(path: string, signal: AbortSignal): Promise<string[]> {
  if (!status(path)?.isDirectory()) return status(path) ? [path] : [];
  const [files, folders]: [string[], string[]] = [[], [path]];
  for (const folder of folders) {
    for await (const entry of await opendir(native(folder), { bufferSize: 512 })) {
      signal.throwIfAborted();
      (entry.isDirectory() ? folders : files).push(`${folder}/${entry.name}`);
    }
  }
  return files;
}

/** Rejects if it cannot finish in time. */
export const countFiles: SlowFacts["countFiles"] = async (path, workspace) => {
  const signal = AbortSignal.timeout(DEADLINE_MS);
  const [files, tracked] = await Promise.all([filesIn(path, signal), trackedFiles(path, workspace, signal)]);
  return { files: files.length, notInGit: files.filter((file) => !tracked.has(file)).length };
};
