import { messageOf } from "@compa/local/errors";
import { realFolder } from "@compa/local/files/paths";
import { GitMissing } from "@compa/local/git/git";
import type { Name } from "@compa/local/git/name";
import { CheckpointKind } from "@compa/proto/checkpoint";
import type { Source, Subject } from "../policy/subject.ts";
import { Queues } from "../repository/queues.ts";
import { isDestructive, namedBy } from "./cover.ts";
import { isUnder } from "./names.ts";
import { whyNoCheckpoints } from "./place.ts";
import { basesOf, changedSince } from "./plan.ts";
import type { CheckpointRecord, Records } from "./records.ts";
import type { Store } from "./store.ts";
import type { Stores } from "./stores.ts";
import { TooManyFiles } from "./walk.ts";

/** A start that is reported again, or after the turn's first action, comes within this time. */
const SAME_START_MS = 5000;
const SLOW_MS = 2000;
const MAX_EDITS = 1000;

interface TurnParts {
  compaHome: string;
  records: Records;
  stores: Stores;
  now(): number;
  report(error: unknown): void;
}

export function failureText(error: unknown): string {
  if (error instanceof GitMissing) return "Checkpoints need git. Install it, and restart the bridge.";
  if (error instanceof TooManyFiles) return "The workspace has more than 200,000 files that are not ignored.";
  return `The files could not be saved. ${messageOf(error)}.`;
}

/** Makes checkpoints of what sessions report, which may come late, twice or never. */
export class Turns {
  readonly #parts: TurnParts;
  /** Each session's reports are handled in the order in which they came. */
  readonly #queues = new Queues();
  /** Snapshots under way, by their checkpoint's id. */
  readonly #taking = new Map<string, Promise<void>>();

  constructor(parts: TurnParts) {
    this.#parts = parts;
  }

  async locate(workspace: string): Promise<{ root: string; unavailable: string | undefined }> {
    const root = realFolder(workspace);
    return { root, unavailable: whyNoCheckpoints(root, this.#parts.compaHome) };
  }

  /** Resolves when all that has been reported so far has its record. */
  async recorded(): Promise<void> {
    await this.#queues.idle();
  }

  isTaking({ id }: CheckpointRecord): boolean {
    return this.#taking.has(id);
  }

  isSlow(record: CheckpointRecord): boolean {
    return this.isTaking(record) && this.#parts.now() - record.at > SLOW_MS;
  }

  wouldSave(subject: Subject): boolean {
    return subject.session !== "" || isDestructive(subject);
  }

  /** The first snapshot reads every file, so it is begun before a turn needs it. */
  async warmUp({ workspace }: Source): Promise<void> {
    const { root, unavailable } = await this.locate(workspace);
    if (unavailable) return;
    const store = await this.#parts.stores.of(root);
    // The first turn says why, if it fails then too.
    await store.exclusively(() => store.take()).catch(() => {});
    await this.#parts.stores.prune(root);
  }

  start(source: Source, title: string): Promise<void> {
    const at = this.#parts.now();
    return this.#queues.run(source.session, async () => {
      const open = this.#openTurn(source);
      if (open && at - open.at < SAME_START_MS && (!open.title || !title || open.title === title)) {
        return this.#parts.records.update(open.id, { title: open.title || title });
      }
      if (open) await this.#close(open, true);
      const { root, unavailable } = await this.locate(source.workspace);
      if (!unavailable) this.#begin(source, await this.#parts.stores.of(root), { kind: CheckpointKind.TURN, title });
    });
  }

  end(source: Source): Promise<void> {
    return this.#queues.run(source.session, async () => {
      const open = this.#openTurn(source);
      if (open) await this.#close(open, false);
    });
  }

  /** Resolves when the action's files are saved. `patience` aborts if the agent goes on before that. */
  async protect(subject: Subject, title: () => string, patience: AbortSignal): Promise<void> {
    if (!this.wouldSave(subject)) return;
    const begun = await this.#queues.run(subject.session, () => this.#turnFor(subject));
    if (!begun) return;
    const { store, turn, named } = begun;
    const waitingFor = turn ? [turn] : [];
    const markLate = (): void => {
      try {
        if (!waitingFor.some((record) => this.isTaking(record))) return;
        for (const { id } of waitingFor) this.#parts.records.update(id, { late: true });
      } catch (error) {
        this.#parts.report(error);
      }
    };
    patience.addEventListener("abort", markLate);
    if (patience.aborted) markLate();
    if (turn) await this.#taking.get(turn.id);
    if (patience.aborted || !(isDestructive(subject) || (await this.#lacks(store, turn, named)))) return;
    const action = this.#begin(
      subject,
      store,
      { kind: CheckpointKind.ACTION, title: title(), parent: turn?.id },
      named,
    );
    waitingFor.push(action);
    await this.#taking.get(action.id);
  }

  async #turnFor(subject: Subject): Promise<{ store: Store; turn?: CheckpointRecord; named: Name[] } | undefined> {
    const { records, stores, now } = this.#parts;
    const { root, unavailable } = await this.locate(subject.workspace);
    if (unavailable) return undefined;
    const [store, named] = [await stores.of(root), namedBy(subject, root)];
    if (!subject.session) return { store, named };
    const open = this.#openTurn(subject);
    if (open && open.root !== root) await this.#close(open, false);
    const turn = open?.root === root ? open : this.#begin(subject, store, { kind: CheckpointKind.TURN, title: "" });
    if (subject.action.kind === "edit") {
      const edits = [...(turn.edits ?? []), ...named.map((name): [Name, number] => [name, now()])];
      records.update(turn.id, { edits: edits.slice(-MAX_EDITS) });
    }
    return { store, turn, named };
  }

  /** Whether an edit is about to change an ignored file that nothing has saved in this turn. */
  async #lacks(store: Store, turn: CheckpointRecord | undefined, named: Name[]): Promise<boolean> {
    const before = turn && named.length > 0 && this.#parts.records.get(turn.id)?.before;
    if (!before) return false;
    const unsaved = new Set((await store.read(before)).unsaved);
    return named.some((name) => isUnder(unsaved, name) && !turn.edits?.some(([edited]) => edited === name));
  }

  #openTurn({ session }: Source): CheckpointRecord | undefined {
    const latest = this.#parts.records.latest(session, CheckpointKind.TURN);
    return latest?.endedAt === undefined ? latest : undefined;
  }

  #begin(
    source: Source,
    store: Store,
    fields: Pick<CheckpointRecord, "kind" | "title" | "parent">,
    named: Name[] = [],
  ): CheckpointRecord {
    const { records, stores, now, report } = this.#parts;
    const { session, workspace, agentLabel } = source;
    const record = records.add({ ...fields, session, workspace, agentLabel, root: store.root, at: now() });
    const taking = store.exclusively(async () => {
      try {
        const before = await store.take({ named });
        const previous = records.ofSession(session, 2)[1];
        // The guard and the permission hook may both announce one action.
        const isRepeat =
          previous?.kind === CheckpointKind.ACTION &&
          previous.before === before &&
          previous.title === record.title &&
          previous.parent === record.parent;
        if (isRepeat) records.delete(record.id);
        else records.update(record.id, { before, skipped: (await store.read(before)).skipped });
      } catch (error) {
        records.update(record.id, { failure: failureText(error) });
        report(error);
      }
    });
    this.#taking.set(
      record.id,
      taking.catch(report).finally(() => this.#taking.delete(record.id)),
    );
    if (!session) taking.then(() => stores.prune(store.root)).catch(report);
    return record;
  }

  async #close(turn: CheckpointRecord, endGuessed: boolean): Promise<void> {
    const { records, stores, now, report } = this.#parts;
    const endedAt = now();
    records.update(turn.id, { endedAt, endGuessed });
    const store = await stores.of(turn.root);
    const closing = store.exclusively(async () => {
      if (turn.failure) return;
      const after = await store.take({ wanted: turn.edits?.map(([name]) => name) });
      const end = await store.read(after);
      const recent = records.ofSession(turn.session, MAX_EDITS);
      const parts = recent.filter(
        ({ id, kind, parent }) => id === turn.id || (kind === CheckpointKind.ACTION && parent === turn.id),
      );
      for (const part of parts) {
        const changed = await changedSince(store, await basesOf(store, part, parts), end);
        const skipped = part.id === turn.id ? [...new Set(parts.flatMap((each) => each.skipped ?? []))] : part.skipped;
        records.update(part.id, { after, endedAt, endGuessed, skipped, filesChanged: changed.size });
      }
    });
    closing.then(() => stores.prune(turn.root)).catch(report);
  }
}
