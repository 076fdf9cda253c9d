// Whether allow rules cover all of an action. Where in doubt, they do not.
import { isWithin } from "../files/places.ts";
import { type RunCommand, rank, type Touch } from "../rating.ts";
import { WRAPPERS } from "../tables/wrappers.ts";
import { admits, type CommandPattern, commandOf, plainWords, spell } from "./command-pattern.ts";
import { fitsName, hostPattern, toolName, toolPattern } from "./names.ts";
import { alternatives, covers, globFrom, isAnchored } from "./path-pattern.ts";
import type { Rule } from "./rule.ts";
import type { Scene, Standing } from "./scope.ts";

interface Coverage<R extends Rule> {
  /** The rules that were needed. */
  rules: R[];
  /** The commands that no rule covers, and that one could. */
  bare: RunCommand[];
  /** Why it is not covered, for a person. Absent if it is. */
  gap?: string;
}

/** What a command's cover lends to those that it starts. */
interface Cover {
  /** A pattern with no star spells out all of it. */
  exact: boolean;
  /** How many of its first words the pattern spells out. */
  plain: number;
  inProjectScript?: boolean;
}

const MAX_SHOWN = 80;

function shown({ words, assignments }: RunCommand): string {
  const text = words.length > 0 ? spell(words) : assignments.join(" ");
  return `\`${text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text}\``;
}

function pathRule<R extends Rule>(allows: Standing<R>[], { places }: Scene, touch: Touch): R | undefined {
  const [path] = touch.names;
  if (!path) return undefined;
  const fits = (pattern: string, base: string): boolean => {
    const glob = globFrom(pattern, base, places);
    // A link in the workspace lends no reach to a pattern, and the home folder is no workspace.
    if (isAnchored(pattern)) glob.folder = places.resolve(glob.folder, "/") ?? glob.folder;
    else if (isWithin(places.home, base)) return false;
    if (touch.guarded) return path === glob.folder && !/[*?]/.test(pattern);
    return covers(glob, path) && (!touch.deep || glob.names.at(-1) === "**");
  };
  return allows.find(
    ({ rule, base }) => rule.kind === touch.kind && alternatives(rule.pattern).some((each) => fits(each, base)),
  )?.rule;
}

/** It only passes its words on, so the command that it starts is the one to cover. */
function isPlainWrapper({ words: [name = ""], level }: RunCommand): boolean {
  return level === "low" && (WRAPPERS.has(name) || /^(env|bash|sh|dash)$/.test(name));
}

function lentCover(command: RunCommand, commands: RunCommand[], covered: (Cover | undefined)[]): Cover | undefined {
  const { starter, words } = command;
  if (!starter) return undefined;
  const cover = covered[starter.index];
  if (starter.from === "project" || cover?.inProjectScript)
    return { exact: cover?.exact ?? false, plain: 0, inProjectScript: true };
  if (!cover || starter.from === "input") return undefined;
  if (cover.exact) return cover;
  // As in `npx vitest *`, where the pattern itself names the program that is started.
  const outer = commands[starter.index]?.words ?? [];
  const skipped = outer.length - words.length;
  const isTail = starter.from === "words" && words.every((word, index) => word === outer[skipped + index]);
  return isTail && skipped < cover.plain ? { exact: false, plain: cover.plain - skipped } : undefined;
}

/**
 * A part was rated on the files as they are, and another part may change them first. So it counts as `low` only if it
 * names no file, or is a `cd` that comes before all else. Nor may it feed a part that is not `low`.
 */
function autopilotParts(commands: RunCommand[]): Set<RunCommand> {
  const others = commands.filter(({ level }) => level !== "low");
  const first = commands.findIndex(({ level }) => level !== "low");
  const mayFeed = others.some(({ fed }) => fed);
  const counts = ({ level, words, usesFiles }: RunCommand, index: number): boolean =>
    level === "low" && (words[0] === "cd" ? index < first : !usesFiles && !mayFeed);
  return new Set(commands.filter(counts));
}

function commandsCover<R extends Rule>(allows: Standing<R>[], scene: Scene, autopilot: boolean): Coverage<R> {
  const { rating, places } = scene;
  const { commands } = rating;
  const patterns = allows
    .filter(({ rule }) => rule.kind === "shell")
    .map(({ rule, base }) => ({ rule, base, words: commandOf(rule, places.home) }));
  const isExact = (words: CommandPattern): boolean => plainWords(words) === words.length;
  patterns.sort((a, b) => Number(isExact(b.words)) - Number(isExact(a.words)));
  const harmless = autopilot ? autopilotParts(commands) : new Set();
  const starters = new Set(commands.map(({ starter }) => starter?.index));
  const covered: (Cover | undefined)[] = [];
  const [rules, bare] = [new Set<R>(), new Set<RunCommand>()];
  for (const [index, command] of commands.entries()) {
    const lent = lentCover(command, commands, covered);
    covered[index] = lent;
    if (lent?.inProjectScript) continue;
    const obstacle = obstacleIn(command, lent !== undefined);
    if (obstacle) return { rules: [], bare: [...bare], gap: obstacle };
    const cwd = command.cwd && places.resolve(command.cwd, "/");
    const own = patterns.find(
      ({ rule, base, words }) =>
        (rule.workspace === undefined || (cwd && isWithin(cwd, base))) && admits(words, command.words),
    );
    if (own && !lent?.exact) {
      rules.add(own.rule);
      covered[index] = { exact: isExact(own.words), plain: plainWords(own.words) };
    } else if (!lent && !harmless.has(command) && !(isPlainWrapper(command) && starters.has(index))) bare.add(command);
  }
  const [missed] = bare;
  if (missed) return { rules: [], bare: [...bare], gap: `No rule covers ${shown(missed)}` };
  for (const touch of rating.trace?.touches ?? []) {
    if (covered[touch.command ?? -1]?.exact || !needsNaming(touch, scene)) continue;
    const rule = pathRule(allows, scene, touch);
    if (!rule) return { rules: [], bare: [], gap: `A * does not cover ${about(touch, scene)}` };
    rules.add(rule);
  }
  return { rules: [...rules], bare: [] };
}

/** In a container or on another computer the folder is never known. A rule that names the way there need not know it. */
function obstacleIn(command: RunCommand, isLent: boolean): string | undefined {
  const { resolved, words, knownWords, assignments, redirections } = command;
  const lacksOnlyFolder =
    knownWords === words.length && assignments.length === 0 && redirections.every((each) => each.resolved);
  if (!resolved && !(isLent && lacksOnlyFolder))
    return `No rule covers ${shown(command)}, since not all of it is known before it runs`;
  const hasText = command.level !== "low" && redirections.some(({ operator }) => operator.includes("<"));
  return hasText ? `No rule covers what is redirected into ${shown(command)}` : undefined;
}

/** What a person who wrote a `*` did not have in mind. */
function needsNaming({ kind, names: [path], guarded, unsure }: Touch, { places }: Scene): boolean {
  if (guarded) return true;
  return (
    kind === "edit" && !unsure && path !== undefined && places.zone(path) === "outside" && !places.isTempFolder(path)
  );
}

function about({ kind, names: [path = "a file"] }: Touch, { places }: Scene): string {
  return `${kind === "read" ? "reading" : "changing"} ${places.show(path)}`;
}

function ownRule<R extends Rule>(allows: Standing<R>[], scene: Scene): R | undefined {
  const { action, rating } = scene;
  const find = (fits: (pattern: string) => boolean): R | undefined =>
    allows.find(({ rule }) => rule.kind === action.kind && fits(rule.pattern))?.rule;
  if (action.kind === "tool") return find((pattern) => fitsName(toolPattern(pattern), toolName(action)));
  const touch = rating.trace?.touches.find(({ kind }) => kind === action.kind);
  if (!touch) return undefined;
  if (action.kind !== "fetch") {
    const [first, ...more] = (rating.trace?.touches ?? []).map((each) => pathRule(allows, scene, each));
    return more.every(Boolean) ? first : undefined;
  }
  // Programs differ on which host an address with a backslash or a user's name means.
  if (!/^https?:\/\/[^\\@\s/?#]+([/?#]|$)/i.test(action.url)) return undefined;
  const isAlarming = rank(rating.level) >= rank("high");
  return find(
    (pattern) => !(isAlarming && pattern.includes("*")) && fitsName(hostPattern(pattern), touch.names[0] ?? ""),
  );
}

export function coverage<R extends Rule>(allows: Standing<R>[], scene: Scene, autopilot: boolean): Coverage<R> {
  const { action, rating } = scene;
  const refused = (gap: string): Coverage<R> => ({ rules: [], bare: [], gap });
  if (rating.level === "critical") return refused("No rule covers what is critical");
  if (!rating.complete || !rating.trace) return refused("No rule covers what cannot be read in full");
  if (scene.isHuge) return refused("No rule covers so many words and files");
  if (rating.trace.oddity) return refused(`No rule covers this: ${rating.trace.oddity}`);
  if (action.kind === "shell") {
    if (action.shell === "windows") return refused("No rule covers PowerShell or cmd, which cannot be read in full");
    const found = commandsCover(allows, scene, autopilot);
    return found.gap || found.rules.length > 0 ? found : refused("No rule matches");
  }
  const rule = ownRule(allows, scene);
  if (!rule) return refused("No rule matches");
  if (action.kind !== "tool") return { rules: [rule], bare: [] };
  // A tool's name does not vouch for the commands and paths in its input.
  const inner = commandsCover(allows, scene, false);
  return inner.gap ? refused(inner.gap) : { rules: [rule, ...inner.rules], bare: [] };
}
