import type { Database } from "@compa/local/sqlite";
import { shortHash } from "@compa/local/text/short-hash";

const MAX_PER_SESSION = 200;
const MAX_SESSION_BYTES = 64 * 1024 * 1024;

export interface StoredPicture {
  session: string;
  id: string;
  at: number;
  data: Uint8Array;
}

/** By its content, so that one which is reported again is stored once. */
export function pictureId(data: Uint8Array): string {
  return shortHash(data, 32);
}

/** Past a session's limits, its oldest pictures make room. */
export function putPicture(database: Database, { session, id, at, data }: StoredPicture): void {
  database.prepare("REPLACE INTO pictures VALUES (?, ?, ?, ?, ?)").run(session, id, at, data.length, data);
  const ranked = `SELECT rowid, count(*) OVER newer AS count, sum(bytes) OVER newer AS total
    FROM pictures WHERE session = ? WINDOW newer AS (ORDER BY rowid DESC)`;
  database
    .prepare(`DELETE FROM pictures WHERE rowid IN (SELECT rowid FROM (${ranked}) WHERE count > ? OR total > ?)`)
    .run(session, MAX_PER_SESSION, MAX_SESSION_BYTES);
}

export function readPicture(database: Database, session: string, id: string): Uint8Array | undefined {
  return database.prepare("SELECT data FROM pictures WHERE session = ? AND id = ?").get(session, id)?.data;
}
