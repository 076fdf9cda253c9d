import { setTimeout as sleep } from "node:timers/promises";
import { type Database, unsyncedTransaction } from "@compa/local/sqlite";
import type { SessionLog } from "../sessions/session-log.ts";
import type { Sessions } from "../sessions/sessions.ts";

const SLICE_MS = 5;
const PAUSE_MS = 10;

export interface Stores {
  database: Database;
  sessions: Sessions;
  sessionLog: SessionLog;
}

/** Yields how many rows each step deleted. A step takes one row, since a row may hold megabytes. */
function* deletions({ database, sessions }: Stores, before: () => number): Generator<number> {
  const nextSession = database.prepare("SELECT id FROM sessions WHERE id > ? ORDER BY id LIMIT 1");
  const deleteItem = database.prepare(`DELETE FROM items WHERE version =
    (SELECT version FROM items INDEXED BY items_by_place WHERE session = ? AND at < ? AND NOT open LIMIT 1)`);
  const deletePicture = database.prepare(`DELETE FROM pictures WHERE rowid =
    (SELECT rowid FROM pictures WHERE session = ? AND at < ? LIMIT 1)`);
  const deleteSession = database.prepare(`DELETE FROM sessions
    WHERE id = ?1 AND updated_at < ?2 AND NOT EXISTS (SELECT 1 FROM items WHERE session = ?1)`);
  for (let id = nextSession.get("")?.id; id !== undefined; id = nextSession.get(id)?.id) {
    while (deletePicture.run(id, before()).changes) yield 1;
    while (deleteItem.run(id, before()).changes) yield 1;
    const isListed = sessions.all().some(({ record }) => record.id === id);
    yield isListed ? 0 : Number(deleteSession.run(id, before()).changes);
  }
}

/** Deletes the items, pictures and sessions from before a time, which is asked anew for each slice. */
export async function deleteOld(stores: Stores, cutoff: () => number, signal: AbortSignal): Promise<void> {
  const { database, sessions, sessionLog } = stores;
  let before = cutoff();
  sessions.unlistGone(before);
  const steps = deletions(stores, () => before);
  let deleted = 0;
  let done = false;
  while (!done) {
    sessionLog.flush();
    before = cutoff();
    unsyncedTransaction(database, () => {
      for (const end = performance.now() + SLICE_MS; !done && performance.now() < end; ) {
        const step = steps.next();
        if (step.done) done = true;
        else deleted += step.value;
      }
    });
    await sleep(PAUSE_MS, undefined, { ref: false });
    if (signal.aborted) return;
  }
  sessionLog.items.recent.clear();
  // The write-ahead log still holds the pages as they were.
  if (deleted > 0) database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
}
