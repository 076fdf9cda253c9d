export const CLAUDE_ENVIRONMENT = ["CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "HOME"] as const;

export type ClaudeEnvironment = Partial<Record<(typeof CLAUDE_ENVIRONMENT)[number], string>>;
