import type { Repository } from "@compa/local/git/repository";
import { requireSuccess } from "@compa/local/processes/errand";
import { refusal } from "@compa/local/refusal";
import type { OpenPullRequestRequest } from "@compa/proto/review";
import { Code, ConnectError } from "@connectrpc/connect";
import { runErrand } from "../repository/errand.ts";

const MAX_TITLE_LENGTH = 256;
const MAX_BODY_LENGTH = 65_536;
const GH_LIMIT_MS = 120_000;
const GH_NEEDS_LOGIN = 4;
const NO_CREDENTIALS = /terminal prompts disabled|Authentication failed|Permission denied \(|Host key verification/i;

/** Where a push goes, chosen as git does. */
export function remoteFor({ config, remotes }: Repository, branch: string): string {
  const keys = [`branch.${branch}.pushremote`, "remote.pushdefault", `branch.${branch}.remote`];
  const choices = [...keys.map((key) => config.get(key) ?? ""), "origin", ...(remotes.length === 1 ? remotes : [])];
  return choices.find((name) => remotes.includes(name)) ?? "";
}

export function whyNoPush(head: string, branch: string, remote: string): string {
  if (!head) return "There is no commit to push yet.";
  if (!branch) return 'No branch is checked out. Make one with "git switch -c NAME".';
  return remote ? "" : 'There is no remote to push to. Add one with "git remote add origin URL".';
}

export async function countUnpushed(repository: Repository, remote: string, branch: string): Promise<number> {
  const pushed = await repository.commit(`refs/remotes/${remote}/${branch}`);
  return repository.count("HEAD", "--not", pushed || `--remotes=${remote}`);
}

function adviceFor(output: string): string {
  if (/\[rejected\]/.test(output)) return "The remote has commits that this branch lacks. Pull them, then push again.";
  if (NO_CREDENTIALS.test(output)) return "Git has no login that it can use without asking. Push once at the desk.";
  return "Nothing was forced.";
}

/** Returns the remote. */
export async function push(repository: Repository, shownBranch: string, signal: AbortSignal): Promise<string> {
  const [head, branch] = await Promise.all([repository.commit("HEAD"), repository.branch()]);
  const remote = remoteFor(repository, branch);
  const why = whyNoPush(head, branch, remote);
  if (why) throw refusal(why);
  if (branch !== shownBranch) {
    throw new ConnectError("Another branch is checked out now, so nothing was pushed. Look again.", Code.Aborted);
  }
  const upstream = repository.config.has(`branch.${branch}.merge`) ? [] : ["--set-upstream"];
  // Spelled out, it outranks any setting that would force it or send it elsewhere, and a name's "+" means nothing.
  const refspec = `refs/heads/${branch}:refs/heads/${branch}`;
  const args = ["push", "--porcelain", ...upstream, "--", remote, refspec];
  const outcome = await runErrand("git", args, { folder: repository.folder, signal });
  requireSuccess(outcome, "The push", adviceFor(outcome.output));
  return remote;
}

/** `base` is empty for the repository's default branch. */
export async function openPullRequest(
  repository: Repository,
  { branch, title, body, draft }: OpenPullRequestRequest,
  base: string,
  signal: AbortSignal,
): Promise<{ url: string; existed: boolean }> {
  if (!title.trim() || title.length > MAX_TITLE_LENGTH || /\p{Cc}/u.test(title) || body.length > MAX_BODY_LENGTH) {
    const message = "Give a one-line title of at most 256 characters, and a description of at most 65,536.";
    throw new ConnectError(message, Code.InvalidArgument);
  }
  await push(repository, branch, signal);
  const options = [
    `--title=${title}`,
    "--body-file=-",
    ...(base ? [`--base=${base}`] : []),
    ...(draft ? ["--draft"] : []),
  ];
  const errand = { folder: repository.folder, signal, input: body, limitMs: GH_LIMIT_MS };
  const outcome = await runErrand("gh", ["pr", "create", ...options], errand);
  const url = outcome.output.match(/^https?:\/\/\S+\/pull\/\d+$/gm)?.at(-1);
  const existed = outcome.end === 1 && outcome.output.includes("already exists");
  if (url && (outcome.end === 0 || existed)) return { url, existed };
  const pushed = "The branch was pushed";
  if (outcome.end === "missing") {
    throw refusal(
      `${pushed}, but a pull request needs GitHub's gh. Install it (cli.github.com), and run "gh auth login".`,
    );
  }
  if (outcome.end === GH_NEEDS_LOGIN)
    throw refusal(`${pushed}, but gh is logged out. Run "gh auth login" on the computer.`);
  requireSuccess(outcome, "Opening the pull request", `${pushed}.`);
  throw refusal(`${pushed}, but gh named no pull request. Look for it on GitHub.`, outcome.output);
}
