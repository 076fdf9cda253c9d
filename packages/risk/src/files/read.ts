import { type Arg, type Site, say } from "../call.ts";
import { DISK, HARMLESS_DEVICE, NOT_SEARCHED, USES_SECRET } from "../tables/paths.ts";
import { write } from "./change.ts";
import { isSecret, isWithin, parentOf } from "./places.ts";
import { type Target, target, touch } from "./target.ts";
import { mayMatch } from "./wildcard.ts";

const MAX_FOLDERS = 400;
const FOLDER_WORK = 200;

export interface Search {
  skipsHidden?: boolean;
  followsLinks?: boolean;
  only?: string[];
  except?: string[];
  /** Secrets that it reaches are wanted, not met by chance. */
  seeksSecrets?: boolean;
  /** It prints no contents, so only where it goes matters. */
  namesOnly?: boolean;
}

function reportPlace(site: Site, arg: Arg, { zone, shown }: Target, verb: string): void {
  if (zone === "unknown") say(site, "medium", `${verb} ${shown}, and where that is cannot be told`, arg);
  else if (zone !== "workspace") say(site, "medium", `${verb} ${shown}, outside the workspace`, arg);
}

/** Names, sizes and the like, but not contents. */
export function look(site: Site, arg: Arg): void {
  if (HARMLESS_DEVICE.test(arg.text)) return;
  const found = target(site, arg);
  if (found) reportPlace(site, arg, found, "Looks at");
}

/** With `search`, all below a folder is read. */
export function read(site: Site, arg: Arg, search?: Search): void {
  if (/^(-|\/dev\/stdin)$/.test(arg.text) || HARMLESS_DEVICE.test(arg.text)) return;
  const found = target(site, arg);
  if (!found) return;
  // A name that was found may be a folder's or a hidden file's, so it does not narrow a search that starts from it.
  const deep = arg.below
    ? { seeksSecrets: search?.seeksSecrets, only: search ? [] : arg.below, followsLinks: true }
    : search;
  const { path, shown } = found;
  touch(site, found, "read", { deep: deep !== undefined });
  const holdsSecrets = path && deep && (isWithin(site.assessment.places.home, path) || path === "/etc");
  if (found.secret || arg.below?.some(isSecret) || DISK.test(path ?? "")) {
    site.assessment.seen.add("secret");
    say(site, "high", `Reads ${shown}, which holds secrets`, arg);
  } else if (holdsSecrets && (deep.seeksSecrets || (path !== "/etc" && !deep.only?.length))) {
    site.assessment.seen.add("secret");
    touch(site, { ...found, secret: true }, "read");
    say(site, "high", `Reads everything in ${shown}, secrets included`, arg);
  } else if (path && deep && found.zone === "workspace") searchBelow(site, arg, path, deep);
  else reportPlace(site, arg, found, "Reads");
}

/** For a program whose use of a word is not known: only a path that is alarming in itself counts. */
export function mention(site: Site, arg: Arg, { onlyReads = false } = {}): void {
  const text = arg.text.replace(/^(--?[\w-]+=|@|file:\/\/)/, "");
  if (!/^[^\s:]*[./][^\s:]*$/.test(text.slice(0, 500))) return;
  const found = target(site, { ...arg, text });
  if (found) touch(site, found, "read", { unsure: true });
  if (found && !onlyReads) touch(site, found, "edit", { unsure: true });
  if (found?.path && !onlyReads && site.assessment.places.holdsHooks(found.path)) {
    say(site, "critical", `May change ${found.shown}, which holds the hooks that supervise agents`, arg);
  } else if (found?.secret) read(site, { ...arg, text });
}

export function mentionAll(site: Site, args: Arg[]): void {
  for (const [index, arg] of args.entries()) {
    const option = arg.text.startsWith("-") ? arg.text : (args[index - 1]?.text ?? "");
    if (/^-(out|keyout)$/.test(option) && arg.text !== option) write(site, arg);
    else if (USES_SECRET.test(option)) target(site, arg);
    else mention(site, arg);
  }
}

/** Contents are read, but only a count or a digest is printed. */
export function measure(site: Site, arg: Arg, { followsLinks = false } = {}): void {
  look(site, arg);
  const found = target(site, arg);
  if (found) touch(site, found, "read", { deep: true, unsure: true });
  if (found?.secret) say(site, "medium", `Examines ${found.shown}, which holds secrets`, arg);
  // A name that was found may be a link's.
  if ((followsLinks || (arg.below && !arg.noLinks)) && found?.path && found.zone === "workspace")
    searchBelow(site, arg, found.path, { followsLinks: true, namesOnly: true, only: followsLinks ? [] : arg.below });
}

function searchBelow(site: Site, arg: Arg, root: string, search: Search): void {
  const { assessment } = site;
  const { places, facts } = assessment;
  const folders = [root];
  const known = new Map<string, string[]>();
  const unignored = (folder: string): string[] => {
    const globs = known.get(folder) ?? [
      ...facts.unignored(folder),
      ...(folder === "/" ? [] : unignored(parentOf(folder))),
    ];
    known.set(folder, globs);
    assessment.spend(globs.length);
    return globs;
  };
  for (const [index, folder] of folders.entries()) {
    if (index >= MAX_FOLDERS || !assessment.canAffordDetail) {
      say(site, "medium", `Reads more of ${places.show(root)} than can be checked for secrets`, arg);
      return;
    }
    const entries = facts.list(folder);
    assessment.spend(FOLDER_WORK + entries.length);
    for (const { name, kind } of entries) {
      const path = `${folder}/${name}`;
      if (search.skipsHidden && name.startsWith(".") && !unignored(folder).some((glob) => mayMatch(glob, name)))
        continue;
      if (places.isCompaHome(path)) target(site, { ...arg, text: path });
      if (kind === "folder") {
        if (!NOT_SEARCHED.has(name)) folders.push(path);
      } else if (kind === "link") {
        const isFollowed = search.followsLinks && (!search.namesOnly || isSearched(name, search));
        const real = isFollowed ? (places.resolve(path, "/") ?? "/") : undefined;
        if (real && (places.zone(real) !== "workspace" || isSecret(real) || facts.isFolder(real))) {
          say(site, "medium", `Follows the link ${places.show(path)} to ${places.show(real)}`, arg);
        }
      } else if (!search.namesOnly && isSecret(path.slice(places.workspace.length)) && isSearched(name, search)) {
        assessment.touch({ kind: "read", names: [path], guarded: true, unsure: true });
        assessment.seen.add(search.seeksSecrets ? "secret" : "environment");
        say(site, search.seeksSecrets ? "high" : "medium", `Reaches ${places.show(path)}, which holds secrets`, arg);
        return;
      }
    }
  }
}

function isSearched(name: string, { only = [], except = [] }: Search): boolean {
  // Where both are given, their order decides, so neither is trusted.
  if (only.length > 0) return except.length > 0 || only.some((glob) => /[/{\\]/.test(glob) || mayMatch(glob, name));
  return !except.some((glob) => !/[[A-Z]/.test(glob) && name === name.toLowerCase() && mayMatch(glob, name));
}
