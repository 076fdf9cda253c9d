// Sessions on disk. Each is a folder: `about.json`, which anyone may list, and a database that one process holds.
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SessionInfo, SessionUpdate, ToolCall } from "@agentclientprotocol/sdk";
import { type Database, openSqlite, type Statement, transaction, unsyncedTransaction } from "@compa/local/sqlite";
import { attempt } from "@compa/risk/disk";
import type { ModelMessage } from "ai";
import * as z from "zod";
import { FIRST_RUN, type Run } from "../machine.ts";

/** It covers the tables and the shapes of `Facts`, of messages and of updates. */
const VERSION = 1;

const SCHEMA = `
  PRAGMA locking_mode = EXCLUSIVE;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  BEGIN EXCLUSIVE;
  CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS messages (seq INTEGER PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS shown (seq INTEGER PRIMARY KEY, json TEXT NOT NULL);
  COMMIT;`;
const UNLOCK = `
  PRAGMA journal_mode = DELETE;
  PRAGMA locking_mode = NORMAL;
  SELECT count(*) FROM facts;`;

const about = z.object({ version: z.int(), workspace: z.string(), title: z.string().optional() });
type About = z.infer<typeof about>;

export interface Facts {
  run: Run;
  /** A call that may change something, from just before it starts until its result is stored. */
  underWay: ToolCall | null;
  /** In US dollars. */
  cost: number | null;
}

/** What is stored together, or not at all. */
export interface Change {
  facts?: Partial<Facts>;
  /** In place of all earlier messages. */
  history?: ModelMessage[];
  message?: ModelMessage;
  /** For a client that loads the session. */
  shown?: SessionUpdate[];
}

function folderOf(store: string, id: string): string {
  if (!z.uuid().safeParse(id).success) throw new Error("Codra has no such session. Start a new one.");
  return join(store, "sessions", id);
}

function readAbout(folder: string): About | undefined {
  return attempt(() => about.parse(JSON.parse(readFileSync(join(folder, "about.json"), "utf8"))));
}

function writeAbout(folder: string, facts: About): void {
  writeFileSync(join(folder, "about.draft"), JSON.stringify(facts), { mode: 0o600, flush: true });
  renameSync(join(folder, "about.draft"), join(folder, "about.json"));
}

/** Those that have had a prompt, the latest first. */
export function listSessions(store: string): SessionInfo[] {
  const sessions = (attempt(() => readdirSync(join(store, "sessions"))) ?? []).flatMap((sessionId) => {
    const folder = join(store, "sessions", sessionId);
    const { workspace, title } = readAbout(folder) ?? {};
    const updatedAt = attempt(() => statSync(join(folder, "about.json")).mtime.toISOString());
    return workspace && title !== undefined && updatedAt ? [{ sessionId, cwd: workspace, title, updatedAt }] : [];
  });
  return sessions.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
}

export class StoredSession {
  readonly id: string;
  readonly #folder: string;
  readonly #database: Database;
  readonly #add: Record<"fact" | "message" | "shown", Statement>;
  #about: About;

  private constructor(id: string, folder: string, facts: About, database: Database) {
    this.id = id;
    this.#folder = folder;
    this.#about = facts;
    this.#database = database;
    this.#add = {
      fact: database.prepare("INSERT OR REPLACE INTO facts VALUES (?, ?)"),
      message: database.prepare("INSERT INTO messages (json) VALUES (?)"),
      shown: database.prepare("INSERT INTO shown (json) VALUES (?)"),
    };
  }

  static create(store: string, workspace: string): Promise<StoredSession> {
    const id = randomUUID();
    mkdirSync(folderOf(store, id), { recursive: true, mode: 0o700 });
    writeAbout(folderOf(store, id), { version: VERSION, workspace });
    return StoredSession.open(store, id);
  }

  /** The database's lock ends with its process, so two never run one session and a crash leaves no stale lock. */
  static async open(store: string, id: string): Promise<StoredSession> {
    const folder = folderOf(store, id);
    const facts = readAbout(folder);
    if (!facts) throw new Error("Codra has no such session. Start a new one.");
    if (facts.version > VERSION) throw new Error("A newer Code Compa stored this session. Update it to go on.");
    const database = await openSqlite(join(folder, "run.db"));
    try {
      database.exec(SCHEMA);
      return new StoredSession(id, folder, facts, database);
    } catch (error) {
      database.close();
      if (/database is locked/.test(String(error))) {
        throw new Error("This session is open in another program. Close it there, and try again.");
      }
      throw new Error(`Cannot read the session in ${folder} (${error}). Start a new one.`);
    }
  }

  get workspace(): string {
    return this.#about.workspace;
  }

  facts(): Facts {
    const rows = this.#database.prepare("SELECT name, json FROM facts").all();
    const stored = Object.fromEntries(rows.map(({ name, json }) => [name, JSON.parse(json)]));
    return { run: FIRST_RUN, underWay: null, cost: null, ...stored };
  }

  messages(): Iterable<ModelMessage> {
    return this.#rows("messages");
  }

  shown(): Iterable<SessionUpdate> {
    return this.#rows("shown");
  }

  /** The first prompt names the session, and the last one dates it. Returns the title if it is new. */
  prompted(title: string): string | undefined {
    const isFirst = this.#about.title === undefined;
    this.#about = { title, ...this.#about };
    writeAbout(this.#folder, this.#about);
    return isFirst ? title : undefined;
  }

  /** Only the intent of a call waits for the disk, and takes all before it along. The rest can be done again. */
  save({ facts = {}, history, message, shown = [] }: Change): void {
    (facts.underWay ? transaction : unsyncedTransaction)(this.#database, () => {
      for (const [name, value] of Object.entries(facts)) this.#add.fact.run(name, JSON.stringify(value));
      if (history) this.#database.exec("DELETE FROM messages");
      for (const one of [...(history ?? []), ...(message ? [message] : [])]) this.#add.message.run(JSON.stringify(one));
      for (const update of shown) this.#add.shown.run(JSON.stringify(update));
    });
  }

  /** A session that never had a prompt is not kept. */
  close(discard: boolean = this.#about.title === undefined): void {
    // On Node 20 a closed database stays open until its statements are collected, so the lock is given up first.
    attempt(() => this.#database.exec(UNLOCK));
    this.#database.close();
    if (!discard) return;
    rmSync(join(this.#folder, "about.json"), { force: true });
    attempt(() => rmSync(this.#folder, { recursive: true, force: true }));
  }

  *#rows<Row>(table: "messages" | "shown"): Generator<Row> {
    const after = this.#database.prepare(`SELECT seq, json FROM ${table} WHERE seq > ? ORDER BY seq LIMIT 1`);
    for (let row = after.get(0); row; row = after.get(row.seq)) yield JSON.parse(row.json);
  }
}
