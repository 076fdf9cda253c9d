import { closeSync, openSync } from "node:fs";
import { type Database, openSqlite, transaction } from "@compa/local/sqlite";
import { MIGRATIONS } from "./migrations.ts";

class NewerDatabase extends Error {}

/** Returns the schema version. */
export function checkNotNewer(database: Database, file: string, migrations: readonly string[] = MIGRATIONS): number {
  const version: number = database.prepare("PRAGMA user_version").get().user_version;
  if (version <= migrations.length) return version;
  throw new NewerDatabase(`${file} was written by a newer Code Compa. Update with "npm install -g code-compa".`);
}

function migrate(database: Database, file: string, migrations: readonly string[]): void {
  const version = checkNotNewer(database, file, migrations);
  // Deleting securely is always on, since each change to an item frees a copy of its text long before retention does.
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
  for (const [index, migration] of migrations.entries()) {
    if (index < version) continue;
    transaction(database, () => database.exec(`${migration}; PRAGMA user_version = ${index + 1}`));
  }
}

/** Opens the journal's database and brings its schema up to date. One that cannot be used is left as it is. */
export async function openDatabase(file: string, migrations: readonly string[] = MIGRATIONS): Promise<Database> {
  // SQLite gives its side files the mode of the main one.
  if (file !== ":memory:") closeSync(openSync(file, "a", 0o600));
  const database = await openSqlite(file);
  try {
    migrate(database, file, migrations);
    return database;
  } catch (error) {
    database.close();
    if (error instanceof NewerDatabase) throw error;
    const next = "Check the disk's free space. If the file is damaged, move it and audit.head aside, and pair again.";
    throw new Error(`Cannot use ${file}: ${error instanceof Error ? error.message : error}. ${next}`);
  }
}
