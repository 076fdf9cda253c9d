import { execFile } from "node:child_process";
import { opendir } from "node:fs/promises";
import { promisify } from "node:util";
import type { SlowFacts } from "../facts.ts";
import { parentOf } from "../files/places.ts";
import { native, status } from "./disk.ts";
import { findRepository } from "./repository.ts";

const DEADLINE_MS = 450;

/** Reads the index alone, with the one setting that could start a program switched off. */
async function trackedFiles(path: string, signal: AbortSignal): Promise<Set<string>> {
  const root = (findRepository(path) ?? findRepository(parentOf(path)))?.root;
  if (!root) return new Set();
  const args = [
    "-c",
    "core.fsmonitor=false",
    "--literal-pathspecs",
    "-C",
    native(root),
    "ls-files",
    "-z",
    "--",
    native(path),
  ];
  const { stdout } = await promisify(execFile)("git", args, { signal, maxBuffer: 64 * 1024 * 1024, windowsHide: true });
  return new Set(stdout.split("\0").map((name) => `${root}/${name}`));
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
export const countFiles: SlowFacts["countFiles"] = async (path) => {
  const signal = AbortSignal.timeout(DEADLINE_MS);
  const [files, tracked] = await Promise.all([filesIn(path, signal), trackedFiles(path, signal)]);
  return { files: files.length, notInGit: files.filter((file) => !tracked.has(file)).length };
};
