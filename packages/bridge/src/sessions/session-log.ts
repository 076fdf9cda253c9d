import { type Database, type Statement, transaction, unsyncedTransaction } from "@compa/local/sqlite";
import type { Item } from "@compa/proto/session";
import { Changes } from "../journal/changes.ts";
import type { Log } from "../log.ts";
import { DRIVEN_ID } from "./driven-record.ts";
import { ItemStore } from "./item-store.ts";
import { putPicture, type StoredPicture } from "./picture-store.ts";
import type { SessionRecord } from "./record.ts";

const BATCH_MS = 20;

/** Stores sessions and their items in batches, and wakes their watchers after each. */
export class SessionLog {
  readonly items: ItemStore;
  readonly changes = new Changes();
  readonly #database: Database;
  readonly #log: Log;
  readonly #records = new Map<string, SessionRecord>();
  readonly #items = new Map<string, Map<string, Item>>();
  readonly #pictures: StoredPicture[] = [];
  #putRecord: Statement | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(database: Database, log: Log) {
    this.#database = database;
    this.#log = log;
    this.items = new ItemStore(database);
  }

  recentRecords(count: number): SessionRecord[] {
    const rows = this.#database.prepare("SELECT record FROM sessions ORDER BY updated_at DESC LIMIT ?").all(count);
    return rows.map((row) => JSON.parse(row.record));
  }

  record(id: string): SessionRecord | undefined {
    const row = this.#database.prepare("SELECT record FROM sessions WHERE id = ?").get(id);
    return this.#records.get(id) ?? (row && JSON.parse(row.record));
  }

  /** Of a session that is or was driven. */
  idOfDriven(agent: string, nativeId: string): string | undefined {
    const query = `SELECT id FROM sessions WHERE id >= '${DRIVEN_ID}' AND id < '${DRIVEN_ID}~'
      AND record ->> 'agent' = ? AND record ->> 'nativeId' = ?`;
    return this.#database.prepare(query).get(agent, nativeId)?.id;
  }

  putRecord(record: SessionRecord): void {
    this.#records.set(record.id, record);
    this.#schedule();
  }

  /** As last reported, whether or not it is written yet. */
  item(session: string, id: string): Item | undefined {
    return this.#items.get(session)?.get(id) ?? (this.#closed ? undefined : this.items.get(session, id));
  }

  putItem(session: string, item: Item): void {
    this.#items.set(session, (this.#items.get(session) ?? new Map()).set(item.id, item));
    this.#schedule();
  }

  putPicture(picture: StoredPicture): void {
    if (!this.#closed) this.#pictures.push(picture);
    this.#schedule();
  }

  /** Returns only when the item is on disk, and throws if it cannot be. */
  putItemDurably(session: string, item: Item): void {
    this.flush();
    try {
      transaction(this.#database, () => this.items.put(session, item));
    } catch (error) {
      this.items.recent.clear();
      throw error;
    }
    this.changes.announce();
  }

  /** A batch that cannot be written is dropped: watching must never hold up an agent. */
  flush(): void {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      unsyncedTransaction(this.#database, () => this.#write());
    } catch (error) {
      this.items.recent.clear();
      this.#log.error("Could not store what the agents did", error);
    }
    this.#records.clear();
    this.#items.clear();
    this.#pictures.length = 0;
    this.changes.announce();
  }

  close(): void {
    this.flush();
    this.#closed = true;
  }

  #schedule(): void {
    if (!this.#closed) this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  #write(): void {
    this.#putRecord ??= this.#database.prepare("REPLACE INTO sessions VALUES (?, ?, ?)");
    for (const record of this.#records.values())
      this.#putRecord.run(record.id, record.updatedAt, JSON.stringify(record));
    for (const picture of this.#pictures) putPicture(this.#database, picture);
    for (const [session, items] of this.#items) for (const item of items.values()) this.items.put(session, item);
  }
}
