import { CLAUDE_ENVIRONMENT } from "./claude-code/environment.ts";
import { COPILOT_ENVIRONMENT } from "./copilot/environment.ts";
import { WINDSURF_ENVIRONMENT } from "./windsurf/environment.ts";

/** The only variables that a hook passes on from its agent's environment, which also holds API keys. */
export const HOOK_ENVIRONMENT: readonly string[] = [
  ...CLAUDE_ENVIRONMENT,
  ...COPILOT_ENVIRONMENT,
  ...WINDSURF_ENVIRONMENT,
];
