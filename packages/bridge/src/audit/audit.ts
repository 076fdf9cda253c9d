import { type Database, type Statement, transaction } from "@compa/local/sqlite";
import type { Settings } from "../journal/settings.ts";
import type { Log } from "../log.ts";
import { CHAIN_START, EVIDENCE, type Link, nextLink, readHead, writeHead } from "./chain.ts";

const HEAD_DELAY_MS = 20;

/** Adds each settled request to the chain of decisions. */
export class Audit {
  readonly #headFile: string;
  readonly #log: Log;
  readonly #evidence: Statement;
  readonly #insert: Statement;
  #last: Link;
  #due: NodeJS.Timeout | undefined;

  constructor(database: Database, settings: Settings, headFile: string, log: Log) {
    this.#headFile = headFile;
    this.#log = log;
    this.#evidence = database.prepare(`SELECT ${EVIDENCE} FROM requests WHERE id = ?`);
    this.#insert = database.prepare("INSERT INTO decisions VALUES (?, ?, ?)");
    const stored: Link =
      database.prepare("SELECT number, hash FROM decisions ORDER BY number DESC LIMIT 1").get() ?? CHAIN_START;
    // Following the file, or noting that it was lost, keeps a removed decision from being covered by the next one.
    const head = readHead(headFile) ?? { ...CHAIN_START, number: stored.number };
    this.#last = head.number >= stored.number ? head : stored;
    if (!settings.get("audit")) this.#begin(database, settings);
    else if (head.number < stored.number) this.committed(stored);
  }

  /** Call in the transaction that settles the request, and `committed` after it. */
  add(requestId: string, before: Link = this.#last): Link {
    const link = nextLink(before, this.#evidence.get(requestId));
    this.#insert.run(link.number, requestId, link.hash);
    return link;
  }

  /** The file follows once the asker has its answer. It may always be behind. */
  committed(link: Link): void {
    this.#last = link;
    this.#due ??= setTimeout(() => this.flush(), HEAD_DELAY_MS);
  }

  flush(): void {
    if (!this.#due) return;
    clearTimeout(this.#due);
    this.#due = undefined;
    try {
      writeHead(this.#headFile, this.#last);
    } catch (error) {
      this.#log.error("Could not store the head of the audit chain", error);
    }
  }

  /** Takes in the decisions that were stored before there was a chain. */
  #begin(database: Database, settings: Settings): void {
    writeHead(this.#headFile, this.#last);
    const earlier: { id: string }[] = database
      .prepare(`SELECT id FROM requests
      WHERE settled IS NOT NULL AND id NOT IN (SELECT request FROM decisions) ORDER BY settled`)
      .all();
    const last = transaction(database, () => {
      settings.set("audit", "begun");
      return earlier.reduce((before, { id }) => this.add(id, before), this.#last);
    });
    this.committed(last);
  }
}
