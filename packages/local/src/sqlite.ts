import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";

export type Database = DatabaseSyncInstance;
export type Statement = StatementSyncInstance;

/** Node has SQLite built in from 22.13; the package offers the same API to older ones. Only its own is sure to have FTS5. */
export async function openSqlite(file: string, { fullText = false, readOnly = false } = {}): Promise<Database> {
  const builtIn = fullText
    ? undefined
    : (process.getBuiltinModule("node:sqlite") as typeof import("@photostructure/sqlite") | undefined);
  const { DatabaseSync } = builtIn ?? (await import("@photostructure/sqlite"));
  return new DatabaseSync(file, { readOnly });
}

/** Prepares each statement at its first use, and only then: a start is timed, and preparing takes longer than most queries. */
export function statements(database: Database): (sql: string) => Statement {
  const prepared = new Map<string, Statement>();
  return (sql) => {
    const statement = prepared.get(sql) ?? database.prepare(sql);
    prepared.set(sql, statement);
    return statement;
  };
}

const iterated = new WeakMap<object, Statement>();

/** In place of `iterate`: the package's iterator lets its statement be collected, and the process then crashes. */
export function rowsOf<Row>(statement: Statement, ...values: (string | number)[]): Iterable<Row> {
  const rows = statement.iterate(...values);
  iterated.set(rows, statement);
  return rows;
}

export function transaction<T>(database: Database, work: () => T): T {
  database.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } catch (error) {
    if (database.isTransaction) database.exec("ROLLBACK");
    throw error;
  }
}

/** A transaction that does not wait for the disk. A power cut may undo it, but cannot damage the database. */
export function unsyncedTransaction(database: Database, work: () => void): void {
  database.exec("PRAGMA synchronous = NORMAL");
  try {
    transaction(database, work);
  } finally {
    database.exec("PRAGMA synchronous = FULL");
  }
}
