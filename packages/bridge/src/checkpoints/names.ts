import { sep } from "node:path";
import { pathWithin } from "@compa/local/files/paths";
import { type Name, shown } from "@compa/local/git/name";

export function nameOf(root: string, path: string): Name | undefined {
  const within = pathWithin(root, path);
  return within === undefined ? undefined : Buffer.from(within.replaceAll(sep, "/")).toString("latin1");
}

export function onDisk(root: string, name: Name): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, "latin1")]);
}

/** The folders above it, the outermost first. */
export function parentsOf(name: Name): Name[] {
  const parents: Name[] = [];
  for (let at = name.indexOf("/"); at >= 0 && at < name.length - 1; at = name.indexOf("/", at + 1)) {
    parents.push(name.slice(0, at));
  }
  return parents;
}

/** Whether it, or a folder above it, is among these. The empty name is the workspace. */
export function isUnder(names: ReadonlySet<Name>, name: Name): boolean {
  return names.size > 0 && (names.has("") || names.has(name) || parentsOf(name).some((parent) => names.has(parent)));
}

/** "a.txt", "a.txt and b.txt", or "a.txt, b.txt, c.txt and 7 more". */
export function listed(names: readonly Name[]): string {
  const first = names.slice(0, 3).map(shown);
  const last = names.length > 3 ? `${(names.length - 3).toLocaleString("en")} more` : first.pop();
  return first.length > 0 ? `${first.join(", ")} and ${last}` : (last ?? "");
}
