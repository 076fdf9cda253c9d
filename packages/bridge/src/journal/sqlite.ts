import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";

export type Database = DatabaseSyncInstance;
export type Statement = StatementSyncInstance;

/** Node has SQLite built in from 22.13; the package offers the same API to older ones. */
export async function openSqlite(file: string): Promise<Database> {
  const builtIn = process.getBuiltinModule("node:sqlite") as typeof import("@photostructure/sqlite") | undefined;
  const { DatabaseSync } = builtIn ?? (await import("@photostructure/sqlite"));
  return new DatabaseSync(file);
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
