import { closeSync, existsSync, openSync, statSync } from "node:fs";
import { type Database, openSqlite, transaction } from "@compa/local/sqlite";
import { cannotUse, damage } from "./faults.ts";
import { MIGRATIONS } from "./migrations.ts";

export const SIDE_FILES = ["-wal", "-shm", "-journal"];
/** A larger database would slow the start, so its damage is found when it is met, or by `compa doctor`. */
const CHECKED_AT_START_BYTES = 2 * 1024 * 1024;

class NewerDatabase extends Error {}

const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

export function isReadOnly(file: string): boolean {
  return [file, `${file}-wal`].some((one) => existsSync(one) && (statSync(one).mode & 0o200) === 0);
}

/** Reads every page of the database, or of one table, and throws as SQLite would on meeting damage. */
export function checkWhole(database: Database, table?: string): void {
  const { quick_check: verdict } = database.prepare(`PRAGMA quick_check(${table ?? 1})`).get();
  if (verdict !== "ok") throw damage();
}

/** While this is open, closing another connection does not write the log into the main file. Nor does closing this. */
export async function openReader(file: string): Promise<Database> {
  // SQLite would take it for a new database, and delete the log.
  if (sizeOf(file) === 0) throw damage();
  const reader = await openSqlite(file, { readOnly: true });
  try {
    reader.exec("PRAGMA user_version");
    return reader;
  } catch (error) {
    reader.close();
    throw error;
  }
}

/** Returns the schema version. */
export function checkNotNewer(database: Database, file: string, migrations: readonly string[] = MIGRATIONS): number {
  const version: number = database.prepare("PRAGMA user_version").get().user_version;
  if (version <= migrations.length) return version;
  throw new NewerDatabase(`${file} was written by a newer Code Compa. Update with "npm install -g code-compa".`);
}

function migrate(database: Database, version: number, migrations: readonly string[]): void {
  // Deleting securely is always on, since each change to an item frees a copy of its text long before retention does.
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
  for (const [index, migration] of migrations.entries()) {
    if (index < version) continue;
    transaction(database, () => database.exec(`${migration}; PRAGMA user_version = ${index + 1}`));
  }
}

/** Opens the journal's database and brings its schema up to date. One that cannot be used is left as it is. */
export async function openDatabase(file: string, migrations: readonly string[] = MIGRATIONS): Promise<Database> {
  let reader: Database | undefined;
  let database: Database | undefined;
  try {
    if (existsSync(file) && sizeOf(`${file}-wal`) > 0) reader = await openReader(file);
    // SQLite gives its side files the mode of the main one.
    else if (file !== ":memory:") closeSync(openSync(file, "a", 0o600));
    // A connection that can write moves the log into the main file as it closes, even if it has only read.
    const inspected = reader ?? (await openSqlite(file));
    if (!reader) database = inspected;
    const version = checkNotNewer(inspected, file, migrations);
    if (sizeOf(file) <= CHECKED_AT_START_BYTES) checkWhole(inspected);
    database ??= await openSqlite(file);
    migrate(database, version, migrations);
    return database;
  } catch (error) {
    database?.close();
    throw error instanceof NewerDatabase ? error : cannotUse(file, error);
  } finally {
    reader?.close();
  }
}
