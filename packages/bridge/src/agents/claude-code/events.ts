/**
 * Follows the agent's name in the command of a pre-tool hook that may wait for a day. Release 0.1.0 wrote an entry
 * without it, whose timeout is 10 s.
 */
export const PATIENT = "patient";

/** The events that we hook. Timeouts are in seconds; the agent does not wait for an `async` hook. */
export const EVENTS: Record<string, { timeout: number } | { async: true }> = {
  PermissionRequest: { timeout: 86_400 },
  PreToolUse: { timeout: 86_400 },
  SessionStart: { async: true },
  UserPromptSubmit: { async: true },
  MessageDisplay: { async: true },
  PostToolUse: { async: true },
  PostToolUseFailure: { async: true },
  PostToolBatch: { async: true },
  Stop: { async: true },
  StopFailure: { async: true },
  Interrupt: { async: true },
  SubagentStart: { async: true },
  SubagentStop: { async: true },
  SessionEnd: { async: true },
};
