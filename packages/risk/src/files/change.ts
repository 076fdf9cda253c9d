import { type Arg, reworded, type Site, say } from "../call.ts";
import type { Level } from "../rating.ts";
import { DISK, DISPOSABLE, HARMLESS_DEVICE, SETTINGS, VITAL_FILE } from "../tables/paths.ts";
import { baseName, parentOf } from "./places.ts";
import { type Target, target, touch } from "./target.ts";

type Verdict = [level: Level, suffix: string];

/** What holds for any change to a path. */
function byPlace(site: Site, arg: Arg, found: Target): Verdict | undefined {
  const { path = arg.text, spellings, zone } = found;
  const { places } = site.assessment;
  if ([path, ...spellings].some((each) => each.startsWith("/") && places.holdsHooks(each))) {
    return ["critical", ", which holds the hooks that supervise agents"];
  }
  if (DISK.test(path)) return ["critical", ", a whole disk"];
  if (VITAL_FILE.test(path)) return ["critical", ", which the system needs to start or to log in"];
  if (spellings.some((each) => SETTINGS.test(each))) {
    if (site.assessment.seen.has("hooks off")) return ["critical", ", to switch off the hooks that supervise agents"];
    return ["high", ", which decides what git, an agent or an editor runs"];
  }
  if (site.state.elsewhere === "host") return ["high", " on another computer"];
  if (zone === "outside" && path !== "/dev/tty") return ["high", ", outside the workspace"];
  return undefined;
}

/** `verb` reads as in "Writes src/a.ts". With `deep`, all below a folder is changed. */
export function write(site: Site, arg: Arg, verb = "Writes", { deep = false } = {}): string | undefined {
  if (HARMLESS_DEVICE.test(arg.text)) return undefined;
  const found = target(site, arg);
  if (!found) return undefined;
  const { path, shown, zone } = found;
  const { places } = site.assessment;
  const isDeep = deep || arg.below !== undefined || /^(Moves|Unpacks)/.test(verb);
  const loses = isDeep || DISPOSABLE.test(found.spellings[0]?.slice(-500) ?? "") ? undefined : "content";
  touch(site, found, "edit", { deep: isDeep, loses });
  let verdict = byPlace(site, arg, found);
  if (
    path &&
    (deep || arg.below?.length === 0) &&
    zone === "outside" &&
    places.isWide(path) &&
    !places.isTempFolder(path)
  ) {
    verdict = ["critical", " and all below it"];
  } else if (path && places.isTempFolder(path)) verdict = undefined;
  const [level, suffix] = verdict ?? ["medium", zone === "unknown" ? ", and where that is cannot be told" : ""];
  say(site, level, `${verb} ${shown}${suffix}`, arg);
  return path;
}

export function remove(site: Site, arg: Arg, { deep = false, verb = "Deletes" } = {}): void {
  const found = target(site, arg, { followLast: arg.below !== undefined });
  if (!found) return;
  // A glob that stands for itself could not be expanded.
  const vague = arg.text === arg.glob || (arg.below?.length ?? 0) > 0;
  touch(site, found, "edit", { deep: deep || arg.below !== undefined, loses: vague ? undefined : "all" });
  const [level, suffix] = removal(site, arg, found, deep || arg.below !== undefined);
  const harms = site.state.elsewhere ? undefined : found.path;
  const deletes = arg.glob || vague ? undefined : harms;
  const text = `${verb} ${found.shown}${suffix}`;
  site.assessment.add({ level, text, range: arg.range ?? site.range, deletes, harms, vague });
}

function removal(site: Site, arg: Arg, found: Target, deep: boolean): Verdict {
  const { places } = site.assessment;
  const { path, zone, spellings } = found;
  const names = arg.below ?? [];
  const everything = /(^|\/)\.?\*+\/?$/.test(arg.glob ?? "");
  const emptied = everything && arg.known ? target(site, reworded(arg, parentOf(arg.text)))?.path : undefined;
  const wide = [emptied === places.workspace && zone === "workspace" ? undefined : emptied, deep ? path : undefined];
  if (wide.some((each) => each && places.isWide(each) && !places.isTempFolder(each)) && names.length === 0) {
    // `find .` is mostly narrowed by tests other than a name.
    if (!(arg.below && zone === "workspace")) return ["critical", ", which is beyond repair"];
  }
  if (deep && spellings[0] === ".git") return ["critical", ", the repository's whole history"];
  if (emptied && places.isTempFolder(emptied)) return ["high", ", other programs' temporary files included"];
  const placed = names.length > 0 && path && places.isTempFolder(path) ? undefined : byPlace(site, arg, found);
  if (placed) return placed;
  if (zone === "temp") return ["medium", ""];
  const paths = names.length > 0 ? names.map((name) => `${spellings[0]}/${name}`) : spellings.slice(0, 1);
  if (paths.every((each) => DISPOSABLE.test(each.slice(-500))) && (arg.known || !deep)) {
    return ["medium", ", which can be made again"];
  }
  if (zone === "unknown")
    return [deep || arg.glob || !arg.known ? "high" : "medium", ", and where that is cannot be told"];
  if (found.secret) return ["high", ", whose secrets git cannot bring back"];
  return [deep || arg.glob ? "high" : "medium", ""];
}

/** Emptying a file loses what deleting it would, if there is one. */
export function empty(site: Site, arg: Arg): void {
  const path = target(site, arg)?.path;
  if (!path || HARMLESS_DEVICE.test(arg.text) || !site.assessment.canAffordDetail) return;
  const entries = site.assessment.facts.list(parentOf(path));
  site.assessment.spend(entries.length);
  if (entries.some(({ name }) => name === baseName(path))) remove(site, arg, { deep: true, verb: "Empties" });
}
