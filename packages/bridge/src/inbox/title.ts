import { join, resolve } from "node:path";
import { leadsTo, pathWithin } from "@compa/local/files/paths";
import type { Action } from "@compa/proto/request";

/** What an action wants, in one plain line. */
export function titleOf({ kind }: Action, workspace: string, linkedTo = (_path: string): string => ""): string {
  const place = (path: string): string => (pathWithin(workspace, path) || path) + linkedTo(path);
  switch (kind.case) {
    case "edit": {
      const { createsFile, path, otherPaths } = kind.value;
      if (otherPaths.length > 0) return `Edit ${place(path)} and ${otherPaths.length} more`;
      return `${createsFile ? "Create" : "Edit"} ${place(path)}`;
    }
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

/** A card's title, which also says where a path really leads if a link takes it elsewhere. */
export function cardTitleOf(action: Action, workspace: string): string {
  return titleOf(action, workspace, (path) => {
    const within = pathWithin(workspace, resolve(workspace, path));
    const expected = within === undefined ? resolve(workspace, path) : join(leadsTo(workspace), within);
    const real = leadsTo(expected);
    return real === expected ? "" : `, which leads to ${real}`;
  });
}
