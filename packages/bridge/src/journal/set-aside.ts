// Moves a database that cannot be used out of the way, unchanged, and puts what can be read of it in its place.
import { randomBytes } from "node:crypto";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import type { Home } from "@compa/local/home";
import { SET_ASIDE_NOTE } from "@compa/local/set-aside";
import { type Database, openSqlite, rowsOf, transaction } from "@compa/local/sqlite";
import { checkNotNewer, checkWhole, openDatabase, openReader, SIDE_FILES } from "./database.ts";
import { isDamage } from "./faults.ts";
import { MIGRATIONS } from "./migrations.ts";

type Row = Record<string, string | number | Uint8Array | null>;

interface Part {
  name: string;
  /** They refer to each other, so all are kept or none. */
  tables: string[];
  needs?: Part;
}

const PAIRINGS: Part = { name: "pairings and settings", tables: ["settings", "devices", "push_subscriptions"] };
const DECISIONS: Part = { name: "requests and decisions", tables: ["entries", "requests", "decisions"] };
const PARTS: Part[] = [
  PAIRINGS,
  DECISIONS,
  { name: "timelines", tables: ["sessions", "items", "pictures"], needs: DECISIONS },
  { name: "checkpoints", tables: ["checkpoints"] },
];

/** While a folder holds this, its move is not over. */
const REPLACEMENT = "replacement.db";

/** So that one rename puts all of a database in place. */
const INTO_ONE_FILE = "PRAGMA journal_mode = DELETE";

async function unlessDamaged<T>(work: () => T): Promise<Awaited<T> | undefined> {
  try {
    return await work();
  } catch (error) {
    if (isDamage(error)) return undefined;
    throw error;
  }
}

function copyPart(from: Database, to: Database, part: Part): Part {
  const present = to.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?");
  transaction(to, () => {
    for (const table of part.tables.filter((name) => present.get(name))) {
      checkWhole(from, table);
      const { count } = to.prepare("SELECT count(*) AS count FROM pragma_table_info(?)").get(table);
      const insert = to.prepare(`INSERT INTO ${table} VALUES (${Array(count).fill("?")})`);
      const select = from.prepare(`SELECT * FROM ${table}`);
      for (const row of rowsOf<Row>(select)) insert.run(...Object.values(row));
    }
  });
  return part;
}

/** Makes a database of the damaged one's schema version, with those of its parts that are whole. Returns them. */
async function salvage(damaged: string, draft: string): Promise<Part[]> {
  const from = await unlessDamaged(() => openReader(damaged));
  const version = (from && checkNotNewer(from, damaged)) || MIGRATIONS.length;
  let to: Database | undefined;
  try {
    const target = await openDatabase(draft, MIGRATIONS.slice(0, version));
    to = target;
    const kept: Part[] = [];
    for (const part of PARTS) {
      if (!from || (part.needs && !kept.includes(part.needs))) continue;
      if (await unlessDamaged(() => copyPart(from, target, part))) kept.push(part);
    }
    // No cursor into the old journal may be resumed, and a chain that was lost begins anew.
    target.exec(`DELETE FROM settings WHERE name IN ('journal_id', '${kept.includes(DECISIONS) ? "" : "audit"}')`);
    target.exec(INTO_ONE_FILE);
    return kept;
  } finally {
    to?.close();
    from?.close();
  }
}

async function copyWhole(file: string, draft: string): Promise<Part[]> {
  for (const ending of ["", "-wal"].filter((one) => existsSync(file + one))) {
    copyFileSync(file + ending, draft + ending);
    chmodSync(draft + ending, 0o600);
  }
  const copy = await openSqlite(draft);
  try {
    checkNotNewer(copy, file);
    copy.exec(INTO_ONE_FILE);
  } finally {
    copy.close();
  }
  return PARTS;
}

function describe(fault: string, folder: string, kept: Part[]): string {
  const lost = PARTS.filter((part) => !kept.includes(part)).map(({ name }) => name);
  return [
    `The database was ${fault}, so it was moved, unchanged, to ${folder}.`,
    lost.length === 0
      ? "The bridge goes on with a copy of all of it."
      : `The bridge goes on without: ${lost.join("; ")}.`,
    ...(kept.includes(PAIRINGS) ? [] : ['Pair your devices again with "compa pair", and check "compa settings".']),
    "Move or delete that folder to end this notice.",
  ].join(" ");
}

/** Each step can be repeated, and none overwrites a file. */
function finishMove({ journal, auditHead }: Home, folder: string): void {
  const isThere = (file: string): boolean => existsSync(join(folder, basename(file)));
  // Somebody has put another database in its place since.
  if (isThere(journal) && existsSync(journal)) return;
  // The main file goes first: left without its log, it would pass for a database of an earlier day.
  for (const file of [journal, ...SIDE_FILES.map((ending) => journal + ending), auditHead]) {
    if (existsSync(file) && !isThere(file)) renameSync(file, join(folder, basename(file)));
  }
  if (existsSync(auditHead)) chmodSync(auditHead, 0o600);
  renameSync(join(folder, REPLACEMENT), journal);
}

/** Ends a move that a crash or an error cut off. */
export function finishSettingAside(home: Home): void {
  for (const folder of readdirSync(home.setAside).map((name) => join(home.setAside, name))) {
    if (existsSync(join(folder, REPLACEMENT))) finishMove(home, folder);
  }
}

/** Returns what to tell the person. Nothing is moved until the new database is on disk, in the old one's new folder. */
export async function setAside(home: Home, fault: "damaged" | "read-only"): Promise<string> {
  const { journal, auditHead } = home;
  const draft = `${journal}.new`;
  const clearDraft = (): void => rmSync(draft, { recursive: true, force: true });
  clearDraft();
  try {
    mkdirSync(draft, { mode: 0o700 });
    const kept = await (fault === "damaged" ? salvage : copyWhole)(journal, join(draft, REPLACEMENT));
    const folder = join(home.setAside, `${new Date().toISOString().slice(0, 10)}-${randomBytes(4).toString("hex")}`);
    const note = describe(fault, folder, kept);
    writeFileSync(join(draft, SET_ASIDE_NOTE), `${note}\n`);
    // With no copy there, the file itself is moved, and the chain begins anew.
    if (kept.includes(DECISIONS) && existsSync(auditHead)) copyFileSync(auditHead, join(draft, basename(auditHead)));
    mkdirSync(home.setAside, { recursive: true, mode: 0o700 });
    renameSync(draft, folder);
    finishMove(home, folder);
    return note;
  } finally {
    clearDraft();
  }
}
