export const COPILOT_ENVIRONMENT = ["COPILOT_LOADER_PID"] as const;
