import { acp } from "./acp/agent.ts";
import type { Agent } from "./agent.ts";
import { claudeCode } from "./claude-code/agent.ts";
import { jetbrains } from "./jetbrains/agent.ts";
import { mcp } from "./mcp/agent.ts";
import { zed } from "./zed/agent.ts";

/** Every agent that we attach to, in the order of the table in docs/agents.md. */
export const AGENTS: readonly Agent[] = [claudeCode, acp, jetbrains, zed, mcp];
