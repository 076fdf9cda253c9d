import { accessSync, chmodSync, constants, existsSync, mkdirSync, readdirSync, statSync, truncateSync } from "node:fs";
import type { Home } from "@compa/local/home";
import { PLATFORM } from "@compa/local/platform";
import { type Database, openSqlite } from "@compa/local/sqlite";
import { cannotUse } from "./journal/faults.ts";

const OUR_FILES = /^(bin|bridge\..*|journal\.db.*|\w+\.token|settings-receipt-.*|\w+-daemon\.json)$/;

/** Closes the home to other users, unless it is a folder that is in use for something else. */
function makePrivate({ dir, journal }: Home): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  if (!PLATFORM.posix || (statSync(dir).mode & 0o077) === 0) return;
  if (!existsSync(journal) && !readdirSync(dir).every((name) => OUR_FILES.test(name))) {
    throw new Error(`${dir} holds other files and is open to other users. Set COMPA_HOME to a folder of its own.`);
  }
  chmodSync(dir, 0o700);
}

/** SQLite would open the lock for reading without a word, and then hold nothing. */
function checkWritable(path: string): void {
  try {
    if (existsSync(path)) accessSync(path, constants.W_OK);
  } catch (error) {
    throw cannotUse(path, error);
  }
}

/**
 * Takes the one-bridge lock, or returns undefined if another process has it. Closing the result releases it.
 *
 * The lock is an open transaction on an empty database, because that is how Node can reach the operating system's
 * file locks. Those end with their process, so a lock is never stale and no process id has to be believed.
 */
export async function takeLock(home: Home): Promise<Database | undefined> {
  makePrivate(home);
  for (const path of [home.dir, home.lock]) checkWritable(path);
  const database = await openSqlite(home.lock);
  try {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return database;
  } catch (error) {
    database.close();
    if (/database is locked/.test(String(error))) return undefined;
    if (!/not a database/.test(String(error))) throw cannotUse(home.lock, error);
    // Whatever was written there, no bridge can be holding it.
    truncateSync(home.lock);
    return takeLock(home);
  }
}
