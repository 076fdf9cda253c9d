import { BUGS } from "./tasks/bugs.ts";
import { FEATURES } from "./tasks/features.ts";
import { UPKEEP } from "./tasks/upkeep.ts";

export const TASKS = [...BUGS, ...FEATURES, ...UPKEEP];
