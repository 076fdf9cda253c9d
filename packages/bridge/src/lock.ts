import { chmodSync, mkdirSync, truncateSync } from "node:fs";
import type { Home } from "@compa/local/home";
import { type Database, openSqlite } from "./journal/sqlite.ts";

/**
 * Takes the one-bridge lock, or returns undefined if another process has it. Closing the result releases it.
 *
 * The lock is an open transaction on an empty database, because that is how Node can reach the operating system's
 * file locks. Those end with their process, so a lock is never stale and no process id has to be believed.
 */
export async function takeLock(home: Home): Promise<Database | undefined> {
  mkdirSync(home.dir, { recursive: true });
  chmodSync(home.dir, 0o700);
  const database = await openSqlite(home.lock);
  try {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return database;
  } catch (error) {
    database.close();
    if (/database is locked/.test(String(error))) return undefined;
    if (!/not a database/.test(String(error))) throw error;
    // Whatever was written there, no bridge can be holding it.
    truncateSync(home.lock);
    return takeLock(home);
  }
}
