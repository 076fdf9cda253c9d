import { isWithin, normalised, Places } from "../files/places.ts";
import type { Rule, Situation } from "./rule.ts";

/** Words, files and hosts. */
const MAX_PARTS = 2000;

/** A rule that holds here and now. */
export interface Standing<R extends Rule = Rule> {
  rule: R;
  /** The folder that its paths start from. */
  base: string;
}

/** A situation, with what every rule asks of it. */
export interface Scene extends Situation {
  places: Places;
  /** Comparing all of it with every rule would hold up other requests. */
  isHuge: boolean;
}

/** Given a scene, it keeps that and the paths that it has resolved. */
export function sceneOf(situation: Situation | Scene): Scene {
  if ("places" in situation) return situation;
  const { commands, trace } = situation.rating;
  const parts = commands.reduce((sum, { words }) => sum + words.length, trace?.touches.length ?? 0);
  return { ...situation, places: new Places(situation.workspace, situation.facts), isHuge: parts > MAX_PARTS };
}

function moved(path: string, from: string, to: string): string {
  return normalised(`${to}/${path.slice(from.length)}`);
}

/** The workspace, or for one in a worktree the same folder in its repository. */
export function ownWorkspace({ places: { workspace }, checkout }: Scene): string {
  return checkout ? moved(workspace, checkout.root, checkout.main) : workspace;
}

function baseOf(rule: Rule, scene: Scene): string | undefined {
  const { places, checkout, rating } = scene;
  if (rule.workspace === undefined) return places.workspace;
  const bound = places.resolve(rule.workspace, "/") ?? rule.workspace;
  if (checkout && isWithin(bound, checkout.main) && isWithin(ownWorkspace(scene), bound)) {
    return moved(bound, checkout.main, checkout.root);
  }
  if (isWithin(places.workspace, bound) || isWithin(ownWorkspace(scene), bound)) return bound;
  if (rule.decision === "allow") return undefined;
  // A workspace's restrictions also hold for whoever comes into it from elsewhere.
  const entered = [
    ...rating.commands.map(({ cwd }) => cwd),
    ...(rating.trace?.touches ?? []).map(({ names }) => names[0]),
  ];
  return entered.some((path) => path && isWithin(path, bound)) ? bound : undefined;
}

export function standing<R extends Rule>(rules: readonly R[], scene: Scene): Standing<R>[] {
  return rules.flatMap((rule) => {
    const { agent = scene.agent, session = scene.session, until = Number.POSITIVE_INFINITY } = rule;
    const base = agent === scene.agent && session === scene.session && scene.now < until && baseOf(rule, scene);
    return base ? [{ rule, base }] : [];
  });
}
