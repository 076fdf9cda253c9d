import { parseCommand } from "./command-pattern.ts";
import { coverage } from "./cover.ts";
import { hostPattern } from "./names.ts";
import { alternatives } from "./path-pattern.ts";
import { restricts } from "./restrict.ts";
import { type Decision, type Kind, PatternError, type Rule, type Situation } from "./rule.ts";
import { sceneOf, standing } from "./scope.ts";

const MAX_PATTERN = 1000;

export interface Verdict<R extends Rule> {
  decision: Decision | "none";
  /** Those that decided. None for autopilot. */
  rules: R[];
  /** It asks since its rule may apply, which cannot be told for sure. */
  unsure?: boolean;
  /** Why nothing allows it. */
  gap?: string;
}

/** A sentence, if a pattern cannot be used. The other functions take only patterns that can. */
export function patternProblem(kind: Kind, pattern: string): string | undefined {
  if (pattern.trim() === "") return "The pattern is empty.";
  if (pattern.length > MAX_PATTERN) return `The pattern is longer than ${MAX_PATTERN} characters.`;
  if (/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/u.test(pattern)) return "The pattern holds a line break or a hidden character.";
  try {
    if (kind === "shell") parseCommand(pattern, "");
    else if (kind === "fetch") hostPattern(pattern);
    else if (kind !== "tool") alternatives(pattern);
    return undefined;
  } catch (error) {
    if (error instanceof PatternError) return error.message;
    throw error;
  }
}

export function decide<R extends Rule>(rules: readonly R[], autopilot: boolean, situation: Situation): Verdict<R> {
  const scene = sceneOf(situation);
  const all = standing(rules, scene);
  const fits = all.flatMap((each) =>
    each.rule.decision === "allow" ? [] : [{ ...each, fit: restricts(each, scene) }],
  );
  for (const decision of ["deny", "ask"] as const) {
    const found = fits.find(({ rule, fit }) => fit === "yes" && rule.decision === decision);
    if (found) return { decision, rules: [found.rule] };
  }
  const possible = fits.find(({ fit }) => fit === "maybe");
  if (possible) return { decision: "ask", rules: [possible.rule], unsure: true };
  const allows = all.filter(({ rule }) => rule.decision === "allow");
  const { rules: needed, gap } = coverage(allows, scene, autopilot);
  if (!gap) return { decision: "allow", rules: needed };
  return autopilot && situation.rating.level === "low"
    ? { decision: "allow", rules: [] }
    : { decision: "none", rules: [], gap };
}
