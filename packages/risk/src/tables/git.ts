import { byName } from "../call.ts";
import type { Verbs } from "../programs/verbs.ts";

const DIFF = `-#pusRwbzaW -MCBU? -SGl= --stat? --shortstat --numstat --name-only --name-status --summary --patch --no-patch --raw
  --cached --staged --color? --no-color --word-diff? --color-words? --unified? --diff-filter= --check --quiet --exit-code
  --ignore-all-space --ignore-space-change --ignore-blank-lines --find-renames? --no-renames --no-ext-diff --no-textconv
  --patience --histogram --minimal --relative? --merge-base --compact-summary --dirstat? --function-context --output>`;
const HISTORY = `-#iEFgm -nL= --oneline --graph --all --decorate? --no-decorate --pretty? --format? --abbrev-commit --abbrev? --date=
  --author= --committer= --grep= --since= --until= --after= --before= --max-count= --skip= --reverse --follow --merges
  --no-merges --first-parent --branches? --tags? --remotes? --left-right --cherry-pick --topo-order --date-order --count
  --relative-date --not --source --parents --all-match --invert-grep --regexp-ignore-case --simplify-by-decoration`;
const REFS =
  "--list --contains? --no-contains? --merged? --no-merged? --points-at= --sort= --format= --color? --no-color --column?";

export interface GitReader {
  options: string;
  /** It may print what files hold. */
  prints?: boolean;
  /** It only reads if its first operand, or the empty string for none, matches. */
  first?: RegExp;
  /** Or if it has one of these options. */
  orWith?: string;
}

/** The commands that may be `low`, with every option that they may have. */
export const GIT_READERS = byName<GitReader>({
  status: { options: "-sbz -u? --short --branch --porcelain? --long --untracked-files? --ignored? --show-stash" },
  "diff diff-tree diff-index diff-files": { options: `${DIFF} -r --no-commit-id`, prints: true },
  "log show whatchanged rev-list": { options: `${DIFF} ${HISTORY}`, prints: true },
  shortlog: { options: `${HISTORY} -sne --summary --numbered --email` },
  reflog: { options: HISTORY, first: /^(show|HEAD|)$/ },
  "blame annotate": { options: "-wseltMC -L= --porcelain --line-porcelain --date=", prints: true },
  "cat-file": { options: "-ptse", prints: true },
  grep: {
    options: "-#cEFhHiIlLnoPqvw -ABCe= --cached --count --line-number --ignore-case --name-only --heading --break",
    prints: true,
  },
  "ls-files": {
    options:
      "-cdmoszitu --cached --deleted --modified --others --ignored --stage --exclude-standard --error-unmatch --full-name --directory",
  },
  "ls-tree": { options: "-rdtlz --name-only --long --full-tree" },
  "rev-parse": {
    options: `-q --show-toplevel --show-prefix --show-cdup --git-dir --git-common-dir --abbrev-ref? --short? --verify --quiet
      --is-inside-work-tree --is-bare-repository --symbolic-full-name`,
  },
  describe: { options: "--tags --always --long --all --abbrev? --match= --contains --exact-match --dirty?" },
  "merge-base name-rev cherry show-ref check-ignore count-objects version": {
    options: "-avqH --all --is-ancestor --name-only --heads --tags --verify",
  },
  "for-each-ref": { options: `${REFS} --count=` },
  branch: {
    options: `${REFS} -arvl --all --remotes --verbose --show-current`,
    first: /^$/,
    orWith: "-l --list --contains --merged --no-merged",
  },
  tag: { options: `${REFS} -l -n?`, first: /^$/, orWith: "-l --list --contains" },
  remote: { options: "-v --verbose", first: /^(get-url|)$/ },
  stash: { options: DIFF, first: /^(list|show)$/, prints: true },
  worktree: { options: "-v --porcelain", first: /^list$/ },
});

/** Settings that name a program, each with the reading commands that would run it. */
export const GIT_PROGRAM_SETTINGS: [key: RegExp, commands: RegExp][] = [
  [/^(include(if\..*)?\.path|core\.(fsmonitor|pager|worktree|alternaterefscommand)|pager\..*|hook\..*)$/, /./],
  [/^(extensions\.partialclone|remote\..*\.promisor)$/, /^(?!rev-parse|branch|remote|tag)/],
  [/^filter\..*\.(clean|smudge|process)$/, /^(status|diff.*|blame|annotate|ls-files|describe|stash|grep)$/],
  [/^diff\.(external|.*\.(command|textconv))$/, /^(diff.*|log|show|whatchanged|blame|annotate|stash|grep|reflog)$/],
  [
    /^(gpg\.(.*\.)?program|log\.showsignature)$/,
    /^(log|show|whatchanged|rev-list|reflog|stash|shortlog|tag|branch|for-each-ref)$/,
  ],
];

/** A password, or a name long enough to be a token, before the host. */
export const ADDRESS_WITH_SECRET = /^"?https?:\/\/([^/@:]*:[^/@]+|[^/@:]{30,})@/i;

/** Setting one of these makes git run a program, or trust another place. */
export const GIT_COMMAND_SETTING =
  /^(alias\.|pager\.|filter\.|include|url\.|credential|core\.(pager|editor|fsmonitor|sshcommand|hookspath|askpass|gitproxy))|\.(external|command|textconv|program|cmd|driver|editor|uploadpack)$/i;

export const GIT: Verbs = {
  options: "-mFo= --message= --author= --source=",
  rows: [
    ["push|clean|rm|prune -n|--dry-run", "medium", "Shows what git {0} would do"],
    ["push --mirror|--prune", "critical", "Makes the remote match this copy, deleting what is not here"],
    ["push -d|--delete", "high", "Deletes {2} from {1}"],
    ["push * ...:*", "high", "Deletes a branch or tag from {1}"],
    ["push * * -f|--force*", "high", "Overwrites the history of {1}/{2}"],
    ["push -f|--force*", "high", "Overwrites the history of the remote branch"],
    ["push * ...\\+*", "high", "Overwrites the history of a branch on {1}"],
    ["push * *", "high", "Pushes to {1}/{2}"],
    ["push|send-email|send-pack", "high", "Sends commits to a remote"],
    ["lfs|subtree|svn push|dcommit", "high", "Sends commits to a remote"],
    ["reset --ha*|--merge", "high", "Discards uncommitted changes", "checkout"],
    ["clean", "high", "Deletes files that are not in git", "folder"],
    [
      "checkout|switch -f|--force|--discard-changes|--ours|--theirs",
      "high",
      "Discards uncommitted changes",
      "checkout",
    ],
    ["checkout|switch * * -B|-C", "high", "Moves a branch, even if its commits are nowhere else"],
    [
      "checkout !-- (feat|feature|fix|bugfix|hotfix|chore|release|origin|upstream|dependabot|renovate)/* $",
      "medium",
      "Changes branch",
    ],
    ["checkout --", "high", "Discards uncommitted changes to the files named", "folder"],
    [
      "checkout !-b|-B|--orphan|-t|--track ...\\.|*/|\\./*|*\\.[a-z]{1,5}|src",
      "high",
      "Discards uncommitted changes to the files named",
      "folder",
    ],
    ["checkout !-b|-B|--orphan|-t|--track * *", "high", "Discards uncommitted changes to the files named", "folder"],
    ["restore -S|--staged !-W|--worktree", "medium", "Unstages changes"],
    ["restore", "high", "Discards uncommitted changes to the files named", "folder"],
    ["checkout-index|read-tree -f|--force|--reset", "high", "Discards uncommitted changes", "checkout"],
    ["rm !--cached -f|--force|-r", "high", "Deletes files, with any uncommitted changes", "folder"],
    ["stash drop|clear", "high", "Discards stashed work"],
    ["branch -D|-M|-f|--force", "high", "Deletes or moves a branch, even if its commits are nowhere else"],
    ["worktree|submodule remove|deinit -f|--force", "high", "Deletes a working folder with its uncommitted changes"],
    ["filter-branch|filter-repo", "high", "Rewrites the whole history"],
    ["reflog expire|delete", "high", "Discards the record that lost commits are recovered from"],
    ["gc --prune=now|--prune=all", "high", "Deletes lost commits for good"],
    ["prune", "high", "Deletes lost commits for good"],
    ["lfs prune -f|--force", "high", "Deletes the local copies of large files"],
    ["update-ref", "high", "Moves or deletes a branch or tag"],
    ["lfs migrate import|export", "high", "Rewrites the whole history"],
    ["remote remove|rm", "high", "Removes a remote, with the record of its branches"],
    ["remote set-url", "high", "Changes where commits are pushed to"],
    ["credential*", "high", "Handles git's stored secrets"],
    ["rm|mv", "medium", "Removes or moves files that git tracks"],
    ["stash", "medium", "Moves changes to or from the stash"],
    ["tag|branch", "medium", "Changes a local {0}"],
    ["add", "medium", "Stages changes"],
    ["commit", "medium", "Makes a commit, and runs the repository's hooks"],
    ["checkout|switch", "medium", "Changes branch"],
    ["fetch|pull|clone", "medium", "Fetches commits from a remote"],
    ["merge|rebase|cherry-pick|revert|reset", "medium", "Changes this branch's commits"],
  ],
};
