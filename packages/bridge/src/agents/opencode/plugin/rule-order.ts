// OpenCode obeys the last rule that matches, and reads the settings after an agent's built-in rules. Left alone, our
// "ask" would soften every denial that comes before it.
import { PLATFORM } from "@compa/local/platform";
import { COMMAND_RULES, EDIT_RULES, isOurRule } from "../ask-rules.ts";

/** OpenCode's wildcards, the same in both lines: `git *` also matches a bare `git`. */
function matches(text: string, pattern: string): boolean {
  const source = pattern
    .replaceAll("\\", "/")
    .replace(/[.+^${}()|[\]]/g, "\\$&")
    .replaceAll("*", ".*")
    .replaceAll("?", ".")
    .replace(/ \.\*$/, "( .*)?");
  return new RegExp(`^${source}$`, PLATFORM.posix ? "s" : "si").test(text.replaceAll("\\", "/"));
}

type Permissions = Record<string, string | Record<string, string>>;

export interface FirstLineConfig {
  permission?: Permissions;
  agent?: Record<string, { permission?: Permissions } | undefined>;
}

const BUILT_IN_EDITORS = ["build", "general"];
const BUILT_IN_READERS = ["plan", "explore", "compaction", "title", "summary"];

/** "Ask", and then all that these rules say about edits, in their order. */
function askingForEdits(rules: Permissions): Record<string, string> {
  const patterns = new Map([["*", "ask"]]);
  for (const [name, rule] of Object.entries(rules)) {
    if (!matches("edit", name)) continue;
    for (const [pattern, effect] of Object.entries(typeof rule === "string" ? { "*": rule } : rule)) {
      // An object would move a whole number to its front.
      const key = pattern.replace(/^\d+$/, "$& *");
      patterns.delete(key);
      patterns.set(key, effect);
    }
  }
  return Object.fromEntries(patterns);
}

/** 1.x: puts our rules for commands first, and gives the one for edits only to the agents that may edit anyway. */
export function lowerOurRules(config: FirstLineConfig): void {
  const rules = Object.entries(config.permission ?? {});
  const ours = rules.filter(([name, value]) => isOurRule(name, value));
  if (ours.length === 0) return;
  const theirs = Object.fromEntries(rules.filter((rule) => !ours.includes(rule)));
  const forCommands = ours.filter(([name]) => !EDIT_RULES.includes(name));
  config.permission = { ...Object.fromEntries(forCommands), ...theirs };
  if (forCommands.length === ours.length) return;
  config.agent ??= {};
  for (const name of new Set([...BUILT_IN_EDITORS, ...Object.keys(config.agent)])) {
    if (BUILT_IN_READERS.includes(name)) continue;
    const agent = config.agent[name];
    // This name matches only "edit", and leaves the agent's own "edit" rule in its place.
    config.agent[name] = { ...agent, permission: { "edit *": askingForEdits(theirs), ...agent?.permission } };
  }
}

export interface Rule {
  action: string;
  resource: string;
  effect: string;
}

export function isCoveredByOurRules(action: string): boolean {
  return [...COMMAND_RULES, ...EDIT_RULES].some((name) => matches(action, name));
}

/** 2.x: whether OpenCode would refuse this if our rules were not there. */
export function isDeniedWithoutUs(rules: Rule[], action: string, resources: string[]): boolean {
  const theirs = rules.filter(
    (rule) => matches(action, rule.action) && !(rule.resource === "*" && isOurRule(rule.action, rule.effect)),
  );
  return resources.some((resource) => theirs.findLast((rule) => matches(resource, rule.resource))?.effect === "deny");
}
