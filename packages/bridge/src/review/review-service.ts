import { pictureType } from "@compa/local/files/picture";
import { commit, whyNoCommit } from "@compa/local/git/commit";
import { rethrowGitFailure } from "@compa/local/git/failure";
import { gitText } from "@compa/local/git/git";
import { shown } from "@compa/local/git/name";
import { Repository, type Uncommitted } from "@compa/local/git/repository";
import { refusal } from "@compa/local/refusal";
import { ChangeRange, ReviewService } from "@compa/proto/review";
import { Code, ConnectError } from "@connectrpc/connect";
import { runErrand } from "../repository/errand.ts";
import { Queues } from "../repository/queues.ts";
import type { Caller } from "../server/access.ts";
import type { Api, Handlers } from "../server/api.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { Comparison, Side } from "./changes.ts";
import { firstOf, type ListingParts, Listings } from "./listings.ts";
import { pageOf, readBlob } from "./patch.ts";
import { countUnpushed, openPullRequest, push, remoteFor, whyNoPush } from "./publish.ts";
import { Recent } from "./recent.ts";
import { revert } from "./revert.ts";

const MAX_PICTURE_BYTES = 5 * 1024 * 1024;
const MAX_KEY_LENGTH = 200;

interface ReviewParts extends ListingParts {
  sessions: Sessions;
  now(): number;
}

type Calls = Handlers<typeof ReviewService>;
type ChangeCalls = Pick<Calls, "listChanges" | "readDiff" | "readPicture" | "revert">;

async function readPicture(comparison: Comparison, side: Side): Promise<{ data: Buffer; mediaType: string }> {
  const size = Number(await comparison.withObjects((call) => gitText(["cat-file", "-s", side.blob], call)));
  if (size > MAX_PICTURE_BYTES) throw refusal("This picture is larger than 5 MB. Look at it at the desk.");
  const data = await readBlob(comparison, side);
  const mediaType = pictureType(data);
  if (!mediaType) throw refusal("This file is not a picture that can be shown.");
  return { data, mediaType };
}

function changeCalls({ checkpoints, reach, sessions, now }: ReviewParts, listings: Listings): ChangeCalls {
  async function find({ listing, fileId }: { listing: string; fileId: string }, caller: Caller) {
    const found = listings.find(listing, fileId);
    await reach.workspace(caller, found.comparison.root);
    return found;
  }

  return {
    async listChanges({ session, workspace, range }, { caller }) {
      const root = await reach.workspace(caller, session ? sessions.get(session, caller).workspace : workspace);
      return listings
        .list(root, session, range || (session ? ChangeRange.SESSION : ChangeRange.BRANCH))
        .catch(rethrowGitFailure);
    },
    async readDiff(request, { caller }) {
      const { comparison, change } = await find(request, caller);
      return pageOf(await listings.patch(comparison, change, request.cursor).catch(forgotten), request.cursor);
    },
    async readPicture(request, { caller }) {
      const { comparison, change } = await find(request, caller);
      const side = request.old ? change.old : change.now;
      return side ? readPicture(comparison, side).catch(forgotten) : {};
    },
    async revert(request, { caller }) {
      const { comparison, change, session } = await find(request, caller);
      const record = session ? sessions.get(session, caller).record : undefined;
      const source = { session, workspace: record?.workspace ?? comparison.root, agentLabel: record?.agentLabel ?? "" };
      const terms = { hunk: request.hunk, key: request.key.slice(0, MAX_KEY_LENGTH), at: now() };
      return { undoId: await revert(checkpoints, { comparison, change, source, ...terms }).catch(rethrowGitFailure) };
    },
  };
}

/** The objects of an old listing may have been pruned. */
function forgotten(error: unknown): never {
  throw error instanceof ConnectError
    ? error
    : new ConnectError("That is no longer kept. Load it again.", Code.NotFound);
}

function shippingCalls({ reach, worktrees, signal }: ReviewParts, listings: Listings): Omit<Calls, keyof ChangeCalls> {
  const queues = new Queues();
  const commits = new Recent<Promise<{ commit: string; branch: string }>>({ count: 100, ms: 3_600_000 });

  async function committable(repository: Repository): Promise<Uncommitted[]> {
    const files = await repository.uncommitted();
    return files.filter(({ name }) => !name.endsWith("/") && !listings.isHidden(repository.folder, name));
  }

  /** It goes on if the link is lost: the call's repeat waits its turn, and finds the work done. */
  function inTurn<T>(root: string, work: (repository: Repository) => Promise<T>): Promise<T> {
    const working = queues.run(root, async () => {
      const repository = await Repository.open(root, signal);
      if (!repository) throw refusal('This folder is in no git repository. Run "git init" there first.');
      return work(repository);
    });
    return working.catch(rethrowGitFailure);
  }

  async function describe(repository: Repository) {
    const [head, branch, files] = await Promise.all([
      repository.commit("HEAD"),
      repository.branch(),
      committable(repository),
    ]);
    const remote = remoteFor(repository, branch);
    const cannotPush = whyNoPush(head, branch, remote);
    const [[last = ""], unpushed, cannotCommit] = await Promise.all([
      head ? repository.subjects("--max-count=1", head) : [],
      cannotPush ? 0 : countUnpushed(repository, remote, branch),
      whyNoCommit(repository, files),
    ]);
    const listed = firstOf(files);
    return {
      ...{ isRepository: true, branch, head, remote, unpushed, cannotCommit, cannotPush },
      headSubject: last.replace(/^\w+ ?/, ""),
      uncommitted: [...new Set(listed.map(({ name }) => shown(name)))].sort(),
      moreUncommitted: files.length - listed.length,
      worktreeId: worktrees.around(repository.folder)?.branch,
    };
  }

  return {
    async getRepository({ workspace }, { caller }) {
      const repository = await Repository.open(await reach.workspace(caller, workspace), signal).catch(
        rethrowGitFailure,
      );
      return repository ? describe(repository).catch(rethrowGitFailure) : {};
    },
    async commit({ workspace, message, paths, head, key }, { caller }) {
      const root = await reach.workspace(caller, workspace);
      const start = () =>
        inTurn(root, async (repository) => ({
          commit: await commit(repository, {
            message,
            paths,
            head,
            signal,
            runErrand,
            files: await committable(repository),
          }),
          branch: await repository.branch(),
        }));
      const name = `${root}\0${key.slice(0, MAX_KEY_LENGTH)}`;
      return key ? (commits.get(name) ?? commits.set(name, start())) : start();
    },
    async push({ workspace, branch }, { caller }) {
      const root = await reach.workspace(caller, workspace);
      return { branch, remote: await inTurn(root, (repository) => push(repository, branch, signal)) };
    },
    async openPullRequest(request, { caller }) {
      const root = await reach.workspace(caller, request.workspace);
      return inTurn(root, async (repository) => {
        const base = worktrees.around(root)?.base ?? "";
        const remote = remoteFor(repository, base);
        // A base that was never pushed is unknown to GitHub, which then takes its default branch.
        const isKnown = base && (await repository.commit(`refs/remotes/${remote}/${base}`));
        return openPullRequest(repository, request, isKnown ? base : "", signal);
      });
    },
  };
}

export function serveReview(api: Api, parts: ReviewParts): void {
  const listings = new Listings(parts);
  api.add(ReviewService, { ...changeCalls(parts, listings), ...shippingCalls(parts, listings) });
}
