import { eachLine, ripgrep } from "@compa/local/files/ripgrep";
import type { SearchFilesRequest } from "@compa/proto/workspace";
import { Code, ConnectError } from "@connectrpc/connect";

const FIRST_PAGE = 100;
const MAX_HITS = 2000;
const MAX_REPLY_CHARACTERS = 1_000_000;
const MAX_QUERY_LENGTH = 1000;
const LEAD_LENGTH = 40;
const EXCERPT_LENGTH = 240;
/** Put around each match. The JSON output would say the same, but gives all of a line, however long. */
const MARK = "\x1f";
const FORMAT = [
  "--line-number",
  "--smart-case",
  "--crlf",
  "--max-columns=2000",
  "--max-columns-preview",
  "--max-filesize=16M",
  `--replace=${MARK}$0${MARK}`,
];

interface Hit {
  path: string;
  line: number;
  pieces: string[];
}

export interface Scene {
  workspace: string;
  signal: AbortSignal;
  /** Whether a path from the workspace may be shown. */
  shows(path: string): boolean;
}

export function checkQuery(query: string): void {
  if (query.length <= MAX_QUERY_LENGTH && !/[\0\r\n]/.test(query)) return;
  throw new ConnectError("Search for one line, of at most 1,000 characters.", Code.InvalidArgument);
}

function excerpt(marked: string): string[] {
  const line = marked.replace(/\r$/, "").trimStart();
  const start = Math.max(0, line.indexOf(MARK) - LEAD_LENGTH);
  const end = start + EXCERPT_LENGTH;
  const cut = line.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
  // Copied, or the piece would keep the whole line alive.
  return Buffer.from(`${start > 0 ? "…" : ""}${cut}${end < line.length ? "…" : ""}`)
    .toString()
    .split(MARK);
}

export async function searchFiles(
  { query, regex, limit }: SearchFilesRequest,
  { shows, ...scene }: Scene,
): Promise<{ hits: Hit[]; more: boolean; timedOut: boolean }> {
  checkQuery(query);
  if (!query) throw new ConnectError("Type something to search for.", Code.InvalidArgument);
  const wanted = Math.min(limit || FIRST_PAGE, MAX_HITS);
  const hits: Hit[] = [];
  let room = MAX_REPLY_CHARACTERS;
  let more = false;
  const take = eachLine(({ path, line, text }) => {
    if (!shows(path)) return false;
    room -= path.length + EXCERPT_LENGTH;
    more = hits.length === wanted || room < 0;
    if (!more) hits.push({ path, line, pieces: excerpt(text) });
    return more;
  });
  const options = [...FORMAT, ...(regex ? [] : ["--fixed-strings"]), "--regexp", query];
  const { timedOut } = await ripgrep({ ...scene, options, take });
  hits.sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
  return { hits, more, timedOut };
}
