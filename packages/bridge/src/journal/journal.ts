import { randomBytes } from "node:crypto";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { type Database, type Statement, transaction } from "@compa/local/sqlite";
import { type WatchResponse, WatchResponseSchema } from "@compa/proto/inbox";
import type { Log } from "../log.ts";
import { Changes } from "./changes.ts";
import { describeFault } from "./faults.ts";
import type { Settings } from "./settings.ts";

const BATCH_MS = 100;

export type Event = WatchResponse["event"];

interface Entry {
  at: number;
  workspace: string;
  session: string;
  event: Event;
}

/** Appends an entry to the transaction in progress, and returns its sequence number. */
export type Append = (entry: Entry) => number;

export function decodeBody(body: Uint8Array): Event {
  return fromBinary(WatchResponseSchema, body).event;
}

/** The ordered log of everything that happened. Feeds hear of an entry only after it is on disk. */
export class Journal {
  /** Tells this journal's cursors from those of any other. */
  readonly id: string;
  readonly changes = new Changes();
  readonly #database: Database;
  readonly #log: Log;
  readonly #insert: Statement;
  readonly #select: Statement;
  #head: number;
  /** The entries up to the head that feeds are about to read. */
  #lastCommit: Entry[] = [];
  #batch: { work: (append: Append) => void; committed?: () => void }[] = [];
  #batchTimer: NodeJS.Timeout | undefined;

  constructor(database: Database, settings: Settings, log: Log) {
    this.id = settings.ensure("journal_id", () => randomBytes(6).toString("hex"));
    this.#database = database;
    this.#log = log;
    this.#insert = database.prepare("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)");
    this.#select = database.prepare("SELECT workspace, body FROM entries WHERE sequence = ?");
    this.#head = database.prepare("SELECT coalesce(max(sequence), 0) AS head FROM entries").get().head;
  }

  /** The sequence number of the last entry. Numbers start at 1 and have no gaps. */
  get head(): number {
    return this.#head;
  }

  read(sequence: number): { workspace: string; event: Event } {
    const recent = this.#lastCommit.at(sequence - this.#head - 1);
    if (recent) return recent;
    const { workspace, body } = this.#select.get(sequence);
    return { workspace, event: decodeBody(body) };
  }

  /** Runs `work` in one durable transaction. Feeds wake in a later microtask, so the caller goes first. */
  commit(work: (append: Append) => void): void {
    let head = this.#head;
    const entries: Entry[] = [];
    const append: Append = (entry) => {
      const { at, workspace, session, event } = entry;
      entries.push(entry);
      const body = toBinary(WatchResponseSchema, create(WatchResponseSchema, { event }));
      this.#insert.run(++head, at, event.case ?? "", workspace, session, body);
      return head;
    };
    transaction(this.#database, () => work(append));
    this.#head = head;
    this.#lastCommit = entries;
    this.changes.announce();
  }

  /**
   * For entries that a crash may lose: they share a later commit, for which no request or answer waits. `work` runs
   * again after a full disk, so it must leave all but the database to `committed`.
   */
  commitSoon(work: (append: Append) => void, committed?: () => void): void {
    this.#batch.push({ work, committed });
    this.#batchTimer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  flush(): void {
    clearTimeout(this.#batchTimer);
    this.#batchTimer = undefined;
    const batch = this.#batch;
    if (batch.length === 0) return;
    this.#batch = [];
    try {
      this.commit((append) => {
        for (const { work } of batch) work(append);
      });
    } catch (error) {
      // They wait for room on the disk. After any other failure they may be its cause.
      if (describeFault(error)) this.#batch = batch;
      this.#log.error("Could not write to the journal", error);
      return;
    }
    for (const { committed } of batch) committed?.();
  }
}
