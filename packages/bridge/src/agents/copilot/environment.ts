export const COPILOT_ENVIRONMENT = ["COPILOT_LOADER_PID", "COPILOT_HOOK_DIR"] as const;

export type CopilotEnvironment = Partial<Record<(typeof COPILOT_ENVIRONMENT)[number], string>>;
