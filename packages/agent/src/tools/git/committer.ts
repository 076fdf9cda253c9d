// Where a commit's git runs. Its hooks and filters may call what the model wrote, so that is the sandbox if it can be.
import { homedir } from "node:os";
import { realFolder } from "@compa/local/files/paths";
import type { Repository } from "@compa/local/git/repository";
import { type Errand, type Outcome, runErrandFor } from "@compa/local/processes/errand";
import { quoted } from "@compa/local/text/quoted";
import { maskSecrets } from "@compa/risk/mask";
import { isWithin } from "@compa/risk/places";
import type { Sandboxed, ShellKit } from "../shell/kit.ts";
import { worktreeFolders } from "../shell/sandbox/worktree.ts";
import type { Running, Site } from "../tool.ts";
import { trustedEnv } from "../trusted.ts";

const COMMIT_SECONDS = 600;

export interface Committer {
  isSandboxed: boolean;
  git(args: string[], errand: Errand, running: Running): Promise<Outcome>;
}

/** Signing needs keys that the sandbox hides, and a repository above the workspace is read-only in it. */
function fitsSandbox({ config, gitFolder }: Repository, { workspace, env }: Site): boolean {
  // Of a home folder's hidden files it would commit the empty stand-ins.
  if (isWithin(realFolder(env.HOME || homedir()), workspace)) return false;
  const signs = !/^(false|no|off|0)$/i.test(config.get("commit.gpgsign") ?? "false");
  return !signs && (isWithin(gitFolder, workspace) || worktreeFolders(workspace).length > 0);
}

function inside(run: Sandboxed): Committer["git"] {
  return async (args, { input = "" }, running) => {
    // A command has no input, and a file's name need not be UTF-8.
    const names = `echo ${Buffer.from(input).toString("base64")} | base64 --decode`;
    const command = `unset $(git rev-parse --local-env-vars); ${names} | git ${args.map(quoted).join(" ")}`;
    const { exitCode, timedOut, output } = await run(command, COMMIT_SECONDS, running);
    return { end: timedOut ? "late" : (exitCode ?? "stopped"), output: maskSecrets(output) };
  };
}

export async function committerFor(site: Site, repository: Repository, shell: ShellKit): Promise<Committer> {
  const run = fitsSandbox(repository, site) && (await shell.sandboxed());
  if (run) return { isSandboxed: true, git: inside(run) };
  const sender = { env: trustedEnv(site), mask: maskSecrets };
  // The setting also reaches a repository that a command has made inside this one.
  return {
    isSandboxed: false,
    git: (args, errand) => runErrandFor(sender, "git", ["-c", "core.fsmonitor=", ...args], errand),
  };
}
