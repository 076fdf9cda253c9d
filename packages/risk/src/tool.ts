import { type Arg, literal, type Site, say } from "./call.ts";
import { remove, write } from "./files/change.ts";
import { read } from "./files/read.ts";
import { rateQuery } from "./programs/databases.ts";
import { fetchUrl } from "./programs/network.ts";
import type { Action } from "./rating.ts";
import { rateShell } from "./shell/walk.ts";
import {
  DELETING_TOOL,
  FIELDS,
  LOCAL_TOOL,
  READING_TOOL,
  REMOTE_TOOL,
  SEARCH_TOOL,
  WRITING_TOOL,
} from "./tables/tools.ts";

export function fromHome(site: Site, path: string): Arg {
  return literal(path.replace(/^~(?=\/|$)/, () => site.assessment.facts.home));
}

/** Every string in the input, with the name of the field that it is under. */
function stringFieldsOf(json: string): [field: string, text: string][] | undefined {
  const found: [string, string][] = [];
  try {
    JSON.parse(json, (field, value: unknown) => {
      for (const each of Array.isArray(value) ? value : [value])
        if (typeof each === "string") found.push([field, each]);
      return value;
    });
    return found;
  } catch {
    return undefined;
  }
}

/** A tool's name is only its author's claim, so one from a server is never `low`. */
export function rateTool(site: Site, { name, server, input }: Extract<Action, { kind: "tool" }>): void {
  const said = name
    .slice(0, 200)
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^a-z]+/gi, " ")
    .toLowerCase();
  const strings = stringFieldsOf(input);
  const reads = READING_TOOL.test(said);
  const paths = strings?.filter(([field]) => FIELDS.path.test(field)) ?? [];
  const label = server ? `${name} of ${server}` : name;
  const deletes = !reads && DELETING_TOOL.test(said);
  const searches = !server && SEARCH_TOOL.test(name);
  if (deletes && paths.length === 0) say(site, "high", `Uses ${label}, which by its name deletes something`);
  else if (!reads && server && REMOTE_TOOL.test(said))
    say(site, "high", `Uses ${label}, which by its name changes something remote`);
  else if (server || !strings || !(searches || LOCAL_TOOL.test(name))) say(site, "medium", `Uses the tool ${label}`);
  if (searches && paths.length === 0) read(site, literal("."), {});
  for (const [field, text] of strings ?? []) {
    if (FIELDS.command.test(field)) rateShell(site.assessment, text, site.assessment.places.workspace);
    else if (FIELDS.query.test(field) && server && !said.includes("search")) rateQuery(site, literal(text));
    else if (FIELDS.url.test(field)) fetchUrl(site, literal(text));
    else if (searches && FIELDS.glob.test(field) && /^[/~]|\.\./.test(text)) read(site, fromHome(site, text));
    else if (!FIELDS.path.test(field)) continue;
    else if (deletes) remove(site, fromHome(site, text), { deep: true });
    else if (!reads && WRITING_TOOL.test(said)) write(site, fromHome(site, text));
    else read(site, fromHome(site, text), {});
  }
}
