import { type Arg, byName, joined, type Program, type Site, say } from "../call.ts";
import { mention } from "../files/read.ts";
import { QUERIES } from "../tables/code.ts";
import { options } from "./options.ts";

export function rateQuery(site: Site, query: Arg): void {
  const text = query.text.replace(/\b(like|=) ?'[^']{0,200}'/gi, "");
  const [, level, reason] = QUERIES.find(([pattern]) => pattern.test(text)) ?? [];
  if (level && reason) say(site, level, reason, query);
}

const client: Program = (call) => {
  const { args, input, name } = call;
  say(call, "medium", `Uses a database through ${name}`);
  for (const arg of args) mention(call, arg);
  for (const query of [...args, ...(input.content ? [input.content] : [])])
    rateQuery(call, { ...query, text: query.text.replace(/^(-[ce]|--\w+=)/, "") });
  if (/^(redis|valkey)/.test(name)) rateQuery(call, joined(options(call, "-hpanu=").operands));
  const fromFile = (input.fed && !input.content) || args.some(({ text }) => /^(-f|--file(=.*)?)$/.test(text));
  if (fromFile && !/^(sqlite3?|duckdb)$/.test(name))
    say(call, "high", "Runs statements that cannot be seen on a database");
};

export const DATABASE_PROGRAMS = byName({
  "psql pgcli mysql mariadb sqlite sqlite3 duckdb mongo mongosh redis-cli valkey-cli sqlcmd cqlsh clickhouse-client snowsql":
    client,
});
