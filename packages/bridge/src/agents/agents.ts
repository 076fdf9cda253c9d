import type { Agent } from "./agent.ts";
import { claudeCode } from "./claude-code/agent.ts";

/** Every agent that we attach to, in the order of the table in docs/agents.md. */
export const AGENTS: readonly Agent[] = [claudeCode];
