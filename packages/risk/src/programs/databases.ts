import { type Arg, byName, joined, type Program, type Site, say } from "../call.ts";
import { mentionAll } from "../files/read.ts";
import { CHANGES_DATA, QUERIES } from "../tables/code.ts";
import { options } from "./options.ts";

export function rateQuery(site: Site, query: Arg, isLocalFile = false): void {
  const text = query.text.replace(/(?<=\s)(i?like|=) ?'[^']{0,200}'/gi, "");
  const [, level, reason] = QUERIES.find(([pattern]) => pattern.test(text)) ?? [];
  if (level && reason) say(site, isLocalFile && reason === CHANGES_DATA ? "medium" : level, reason, query);
}

const client: Program = (call) => {
  const { args, input, name } = call;
  const isLocalFile = /^(sqlite3?|duckdb)$/.test(name);
  say(call, "medium", `Uses a database through ${name}`);
  mentionAll(call, args);
  for (const query of [...args, ...(input.content ? [input.content] : [])])
    rateQuery(call, { ...query, text: query.text.replace(/^(-[ce]|--\w+=)/, "") }, isLocalFile);
  if (/^(redis|valkey)/.test(name)) rateQuery(call, joined(options(call, "-hpanu=").operands));
  const fromFile = (input.fed && !input.content) || args.some(({ text }) => /^(-f|--file(=.*)?)$/.test(text));
  if (fromFile && !isLocalFile) say(call, "high", "Runs statements that cannot be seen on a database");
};

export const DATABASE_PROGRAMS = byName({
  "psql pgcli mysql mariadb sqlite sqlite3 duckdb mongo mongosh redis-cli valkey-cli sqlcmd cqlsh clickhouse-client snowsql bq":
    client,
});
