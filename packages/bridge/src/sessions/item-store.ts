import { fromBinary, toBinary } from "@bufbuild/protobuf";
import type { Database, Statement } from "@compa/local/sqlite";
import { statements } from "@compa/local/sqlite";
import { cutText } from "@compa/local/text/cut-text";
import { State } from "@compa/proto/request";
import { Delivery, type Item, ItemSchema, type ListItemsRequest, type ListItemsResponse } from "@compa/proto/session";
import { Code, ConnectError } from "@connectrpc/connect";
import { RecentItems } from "./recent-items.ts";

const SHOWN_OUTPUT = 4000;
const SHOWN_TEXT = 32_000;
const STORED_TEXT = 16 * 1024 * 1024;
const READ_LENGTH = 64_000;
const PAGE_BYTES = 64_000;
const ROWS_AT_ONCE = 50;

export interface ItemRow {
  version: number;
  session: string;
  id: string;
  at: number;
  place: number;
  body: Uint8Array;
  text: string;
}

const COLUMNS = "version, session, id, at, place, body";
/** A text that was cut has its start in `text` and all of it in `whole`, which a page then never reads from the disk. */
export const WHOLE_TEXT = "coalesce(whole, text)";
const SHOWN = `SELECT ${COLUMNS}, text FROM items`;
const WHOLE = `SELECT ${COLUMNS}, ${WHOLE_TEXT} AS text FROM items`;

function toItem({ id, at, place, body, text }: ItemRow): Item {
  return Object.assign(fromBinary(ItemSchema, body), { id, at, order: place, text });
}

/** A follow-up that is queued or a request that is pending, which the next bridge has to take up. */
function isOpen({ kind }: Item): boolean {
  if (kind.case === "followUp") return kind.value.delivery === Delivery.QUEUED;
  return kind.case === "request" && kind.value.request?.status?.state === State.PENDING;
}

function titleOf({ kind }: Item): string {
  if (kind.case === "todos") return kind.value.items.map(({ text }) => text).join("\n");
  if (kind.case === "request") return kind.value.request?.title ?? "";
  if (kind.case === "tool" && kind.value.action?.kind.case === "shell") return kind.value.action.kind.value.command;
  return kind.case === "tool" || kind.case === "run" ? kind.value.title : "";
}

/** SQLite's text ends at a NUL, so it is stored as the symbol for one. */
const storable = (text: string): string => text.replaceAll("\0", "\u2400");

/** The page of the items up to a place, that one included. */
export function pageEndingAt({ at, place }: { at: number; place: number }): string {
  return `${at}:${place}`;
}

function parsePage(page: string | undefined): { at: number; order: number } {
  const [at = Number.NaN, order = Number.NaN] = page ? page.split(":").map(Number) : [Number.MAX_VALUE, 0];
  if (Number.isFinite(at + order)) return { at, order };
  throw new ConnectError("No such page. Start from the newest.", Code.InvalidArgument);
}

type Page = Pick<ListItemsResponse, "items" | "earlier" | "later">;

/** The timelines' rows. An item that changes gets a new row with a higher version, and keeps its place. */
export class ItemStore {
  readonly #sql: (sql: string) => Statement;
  readonly recent = new RecentItems();
  #version: number;

  constructor(database: Database) {
    this.#sql = statements(database);
    this.#version = this.#sql("SELECT coalesce(max(version), 0) AS version FROM items").get().version;
  }

  get version(): number {
    return this.#version;
  }

  /** With its whole text. */
  get(session: string, id: string): Item | undefined {
    const row: ItemRow | undefined = this.#sql(`${WHOLE} WHERE session = ? AND id = ?`).get(session, id);
    return row && toItem(row);
  }

  open(): { session: string; item: Item }[] {
    const rows: ItemRow[] = this.#sql(`${WHOLE} INDEXED BY open_items WHERE open ORDER BY place`).all();
    return rows.map((row) => ({ session: row.session, item: toItem(row) }));
  }

  put(session: string, item: Item): void {
    const version = ++this.#version;
    const text = storable(item.text.length > STORED_TEXT + 100 ? cutText(item.text, STORED_TEXT) : item.text);
    const shown = item.kind.case === "tool" ? SHOWN_OUTPUT : SHOWN_TEXT;
    const fullLength = text.length > shown ? text.length : 0;
    const body = toBinary(ItemSchema, { ...item, id: "", at: 0, order: 0, text: "", fullLength });
    const place = item.order || version;
    const row = [version, session, item.id, item.at, place, Number(isOpen(item)), body, storable(titleOf(item))];
    const start = text.slice(0, shown);
    this.#sql("REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)").run(...row, start, fullLength ? text : null);
    // The start of a cut text would keep all of it in memory.
    if (fullLength) this.recent.clear();
    else
      this.recent.add({
        version,
        session,
        item: { ...item, order: place, text, fullLength },
        bytes: bytesOf({ body, text }),
      });
  }

  /** A page of items, oldest first. With no bound given, the newest. */
  page(session: string, { page, before, after }: Partial<ListItemsRequest> = {}): Page {
    const bound = after ?? (before ? { ...before, order: before.order - 1 } : parsePage(page));
    const select = `${SHOWN} WHERE session = ? AND (at, place)`;
    const beyond = this.#sql(
      after
        ? `${select} > (?, ?) ORDER BY at, place LIMIT ${ROWS_AT_ONCE}`
        : `${select} <= (?, ?) ORDER BY at DESC, place DESC LIMIT ${ROWS_AT_ONCE}`,
    );
    const rows = withinPage<ItemRow>(beyond.all(session, bound.at, bound.order), bytesOf);
    if (!after) rows.reverse();
    const [first, last] = [rows[0], rows.at(-1)];
    const any = (side: string, { at, place }: ItemRow): boolean =>
      !!this.#sql(`SELECT 1 FROM items WHERE session = ? AND (at, place) ${side} (?, ?) LIMIT 1`).get(
        session,
        at,
        place,
      );
    const earlier = first && any("<", first) ? pageEndingAt({ at: first.at, place: first.place - 1 }) : "";
    return { items: rows.map(toItem), earlier, later: !!last && any(">", last) };
  }

  /** A page of what changed after a version, and the version that it reaches. */
  changedAfter(session: string, version: number): { items: Item[]; version: number } {
    const recent = this.recent.after(session, version, 2 * ROWS_AT_ONCE);
    if (recent) {
      const taken = withinPage(recent, ({ bytes }) => bytes);
      return { items: taken.map(({ item }) => item), version: taken.at(-1)?.version ?? this.#version };
    }
    const after = this.#sql(`${SHOWN} WHERE session = ? AND version > ? ORDER BY version LIMIT ${2 * ROWS_AT_ONCE}`);
    const rows = withinPage<ItemRow>(after.all(session, version), bytesOf);
    return { items: rows.map(toItem), version: rows.at(-1)?.version ?? this.#version };
  }

  readText(session: string, id: string, from: number): { text: string; next: number } {
    const read = this.#sql(`SELECT substr(${WHOLE_TEXT}, ? + 1, ?) AS text FROM items WHERE session = ? AND id = ?`);
    const row = read.get(from, READ_LENGTH + 1, session, id);
    if (!row) throw new ConnectError("That item is no longer kept. Go back to the timeline.", Code.NotFound);
    // SQLite counts code points. The one past the page only tells that there is more.
    const characters = [...row.text];
    const next = characters.length > READ_LENGTH ? from + READ_LENGTH : 0;
    return { text: characters.slice(0, READ_LENGTH).join(""), next };
  }
}

function bytesOf({ body, text }: Pick<ItemRow, "body" | "text">): number {
  return body.length + Buffer.byteLength(text);
}

function withinPage<Entry>(entries: Entry[], sizeOf: (entry: Entry) => number): Entry[] {
  let bytes = 0;
  return entries.filter((entry, index) => {
    bytes += sizeOf(entry);
    return index === 0 || bytes <= PAGE_BYTES;
  });
}
