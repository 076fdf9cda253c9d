import { type Arg, type Site, say } from "../call.ts";
import type { Touch } from "../rating.ts";
import { SETTINGS } from "../tables/paths.ts";
import { baseName, isSecret, normalised, parentOf, posixPath } from "./places.ts";

/** A word taken as a path. */
export interface Target {
  /** The real path, if it can be told. */
  path: string | undefined;
  /** That, and the path as it was written: a link's name counts as much as what it leads to. */
  spellings: string[];
  /** The same two from the root. Empty if the real path cannot be told. */
  names: string[];
  zone: "workspace" | "temp" | "outside" | "unknown";
  shown: string;
  secret: boolean;
}

const PATH_WORK = 20;

/** Undefined if it is in COMPA_HOME, which is `critical` whatever is done there, and is reported as such. */
export function target(site: Site, arg: Arg, { followLast = true } = {}): Target | undefined {
  const { places } = site.assessment;
  site.assessment.spend(PATH_WORK + (site.state.cwd?.length ?? 0) / 10);
  site.assessment.markFileUse();
  const { cwd } = site.state;
  const name = baseName(arg.text);
  let path: string | undefined;
  if (arg.known && (followLast || /(^|\/)\.{0,2}$/.test(arg.text))) path = places.resolve(arg.text, cwd);
  else if (arg.known) {
    const parent = places.resolve(parentOf(posixPath(arg.text)), cwd);
    path = parent && normalised(`${parent}/${name}`);
  }
  if (path ? places.isCompaHome(path) : /(^|\/)\.compa(\/|$)/.test(arg.text)) {
    say(site, "critical", "Touches Code Compa's own files, which supervise this agent", arg);
    return undefined;
  }
  const written = arg.text.startsWith("/") ? normalised(arg.text) : normalised(`${cwd ?? ""}/${arg.text}`);
  const zone = path ? places.zone(path) : "unknown";
  // The folders that hold the workspace say nothing about a file in it.
  const spellings = [path ?? arg.text, written].map((each) =>
    places.zone(each) === "workspace" ? each.slice(places.workspace.length + 1) : each,
  );
  const glob = arg.glob ?? (arg.below?.length ? `${arg.below.join(", ")} in ${arg.text}` : undefined);
  const secret = spellings.some(isSecret);
  const shown = (secret ? undefined : glob) ?? (path ? places.show(path) : arg.text);
  const names = path ? [path, written] : [];
  return {
    path,
    spellings,
    names,
    zone: site.state.elsewhere && zone === "workspace" ? "unknown" : zone,
    shown,
    secret,
  };
}

/** Tells the rules and undo of a file on this computer that is read or changed. */
export function touch(
  site: Site,
  found: Target,
  kind: "read" | "edit",
  { deep = false, unsure = false, loses }: Pick<Touch, "deep" | "unsure" | "loses"> = {},
): void {
  if (site.state.elsewhere) return;
  const { names, path, secret, spellings } = found;
  const guarded = kind === "read" ? secret : spellings.some((each) => SETTINGS.test(each));
  const isFolder = deep && path !== undefined && site.assessment.facts.isFolder(path);
  site.assessment.touch({ kind, names, deep: isFolder, unsure, guarded, loses });
}
