export const CLAUDE_ENVIRONMENT = [
  "CLAUDE_CODE_ENTRYPOINT",
  "CLAUDE_CODE_MESSAGING_SOCKET",
  "CLAUDE_CODE_MESSAGING_TOKEN",
  "CLAUDE_PID",
  "CLAUDE_PROJECT_DIR",
  "CLAUDE_CONFIG_DIR",
  "HOME",
] as const;

export type ClaudeEnvironment = Partial<Record<(typeof CLAUDE_ENVIRONMENT)[number], string>>;
