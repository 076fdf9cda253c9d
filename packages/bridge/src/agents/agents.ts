import { acp } from "./acp/agent.ts";
import type { Agent } from "./agent.ts";
import { antigravity } from "./antigravity/agent.ts";
import { claudeCode } from "./claude-code/agent.ts";
import { codex } from "./codex/agent.ts";
import { codra } from "./codra/agent.ts";
import { copilot } from "./copilot/agent.ts";
import { cursor } from "./cursor/agent.ts";
import { gemini } from "./gemini/agent.ts";
import { jetbrains } from "./jetbrains/agent.ts";
import { kiro } from "./kiro/agent.ts";
import { mcp } from "./mcp/agent.ts";
import { opencode } from "./opencode/agent.ts";
import { vscode } from "./vscode/agent.ts";
import { windsurf } from "./windsurf/agent.ts";
import { zed } from "./zed/agent.ts";

/** Every agent that we attach to, in the order of the table in docs/agents.md. */
export const AGENTS: readonly Agent[] = [
  claudeCode,
  codex,
  opencode,
  copilot,
  gemini,
  codra,
  acp,
  jetbrains,
  zed,
  mcp,
  cursor,
  vscode,
  antigravity,
  windsurf,
  kiro,
];

/** Stands for an agent that the owner starts by a command of their own. */
export const ANY_AGENT: Agent = acp;
