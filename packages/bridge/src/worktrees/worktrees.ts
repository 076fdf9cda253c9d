import { setMaxListeners } from "node:events";
import { mkdir, realpath } from "node:fs/promises";
import { basename, join } from "node:path";
import { isInside, realFolder } from "@compa/local/files/paths";
import { rethrowGitFailure } from "@compa/local/git/failure";
import { shown } from "@compa/local/git/name";
import { Repository } from "@compa/local/git/repository";
import { requireSuccess } from "@compa/local/processes/errand";
import { refusal } from "@compa/local/refusal";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Settings } from "../journal/settings.ts";
import { runContained, runErrand } from "../repository/errand.ts";
import { Queues } from "../repository/queues.ts";
import { branchName } from "./branch-name.ts";
import { previewDiscard, remove } from "./discard.ts";
import { merge } from "./merge.ts";
import type { WorktreeRecord, WorktreeRecords } from "./records.ts";
import { type Origins, type Standing, standingOf } from "./standing.ts";

const MAX_WORKTREES = 200;

interface WorktreeParts {
  /** ~/compa-work. */
  workFolder: string;
  records: WorktreeRecords;
  settings: Settings;
  /** The workspaces in which an agent is working now. */
  busyFolders(): string[];
  /** Ends the idle agents that we started in a worktree. */
  vacate(top: string): Promise<void>;
  now(): number;
  /** Aborts when the bridge stops. */
  signal: AbortSignal;
  /** The built driven/sweeper.ts. */
  sweeper: string;
  setupLimitMs?: number;
}

/** Makes, merges and discards the worktrees that tasks run in. */
export class Worktrees {
  readonly records: WorktreeRecords;
  readonly #parts: WorktreeParts;
  /** By repository: git's own bookkeeping of worktrees does not stand two changes at once. */
  readonly #queues = new Queues();
  readonly #preparing = new Set<string>();

  constructor(parts: WorktreeParts) {
    setMaxListeners(0, parts.signal);
    this.#parts = parts;
    this.records = parts.records;
  }

  /** `folder` matches `workspace`, which may be a subfolder. A failure is a ConnectError, and leaves nothing behind. */
  async create(
    workspace: string,
    words: string,
    onProgress: (line: string) => void,
    signal: AbortSignal,
  ): Promise<{ folder: string; branch: string }> {
    const record = await this.#plan(workspace, words).catch(rethrowGitFailure);
    const { branch, top, folder, repository, start } = record;
    // First, so that what a crash leaves is listed and can be discarded.
    this.records.add(record);
    this.#preparing.add(branch);
    try {
      onProgress(`Making the worktree ${branch}`);
      // Filters run, or files kept in LFS would be missing. A hook would be a set-up command that the owner did not set.
      const args = ["-c", "core.hooksPath=/dev/null", "worktree", "add", "--quiet", "-b", branch, "--", top, start];
      const adding = await this.#queues.run(repository, () => runErrand("git", args, { folder: repository, signal }));
      requireSuccess(adding, "Making the worktree", "Start the task without one.");
      await mkdir(folder, { recursive: true });
      await this.#setUp(record, onProgress, signal);
      return { folder, branch };
    } catch (error) {
      await this.#inTurn(record, (standing) => this.#remove(standing)).catch(() => {});
      return rethrowGitFailure(error);
    } finally {
      this.#preparing.delete(branch);
    }
  }

  /** The top of the checkout that a folder's worktrees belong to. */
  async home(folder: string): Promise<string | undefined> {
    return this.records.around(folder)?.repository ?? (await Repository.open(folder, this.#parts.signal))?.top;
  }

  setup(repository: string): string {
    return this.#parts.settings.get(`worktree-setup ${repository}`) ?? "";
  }

  setSetup(repository: string, command: string): void {
    this.#parts.settings.set(`worktree-setup ${repository}`, command);
  }

  standing(record: WorktreeRecord, origins?: Origins): Promise<Standing> {
    return standingOf(record, this.#parts.signal, origins);
  }

  async isBusy({ branch, top }: WorktreeRecord): Promise<boolean> {
    return this.#preparing.has(branch) || (await this.#busyTest())(top);
  }

  merge(record: WorktreeRecord): Promise<number> {
    return this.#inTurn(record, async (standing) => {
      await this.#requireIdle(record);
      return merge(standing, await this.#busyTest(), this.#parts.signal);
    });
  }

  discard(record: WorktreeRecord, digest: string): Promise<void> {
    return this.#inTurn(record, async (standing) => {
      if (!this.records.all.includes(record)) return;
      const preview = await previewDiscard(standing);
      await this.#requireIdle(record);
      if (preview.digest !== digest) {
        throw new ConnectError("The worktree has changed since you looked, so it was kept. Look again.", Code.Aborted);
      }
      await this.#parts.vacate(record.top);
      await this.#remove(standing);
    });
  }

  async #plan(workspace: string, words: string): Promise<WorktreeRecord> {
    const source = await Repository.open(workspace, this.#parts.signal);
    if (!source) throw refusal("A worktree needs a git repository, and this folder is in none. Start without one.");
    const [start, base] = await Promise.all([source.commit("HEAD"), source.branch()]);
    if (!start) throw refusal("A worktree needs a first commit. Make one, or start without a worktree.");
    if (this.records.all.length >= MAX_WORKTREES) {
      throw refusal(`There are ${MAX_WORKTREES} worktrees already. Discard some with "compa worktrees discard".`);
    }
    const repository = this.records.around(source.top)?.repository ?? source.top;
    const parent = join(this.#parts.workFolder, "worktrees", basename(repository));
    await mkdir(parent, { recursive: true, mode: 0o700 });
    const real = await realpath(parent);
    for (;;) {
      const branch = branchName(words);
      if ((await source.commit(`refs/heads/${branch}`)) || this.records.all.some((each) => each.branch === branch))
        continue;
      const top = join(real, branch);
      const folder = join(top, shown(source.prefix).slice(0, -1));
      return { branch, top, folder, repository, base, start, createdAt: this.#parts.now() };
    }
  }

  async #setUp(record: WorktreeRecord, onLine: (line: string) => void, signal: AbortSignal): Promise<void> {
    const { top, folder, repository } = record;
    if ((await realpath(folder)) !== folder) {
      throw refusal("In the last commit this folder is a link. Commit it as a folder, or start without a worktree.");
    }
    const command = this.setup(repository);
    if (!command) return;
    onLine("Running the set-up command");
    const variables = { COMPA_REPOSITORY: repository };
    const errand = { folder: top, signal, variables, onLine, limitMs: this.#parts.setupLimitMs };
    const next = 'The worktree was removed. Change the command with "compa worktrees setup" on the computer.';
    requireSuccess(await runContained(command, errand, this.#parts.sweeper), "The set-up command", next);
  }

  async #busyTest(): Promise<(top: string) => boolean> {
    const busy = this.#parts.busyFolders().map(realFolder);
    return (top) => busy.some((folder) => isInside(top, folder));
  }

  async #requireIdle(record: WorktreeRecord): Promise<void> {
    if (await this.isBusy(record))
      throw refusal("An agent is working in this worktree. Wait for it, or stop it first.");
  }

  async #remove(standing: Standing): Promise<void> {
    await remove(standing, this.#parts.signal);
    this.records.delete(standing.record);
  }

  #inTurn<T>(record: WorktreeRecord, work: (standing: Standing) => Promise<T>): Promise<T> {
    return this.#queues.run(record.repository, async () => work(await this.standing(record))).catch(rethrowGitFailure);
  }
}
