import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { type Database, openSqlite, type Statement, statements, transaction } from "@compa/local/sqlite";
import { type Declared, type Outline, stemOf, wordsOf } from "./outline.ts";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL, stem TEXT NOT NULL, symbols TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS imports (file INTEGER NOT NULL, stem TEXT NOT NULL, PRIMARY KEY (file, stem)) WITHOUT ROWID;
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    path, symbols, body, content='', contentless_delete=1, tokenize='porter unicode61');`;

const QUERIES = {
  stamps: "SELECT path, stamp FROM files",
  version: "PRAGMA data_version",
  dropFile: "DELETE FROM files WHERE path = ? RETURNING id",
  dropImports: "DELETE FROM imports WHERE file = ?",
  dropWords: "DELETE FROM words WHERE rowid = ?",
  addFile: "INSERT INTO files (path, stamp, stem, symbols) VALUES (?, ?, ?, ?)",
  addImport: "INSERT OR IGNORE INTO imports VALUES (?, ?)",
  addWords: "INSERT INTO words (rowid, path, symbols, body) VALUES (?, ?, ?, ?)",
  matching: `SELECT files.path, files.symbols, -bm25(words, 6, 4, 1) AS score FROM words JOIN files ON id = words.rowid
    WHERE words MATCH ?1 AND (?2 = '' OR substr(files.path, 1, length(?2)) = ?2) ORDER BY score DESC LIMIT ?3`,
  paths: "SELECT path FROM files WHERE substr(path, 1, length(?1)) = ?1",
  // An import is known only by its stem, so a stem that many files have says little of each.
  central: `WITH uses AS (SELECT stem, count(*) AS n FROM imports GROUP BY stem),
      sharing AS (SELECT stem, count(*) AS n FROM files WHERE symbols != '[]' GROUP BY stem)
    SELECT path, symbols, coalesce(1.0 * uses.n / (sharing.n * sharing.n), 0) AS score
    FROM files LEFT JOIN uses USING (stem) LEFT JOIN sharing USING (stem)
    WHERE symbols != '[]' AND substr(path, 1, length(?1)) = ?1 ORDER BY score DESC, length(path), path LIMIT ?2`,
};

/** With no `entry`, the file is gone. */
export interface Update {
  path: string;
  entry?: Outline & { stamp: string };
}

export interface Ranked {
  path: string;
  symbols: Declared[];
  score: number;
}

function ranked({ path, symbols, score }: { path: string; symbols: string; score: number }): Ranked {
  return { path, symbols: JSON.parse(symbols), score };
}

/** One workspace's index on disk, which several sessions may have open. A `prefix` is "" or ends with "/". */
export class Store {
  readonly #database: Database;
  readonly #statement: (sql: string) => Statement;

  private constructor(database: Database) {
    this.#database = database;
    this.#statement = statements(database);
  }

  static async open(file: string): Promise<Store> {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const database = await openSqlite(file, { fullText: true });
    try {
      // The wait blocks the process, so it is short, and the caller tries again.
      database.exec(`PRAGMA busy_timeout = 100; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; ${SCHEMA}`);
      return new Store(database);
    } catch (error) {
      database.close();
      throw error;
    }
  }

  static remove(file: string): void {
    for (const ending of ["-wal", "-shm", ""]) rmSync(file + ending, { force: true, recursive: true });
  }

  #query(name: keyof typeof QUERIES): Statement {
    return this.#statement(QUERIES[name]);
  }

  /** Changes when another session has written. */
  version(): number {
    return this.#query("version").get().data_version;
  }

  stamps(): Map<string, string> {
    return new Map(
      this.#query("stamps")
        .all()
        .map(({ path, stamp }) => [path, stamp]),
    );
  }

  apply(updates: Update[]): void {
    transaction(this.#database, () => {
      for (const { path, entry } of updates) {
        for (const { id } of this.#query("dropFile").all(path)) {
          this.#query("dropImports").run(id);
          this.#query("dropWords").run(BigInt(id));
        }
        if (!entry) continue;
        const { stamp, symbols, imports, words } = entry;
        const id = BigInt(
          this.#query("addFile").run(path, stamp, stemOf(path), JSON.stringify(symbols)).lastInsertRowid,
        );
        for (const stem of imports) this.#query("addImport").run(id, stem);
        const names = symbols.map(({ name }) => name).join(" ");
        this.#query("addWords").run(id, wordsOf(path).join(" "), wordsOf(names).join(" "), words);
      }
    });
  }

  /** The files that have any of the words, the best first. */
  matching(words: string[], prefix: string, limit: number): Ranked[] {
    const query = words.map((word) => `"${word}"`).join(" OR ");
    return this.#query("matching").all(query, prefix, limit).map(ranked);
  }

  paths(prefix: string): string[] {
    return this.#query("paths")
      .all(prefix)
      .map(({ path }) => path);
  }

  /** The files that declare something, the most imported first. */
  central(prefix: string, limit: number): Ranked[] {
    return this.#query("central").all(prefix, limit).map(ranked);
  }

  close(): void {
    this.#database.close();
  }
}
