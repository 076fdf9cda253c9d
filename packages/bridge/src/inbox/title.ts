import { isAbsolute, relative, sep } from "node:path";
import type { Action } from "@compa/proto/request";

/** The path from the workspace, or undefined for one that is outside it. */
export function pathWithin(workspace: string, path: string): string | undefined {
  const from = relative(workspace, path);
  return from === ".." || from.startsWith(`..${sep}`) || isAbsolute(from) ? undefined : from;
}

/** What an action wants, in one plain line. */
export function titleOf({ kind }: Action, workspace: string): string {
  const place = (path: string): string => pathWithin(workspace, path) || path;
  switch (kind.case) {
    case "edit":
      return `${kind.value.createsFile ? "Create" : "Edit"} ${place(kind.value.path)}`;
    case "read":
      return `Read ${place(kind.value.path)}`;
    case "fetch":
      return URL.canParse(kind.value.url) ? `Fetch from ${new URL(kind.value.url).host}` : "Fetch an address";
    case "tool":
      return kind.value.server ? `Use ${kind.value.name} from ${kind.value.server}` : `Use ${kind.value.name}`;
    case "question":
      return kind.value.items.length === 1 ? "Answer a question" : `Answer ${kind.value.items.length} questions`;
    case "plan":
      return "Approve a plan";
    default:
      return "Run a command";
  }
}
