import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { delimiter, parse } from "node:path";
import { splitSearchPath } from "../files/search-path.ts";

export interface GitCall {
  /** Where it works. */
  folder: string;
  /** Our own repository, and the folder that it takes for its files. Without one, git finds the project's. */
  shadow?: { directory: string; workTree: string };
  signal: AbortSignal;
  /** Each is ended with a NUL. */
  names?: readonly string[];
  input?: Buffer;
  /** The highest exit code that is not a failure. */
  tolerate?: number;
  /** Each as "name=value". */
  settings?: readonly string[];
  variables?: NodeJS.ProcessEnv;
}

export class GitMissing extends Error {}

/** Unless `variables` let it in, nothing of the user's reaches git: no variable, no global config, and so no filter, hook or helper. */
function environment({ folder, shadow, variables }: GitCall): NodeJS.ProcessEnv {
  const { PATH, SystemRoot } = process.env;
  const { outside, inside } = splitSearchPath(PATH ?? "", shadow?.workTree ?? folder);
  return {
    // The project's own folders come last. They stay, since the project may be a home folder with the only git in it.
    PATH: PATH && [...outside, ...inside].join(delimiter),
    SystemRoot,
    LC_ALL: "C",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ATTR_NOSYSTEM: "1",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_ALLOW_PROTOCOL: "none",
    GIT_FLUSH: "0",
    GIT_DIR: shadow?.directory,
    GIT_WORK_TREE: shadow?.workTree,
    ...variables,
  };
}

/** `done` rejects unless it ends well. */
export function startGit(
  args: string[],
  call: GitCall,
): { child: ChildProcessWithoutNullStreams; done: Promise<void> } {
  call.signal.throwIfAborted();
  // Not started in the workspace, where Windows would look for git.exe first.
  const options = { cwd: parse(tmpdir()).root, env: environment(call), signal: call.signal, windowsHide: true };
  const settings = ["core.fsmonitor=", ...(call.settings ?? [])].flatMap((setting) => ["-c", setting]);
  const child = spawn("git", ["-C", call.folder, ...settings, ...args], options);
  let complaint = "";
  child.stderr.on("data", (chunk) => (complaint = (complaint + chunk).slice(-500)));
  const input = call.names?.length ? Buffer.from(`${call.names.join("\0")}\0`, "latin1") : call.input;
  child.stdin.on("error", () => {}).end(input);
  const done = new Promise<void>((resolve, reject) => {
    child.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "ENOENT") reject(new GitMissing());
      else if (!call.signal.aborted) reject(error);
    });
    child.on("close", (code) => {
      if (code !== null && code >= 0 && code <= (call.tolerate ?? 0)) resolve();
      else reject(new Error(`git ${args[0]} failed: ${complaint.trim()}`));
    });
  });
  return { child, done };
}

export async function git(args: string[], call: GitCall): Promise<Buffer> {
  const { child, done } = startGit(args, call);
  const chunks: Buffer[] = [];
  child.stdout.on("data", (chunk) => chunks.push(chunk));
  await done;
  return Buffer.concat(chunks);
}

export async function gitText(args: string[], call: GitCall): Promise<string> {
  return (await git(args, call)).toString().replace(/\n$/, "");
}

/** Output with NULs between its records, split as it comes. Only those that `keep` wants are held. */
export async function gitRecords(args: string[], call: GitCall, keep = (_record: string) => true): Promise<string[]> {
  const { child, done } = startGit(args, call);
  const records: string[] = [];
  let rest = "";
  child.stdout.setEncoding("latin1").on("data", (text: string) => {
    const parts = (rest + text).split("\0");
    rest = parts.pop() ?? "";
    for (const part of parts) if (keep(part)) records.push(part);
  });
  await done;
  return records;
}
