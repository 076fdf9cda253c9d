import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { type GitCall, gitRecords, gitText } from "@compa/local/git/git";
import type { Name } from "@compa/local/git/name";

/** Left out even where no .gitignore says so, unless the project tracks them. */
export const ALWAYS_IGNORED = ["node_modules/", ".venv/", "venv/", "__pycache__/", ".DS_Store"];

export interface Ignoring {
  /** Changes when the project's index does. Empty outside a repository. */
  indexStamp: string;
  ignored(names: Name[]): Promise<Set<Name>>;
}

async function checkIgnore(call: GitCall, names: Name[], config: string[] = []): Promise<Set<Name>> {
  if (names.length === 0) return new Set();
  // "./" keeps a leading colon from being read as a pathspec's magic.
  const asked = { ...call, names: names.map((name) => `./${name}`), tolerate: 1 };
  const found = await gitRecords([...config, "check-ignore", "--no-index", "-z", "--stdin"], asked);
  return new Set(found.map((name) => name.slice(2)));
}

/** The ignore rules of a workspace, with those of a repository above it, unless that ignores the whole workspace. */
export async function findIgnoring(call: Required<Pick<GitCall, "folder" | "shadow" | "signal">>): Promise<Ignoring> {
  const { folder, signal } = call;
  const alone: Ignoring = { indexStamp: "", ignored: (names) => checkIgnore(call, names) };
  const question = ["rev-parse", "--show-cdup", "--git-path", "index", "--git-path", "info/exclude"];
  const [up, index, exclude] = (await gitText(question, { folder, signal }).catch(() => "")).split("\n");
  if (up === undefined || !index || !exclude) return alone;
  const above = { ...call, shadow: { ...call.shadow, workTree: resolve(folder, up) } };
  const config = ["-c", `core.excludesFile=${resolve(folder, exclude)}`];
  if (up && (await checkIgnore(above, [""], config).catch(() => new Set([""]))).size > 0) return alone;
  const stats = await stat(resolve(folder, index)).catch(() => undefined);
  return { indexStamp: `${stats?.ctimeMs} ${stats?.size}`, ignored: (names) => checkIgnore(above, names, config) };
}

/** The files that a repository tracks although a rule ignores them. This only reads its index. */
export function trackedThoughIgnored(folder: string, signal: AbortSignal): Promise<Name[]> {
  const more = ALWAYS_IGNORED.map((pattern) => `--exclude=${pattern}`);
  const args = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard", ...more];
  return gitRecords(args, { folder, signal }).catch(() => []);
}
