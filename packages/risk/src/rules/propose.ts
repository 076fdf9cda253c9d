import { parentOf } from "../files/places.ts";
import { type RunCommand, rank } from "../rating.ts";
import { COUNTS_LINES, OPEN_ENDED } from "../tables/rules.ts";
import { spell } from "./command-pattern.ts";
import { coverage } from "./cover.ts";
import { decide, patternProblem } from "./decide.ts";
import { toolName } from "./names.ts";
import type { Rule, Situation } from "./rule.ts";
import { ownWorkspace, type Scene, sceneOf, standing } from "./scope.ts";

const MAX_RULES = 5;
/** A longer command will hardly come again, and its rule could not be read on a phone. */
const MAX_LENGTH = 200;

function commandPattern({ words }: RunCommand, scene: Scene, wide: boolean): string {
  const text = spell(words);
  if (!wide || rank(scene.rating.level) >= rank("high")) return text;
  const [start] = OPEN_ENDED.exec(text) ?? [];
  return start ? `${start} *` : COUNTS_LINES.test(text) ? text.replace(/\d+$/, "*") : text;
}

function pathPattern({ rating, places }: Scene, wide: boolean): string | undefined {
  const [{ names: [path] = [], deep = false } = {}] = rating.trace?.touches ?? [];
  if (!path || /[*?{}]/.test(places.show(path)) || places.isWide(path)) return undefined;
  const isInside = places.zone(path) === "workspace";
  const spelled = (each: string): string => places.show(each).replace(isInside ? /^(?=[~!])/ : /$^/, "./");
  if (!wide || !isInside || deep || parentOf(path) === places.workspace) return spelled(path);
  return `${spelled(parentOf(path))}/*`;
}

function ownPattern(scene: Scene, wide: boolean): string | undefined {
  const { action, rating } = scene;
  if (action.kind === "edit" || action.kind === "read") return pathPattern(scene, wide);
  const name = action.kind === "tool" ? toolName(action) : rating.trace?.touches[0]?.names[0];
  return name?.includes("*") ? undefined : name;
}

function candidates(rules: readonly Rule[], scene: Scene, autopilot: boolean, wide: boolean): Rule[] {
  const { kind } = scene.action;
  const ruleFor = (pattern: string): Rule => ({ decision: "allow", kind, pattern, workspace: ownWorkspace(scene) });
  if (kind !== "shell") return [ownPattern(scene, wide)].flatMap((pattern) => (pattern ? [ruleFor(pattern)] : []));
  const allows = rules.filter(({ decision }) => decision === "allow");
  const added: Rule[] = [];
  // One at a time, since the rule for a wrapper may cover what it wraps.
  while (added.length < MAX_RULES) {
    const [command] = coverage(standing([...allows, ...added], scene), scene, autopilot).bare;
    const pattern = command && commandPattern(command, scene, wide);
    if (!pattern || patternProblem(kind, pattern)) break;
    added.push(ruleFor(pattern));
  }
  return added;
}

/** The narrowest rules worth having that would allow this action. Empty if none could, or none should. */
export function propose(rules: readonly Rule[], autopilot: boolean, situation: Situation): Rule[] {
  const scene = sceneOf(situation);
  // Bound to the home folder, a rule would hold in every project.
  if (scene.places.zone(scene.places.workspace) !== "workspace") return [];
  for (const wide of [true, false]) {
    const added = candidates(rules, scene, autopilot, wide);
    const isUsable = added.every(({ kind, pattern }) => pattern.length <= MAX_LENGTH && !patternProblem(kind, pattern));
    if (added.length > 0 && isUsable && decide([...rules, ...added], autopilot, scene).decision === "allow")
      return added;
  }
  return [];
}
