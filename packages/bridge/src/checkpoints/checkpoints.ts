import { setMaxListeners } from "node:events";
import { realFolder } from "@compa/local/files/paths";
import type { Database } from "@compa/local/sqlite";
import { CheckpointKind } from "@compa/proto/checkpoint";
import { Cover, type UndoCover } from "@compa/proto/request";
import { maskSecrets } from "@compa/risk/mask";
import type { Settings } from "../journal/settings.ts";
import type { Log } from "../log.ts";
import type { Source, Subject } from "../policy/subject.ts";
import { Preferences } from "../upkeep/preferences.ts";
import { foresee } from "./capture.ts";
import { changesFiles, covered, coverOf, namedBy } from "./cover.ts";
import { isUnder } from "./names.ts";
import { Records } from "./records.ts";
import type { TimeLimit } from "./store.ts";
import { Stores } from "./stores.ts";
import { Turns } from "./turns.ts";

const AGENT_WAIT_MS = 2000;
const COVER_WAIT_MS = 450;
const TIME_LIMIT: TimeLimit = { ms: 60_000, filesAtOnce: 5000 };
const MAX_TITLE_LENGTH = 300;

interface CheckpointParts {
  compaHome: string;
  database: Database;
  settings: Settings;
  log: Log;
  now(): number;
  /** Aborts when the bridge stops. */
  signal: AbortSignal;
  agentWaitMs?: number;
  timeLimit?: TimeLimit;
}

function titleFrom(text: string): string {
  const masked = maskSecrets(text.slice(0, MAX_TITLE_LENGTH * 10));
  return masked.length > MAX_TITLE_LENGTH ? `${masked.slice(0, MAX_TITLE_LENGTH)}…` : masked;
}

function atMost<T>(limitMs: number, work: Promise<T>, otherwise: () => T): Promise<T> {
  let timer: NodeJS.Timeout;
  const late = new Promise<void>((resolve) => (timer = setTimeout(resolve, limitMs))).then(otherwise);
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** What sessions and cards call. Nothing here throws or rejects: a failure leaves a turn not covered. */
export class Checkpoints {
  readonly records: Records;
  readonly stores: Stores;
  readonly turns: Turns;
  readonly #parts: CheckpointParts;

  constructor(parts: CheckpointParts) {
    const { compaHome, database, settings, now, signal, timeLimit = TIME_LIMIT } = parts;
    setMaxListeners(0, signal);
    this.#parts = parts;
    const records = new Records(database);
    const stores = new Stores({ compaHome, records, preferences: new Preferences(settings), timeLimit, now, signal });
    this.records = records;
    this.stores = stores;
    this.turns = new Turns({ compaHome, records, stores, now, report: this.#report });
  }

  sessionStarted(source: Source): void {
    this.turns.warmUp(source).catch(this.#report);
  }

  turnStarted(source: Source, words: string): void {
    this.turns.start(source, titleFrom(words)).catch(this.#report);
  }

  turnEnded(source: Source): void {
    this.turns.end(source).catch(this.#report);
  }

  /** Resolves when what has been reported so far has its snapshots, or after `limitMs`. */
  async caughtUp(workspace: string, limitMs = this.#parts.agentWaitMs ?? AGENT_WAIT_MS): Promise<void> {
    const taken = this.turns.recorded().then(() => this.stores.idle(realFolder(workspace)));
    await atMost(limitMs, taken, () => {});
  }

  /** Waits for the turn's first checkpoint, and for another if the action is destructive, but never above 2 s. */
  async beforeAction(subject: Subject): Promise<void> {
    if (!changesFiles(subject)) return;
    const { action, rating } = subject;
    const title = (): string => titleFrom(action.kind === "shell" ? action.command : (rating.reasons[0]?.text ?? ""));
    const patience = new AbortController();
    const protecting = this.turns.protect(subject, title, patience.signal).catch(this.#report);
    await atMost(this.#parts.agentWaitMs ?? AGENT_WAIT_MS, protecting, () => patience.abort());
  }

  /** Whether undo could take an action back. Undefined if it changes nothing. */
  async cover(subject: Subject): Promise<UndoCover | undefined> {
    if (!changesFiles(subject)) return undefined;
    const unsure = covered(Cover.PARTIAL, "Undo may not cover all of this: the files could not be checked in time.");
    const finding = this.#cover(subject).catch(() => unsure);
    return atMost(COVER_WAIT_MS, finding, () => unsure);
  }

  async #cover(subject: Subject): Promise<UndoCover> {
    const { root, unavailable } = await this.turns.locate(subject.workspace);
    const turn = subject.session ? this.records.latest(subject.session, CheckpointKind.TURN) : undefined;
    const problem = unavailable ?? (turn?.endedAt === undefined ? turn?.failure : undefined);
    if (problem) return covered(Cover.NONE, `Undo will not cover this. ${problem}`);
    const named = namedBy(subject, root);
    if (!this.turns.wouldSave(subject)) {
      return covered(
        Cover.NONE,
        "Undo will not cover this: a script gets a checkpoint only before a destructive action.",
      );
    }
    const cover = await coverOf(subject, root, named);
    if (cover.cover === Cover.NONE) return cover;
    if (turn && !turn.before && turn.endedAt === undefined && this.turns.isSlow(turn)) {
      return covered(Cover.PARTIAL, "Undo may not cover this: the turn's checkpoint is still being taken.");
    }
    if (named.length === 0) return cover;
    const store = await this.stores.of(root);
    await store.prepare();
    const skipped = await store.within(COVER_WAIT_MS, (signal) => foresee(store, named, signal));
    const doomed = new Set(named);
    const [lost] = skipped.sentences((name) => isUnder(doomed, name));
    if (!lost) return cover;
    const all = new Set(skipped.names());
    return named.every((name) => all.has(name))
      ? covered(Cover.NONE, `Undo will not cover this. ${lost}`)
      : covered(Cover.PARTIAL, `Undo can restore only part of this. ${lost}`);
  }

  readonly #report = (error: unknown): void => {
    if (!this.#parts.signal.aborted) this.#parts.log.error("A checkpoint failed", error);
  };
}
