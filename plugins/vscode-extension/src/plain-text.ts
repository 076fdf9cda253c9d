import { sep } from "node:path";
import { oneLine } from "@compa/cli/terminal/text";

const MAX_LENGTH = 300;

/** Untrusted text for a label or a message, where the editor would make a link of `[a](b)` and an icon of `$(a)`. */
export function plainText(text: string): string {
  const cut = text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text;
  return oneLine(cut).replace(/([\]$])\(/g, "$1\u200a(");
}

/** A path in the workspace, from there. Any other text stays as it is. */
export function shortPath(path: string, workspace: string): string {
  return path.startsWith(workspace + sep) ? path.slice(workspace.length + 1) : path;
}
