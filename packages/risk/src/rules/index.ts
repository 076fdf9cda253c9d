export { decide, patternProblem, type Verdict } from "./decide.ts";
export { propose } from "./propose.ts";
export { DECISIONS, type Decision, KINDS, type Kind, type Rule, type Situation } from "./rule.ts";
export { sceneOf } from "./scope.ts";
