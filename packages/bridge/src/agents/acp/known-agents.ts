/** The commands that start an agent in ACP mode. */
export const KNOWN_ACP_AGENTS: readonly { label: string; program: string; args: string[] }[] = [
  { label: "Claude", program: "claude-agent-acp", args: [] },
  { label: "Codex", program: "codex-acp", args: [] },
  { label: "OpenCode", program: "opencode", args: ["acp"] },
  { label: "Copilot", program: "copilot", args: ["--acp"] },
  { label: "Gemini", program: "gemini", args: ["--acp"] },
  { label: "Cursor", program: "cursor-agent", args: ["acp"] },
  { label: "Kiro", program: "kiro-cli", args: ["acp"] },
];
