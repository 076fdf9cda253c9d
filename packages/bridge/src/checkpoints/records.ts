import { randomBytes } from "node:crypto";
import type { Name } from "@compa/local/git/name";
import { type Database, type Statement, statements, unsyncedTransaction } from "@compa/local/sqlite";
import type { CheckpointKind } from "@compa/proto/checkpoint";

export interface UndoResult {
  undoId: string;
  filesChanged: number;
  filesKept: number;
  failures: string[];
}

/** A checkpoint as it is stored. `before` and `after` are ids of snapshots. */
export interface CheckpointRecord {
  id: string;
  kind: CheckpointKind;
  /** As the session names it. */
  workspace: string;
  /** Its real path, which names the store. */
  root: string;
  session: string;
  agentLabel: string;
  title: string;
  at: number;
  parent?: string;
  before?: string;
  after?: string;
  endedAt?: number;
  /** The agent never reported the end, so the next turn's start stands for it. */
  endGuessed?: boolean;
  filesChanged?: number;
  skipped?: string[];
  /** Why there is no `before`. */
  failure?: string;
  /** The agent went on before `before` was taken. */
  late?: boolean;
  /** The files that a turn's edit actions named, and when. */
  edits?: [Name, number][];
  /** An undo's key, and what it answered. */
  key?: string;
  result?: UndoResult;
}

export class Records {
  readonly #database: Database;
  readonly #statement: (sql: string) => Statement;

  constructor(database: Database) {
    this.#database = database;
    this.#statement = statements(database);
  }

  add(fields: Omit<CheckpointRecord, "id">): CheckpointRecord {
    const record = { ...fields, id: randomBytes(5).toString("hex") };
    const { id, root, session, at } = record;
    const sql = "INSERT INTO checkpoints (id, root, session, at, record) VALUES (?, ?, ?, ?, ?)";
    this.#write(sql, id, root, session, at, JSON.stringify(record));
    return record;
  }

  update(id: string, changes: Partial<CheckpointRecord>): void {
    const record = this.get(id);
    if (record)
      this.#write("UPDATE checkpoints SET record = ? WHERE id = ?", JSON.stringify({ ...record, ...changes }), id);
  }

  get(id: string): CheckpointRecord | undefined {
    return this.#select("id = ?", id)[0];
  }

  /** The newest first, as in all lists. */
  inFolder(root: string, limit = -1): CheckpointRecord[] {
    return this.#select("root = ? ORDER BY place DESC LIMIT ?", root, limit);
  }

  ofSession(session: string, limit: number): CheckpointRecord[] {
    return this.#select("session = ? ORDER BY place DESC LIMIT ?", session, limit);
  }

  latest(session: string, kind: CheckpointKind): CheckpointRecord | undefined {
    return this.#select("session = ? AND record ->> 'kind' = ? ORDER BY place DESC LIMIT 1", session, kind)[0];
  }

  /** When each was taken, the oldest first. */
  times(): { root: string; at: number }[] {
    return this.#statement("SELECT root, at FROM checkpoints ORDER BY at").all();
  }

  delete(id: string): void {
    this.#write("DELETE FROM checkpoints WHERE id = ?", id);
  }

  deleteBefore(root: string, at: number): void {
    this.#write("DELETE FROM checkpoints WHERE root = ? AND at < ?", root, at);
  }

  #select(where: string, ...values: (string | number)[]): CheckpointRecord[] {
    const rows = this.#statement(`SELECT record FROM checkpoints WHERE ${where}`).all(...values);
    return rows.map(({ record }) => JSON.parse(record));
  }

  #write(sql: string, ...values: (string | number)[]): void {
    unsyncedTransaction(this.#database, () => this.#statement(sql).run(...values));
  }
}
