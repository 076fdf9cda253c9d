import { existsSync } from "node:fs";
import { equals } from "@bufbuild/protobuf";
import type { Home } from "@compa/local/home";
import { type Database, openSqlite, rowsOf } from "@compa/local/sqlite";
import { type Request, StatusSchema } from "@compa/proto/request";
import { toRequest } from "../inbox/request-store.ts";
import { checkNotNewer } from "../journal/database.ts";
import { isDamage } from "../journal/faults.ts";
import { CHAIN_START, EVIDENCE, type Evidence, type Link, nextLink, readHead } from "./chain.ts";

// Reads the chain of decisions from the files themselves, whether a bridge runs or not.

const FIRST_VERSION_WITH_CHAIN = 2;

const DECISIONS = `SELECT number, hash, request AS id, ${EVIDENCE}, (SELECT body FROM entries WHERE sequence = latest) AS change
  FROM decisions LEFT JOIN requests ON requests.id = request`;

interface Row extends Link, Evidence {
  id: string;
  change: Uint8Array | null;
}

export interface Decision extends Link {
  /** Undefined if what was stored of it is gone or unreadable. */
  request: Request | undefined;
}

export interface Verdict {
  head: Link;
  /** Sentences. The log is whole if there are none. */
  problems: string[];
}

/** Undefined where no bridge has run yet. */
async function open(home: Home): Promise<Database | undefined> {
  if (!existsSync(home.journal)) return undefined;
  const database = await openSqlite(home.journal, { readOnly: true });
  database.exec("PRAGMA busy_timeout = 5000");
  if (checkNotNewer(database, home.journal) >= FIRST_VERSION_WITH_CHAIN) return database;
  database.close();
  throw new Error('These decisions were stored by an earlier release. Run "compa restart" to bring them up to date.');
}

function withNextStep(error: unknown, home: Home): unknown {
  const next = 'Start the bridge and run "compa doctor", which has it set aside.';
  return isDamage(error) ? new Error(`${home.journal} is damaged. ${next}`) : error;
}

function readRequest({ opening, detailing }: Row, change: Uint8Array | null): Request | undefined {
  try {
    return opening && change ? toRequest({ opening, detailing, change }) : undefined;
  } catch {
    return undefined;
  }
}

/** Oldest first; with `last`, only so many from the end. */
export async function* readDecisions(home: Home, last?: number): AsyncGenerator<Decision> {
  let database: Database | undefined;
  try {
    database = await open(home);
    if (!database) return;
    const first = "coalesce((SELECT number FROM decisions ORDER BY number DESC LIMIT 1 OFFSET ?), 0)";
    const query = database.prepare(`${DECISIONS} WHERE number > ${first} ORDER BY number`);
    const rows = rowsOf<Row>(query, last ?? Number.MAX_SAFE_INTEGER);
    for (const row of rows) yield { number: row.number, hash: row.hash, request: readRequest(row, row.settling) };
  } catch (error) {
    throw withNextStep(error, home);
  } finally {
    database?.close();
  }
}

/** The app shows a decision's latest status, which may differ from the chained one only in its delivery. */
function showsWhatWasDecided(row: Row): boolean {
  const [settled, latest] = [row.settling, row.change].map((change) => readRequest(row, change));
  if (settled?.id !== row.id || !settled.status || !latest?.status) return false;
  const delivery = settled.status.answer && { delivered: false, reason: "" };
  return equals(StatusSchema, settled.status, { ...latest.status, ...delivery });
}

function missing(from: number, to: number): string {
  return from === to ? `Decision ${from} was removed.` : `Decisions ${from} to ${to} were removed.`;
}

export function verifyDecisions(home: Home): Promise<Verdict> {
  return verify(home).catch((error) => Promise.reject(withNextStep(error, home)));
}

async function verify(home: Home): Promise<Verdict> {
  // The file first: it is written after the database, so it can then only be behind.
  const head = readHead(home.auditHead);
  const database = await open(home);
  const problems: string[] = [];
  let last = CHAIN_START;
  const query = database?.prepare(`${DECISIONS} ORDER BY number`);
  const rows = query ? rowsOf<Row>(query) : [];
  for (const row of rows) {
    const agreesWithHead = row.number !== head?.number || row.hash === head.hash;
    if (row.number > last.number + 1) problems.push(missing(last.number + 1, row.number - 1));
    else if (nextLink(last, row).hash !== row.hash || !agreesWithHead || !showsWhatWasDecided(row)) {
      problems.push(`Decision ${row.number} was changed, or does not follow from the one before.`);
    }
    last = { number: row.number, hash: row.hash };
  }
  if (head && head.number > last.number) problems.push(missing(last.number + 1, head.number));
  if (!head && database)
    problems.push(`${home.auditHead} is missing or damaged, so the last decisions may have been removed.`);
  const unchained = database
    ?.prepare(`SELECT count(*) AS count FROM requests
    WHERE settled IS NOT NULL AND id NOT IN (SELECT request FROM decisions)`)
    .get().count;
  if (unchained) problems.push(`Settled requests that are not in the chain: ${unchained}.`);
  database?.close();
  return { head: last, problems };
}
