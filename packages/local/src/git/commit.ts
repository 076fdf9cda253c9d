import { Code, ConnectError } from "@connectrpc/connect";
import { type Errand, type Outcome, requireSuccess } from "../processes/errand.ts";
import { refusal } from "../refusal.ts";
import { type Name, shown } from "./name.ts";
import type { Repository, Uncommitted } from "./repository.ts";

/** Windows takes 32,000 characters for a whole command. */
const MAX_MESSAGE_LENGTH = 15_000;

interface Committing {
  message: string;
  paths: readonly string[];
  head: string;
  /** The uncommitted files that the caller may see. */
  files: Uncommitted[];
  signal: AbortSignal;
  runErrand(program: string, args: string[], errand: Errand): Promise<Outcome>;
}

export async function whyNoCommit(repository: Repository, files: Uncommitted[]): Promise<string> {
  const underWay = await repository.underWay();
  if (underWay) return `A ${underWay} is under way. Finish it at the desk, or ask the agent to.`;
  return files.length === 0 ? "There is nothing to commit." : "";
}

function choose({ files, paths }: Committing): Uncommitted[] {
  if (paths.length === 0) return files;
  const wanted = new Set(paths);
  const chosen = files.filter(({ name }) => wanted.has(shown(name)));
  if (new Set(chosen.map(({ name }) => shown(name))).size === wanted.size) return chosen;
  throw new ConnectError("One of those files has no uncommitted change. Look again.", Code.Aborted);
}

function list(names: Name[]): Buffer {
  return Buffer.from(names.map((name) => `${name}\0`).join(""), "latin1");
}

/** Commits files as they are on disk. Whatever else is staged stays so, and a failure leaves the index as it was. */
export async function commit(repository: Repository, committing: Committing): Promise<string> {
  const { message, paths, head, files, signal, runErrand } = committing;
  if (!message.trim() || message.length > MAX_MESSAGE_LENGTH || message.includes("\0")) {
    throw new ConnectError("Write a commit message, in at most 15,000 characters.", Code.InvalidArgument);
  }
  if ((await repository.commit("HEAD")) !== head) {
    throw new ConnectError("A commit has been made since you looked, so this one was not. Look again.", Code.Aborted);
  }
  const why = await whyNoCommit(repository, files);
  if (why) throw refusal(why);
  const chosen = choose(committing);
  const git = (args: string[], input?: Buffer) => runErrand("git", args, { folder: repository.folder, signal, input });
  const fresh = chosen.flatMap(({ name, state }) => (state === "untracked" ? name : []));
  const named = paths.length > 0 ? chosen.map(({ name }) => `:(literal)${name}`) : ["."];
  const isEverything = paths.length === 0 && repository.prefix === "";
  const which = isEverything ? ["--all"] : ["--only", "--pathspec-from-file=-", "--pathspec-file-nul"];
  const next = "Nothing was committed.";
  if (fresh.length > 0) {
    requireSuccess(await git(["update-index", "-z", "--add", "--replace", "--stdin"], list(fresh)), "The commit", next);
  }
  const args = ["commit", "--quiet", "--cleanup=whitespace", `--message=${message}`, ...which];
  const outcome = await git(args, isEverything ? undefined : list(named));
  const made = await repository.commit("HEAD");
  if (outcome.end === 0) return made;
  // A hook that runs after the commit may have been what took too long.
  if (made !== head && typeof outcome.end !== "number") return made;
  if (fresh.length > 0) await git(["update-index", "-z", "--force-remove", "--stdin"], list(fresh));
  requireSuccess(outcome, "The commit", next);
  return made;
}
