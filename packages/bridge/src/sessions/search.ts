import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Database } from "@compa/local/sqlite";
import type { SearchRequest, SearchResponseSchema } from "@compa/proto/session";
import { Code, ConnectError } from "@connectrpc/connect";
import { type ItemRow, pageEndingAt, WHOLE_TEXT } from "./item-store.ts";

const MAX_QUERY_LENGTH = 200;
const HITS_PER_PAGE = 30;
const ROWS_PER_SLICE = 2000;
const CONTEXT_LENGTH = 60;

interface Row extends Omit<ItemRow, "body"> {
  title: string;
}

/** SQLite's LIKE ignores the case of ASCII letters only, so each letter becomes a set of its forms. */
function anyCaseGlob(query: string): string {
  const sets = [...query].map((character) => {
    const forms = [character, character.toLowerCase(), character.toUpperCase()].filter(
      (form) => [...form].length === 1,
    );
    const set = [...new Set(forms)].join("");
    return set === character && !"*?[".includes(character) ? character : `[${set}]`;
  });
  return `*${sets.join("")}*`;
}

/** Lets through all that the glob does, and turns the rest away several times as fast. */
function roughLike(query: string): string {
  return `%${query.replace(/[^ -$&-~]/gu, "_")}%`;
}

function excerpt({ title, text }: Row, query: string): string {
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "iu");
  const source = pattern.test(title) ? title : text;
  const at = Math.max(source.search(pattern), 0);
  const [from, to] = [Math.max(at - CONTEXT_LENGTH, 0), at + query.length + CONTEXT_LENGTH];
  return `${from > 0 ? "…" : ""}${source.slice(from, to).replace(/\s+/g, " ")}${to < source.length ? "…" : ""}`;
}

/** Scans the items from the last changed back, pausing between slices so that the bridge goes on answering. */
export async function search(
  database: Database,
  { query, session, page }: SearchRequest,
  signal: AbortSignal,
  isVisible: (session: string) => boolean,
): Promise<MessageInitShape<typeof SearchResponseSchema>> {
  if (query.trim() === "" || query.length > MAX_QUERY_LENGTH || query.includes("\0") || !/^\d{0,15}$/.test(page)) {
    throw new ConnectError(`Search for a text of 1 to ${MAX_QUERY_LENGTH} characters.`, Code.InvalidArgument);
  }
  const among = `FROM items WHERE ${session ? "session = ?1" : "?1 = ''"} AND version < ?2`;
  const sliceStart = database.prepare(`SELECT version ${among} ORDER BY version DESC LIMIT 1 OFFSET ${ROWS_PER_SLICE}`);
  const holds = (text: string): string => `(${text} LIKE ?5 AND ${text} GLOB ?4)`;
  const lastMatch =
    database.prepare(`SELECT version, session, id, at, place, title, ${WHOLE_TEXT} AS text ${among} AND version >= ?3
    AND (${holds("title")} OR ${holds(WHOLE_TEXT)}) ORDER BY version DESC LIMIT 1`);
  const patterns = [anyCaseGlob(query), roughLike(query)];
  const hits = [];
  let before = page ? Number(page) : Number.MAX_SAFE_INTEGER;
  let from = before;
  while (before > 0 && hits.length < HITS_PER_PAGE && !signal.aborted) {
    if (before <= from) from = sliceStart.get(session, before)?.version ?? 0;
    const row: Row | undefined = lastMatch.get(session, before, from, ...patterns);
    if (row && isVisible(row.session)) {
      hits.push({
        session: row.session,
        item: row.id,
        at: row.at,
        excerpt: excerpt(row, query),
        page: pageEndingAt(row),
      });
    }
    before = row?.version ?? from;
    await new Promise(setImmediate);
  }
  return { hits, nextPage: before > 0 ? String(before) : "" };
}
