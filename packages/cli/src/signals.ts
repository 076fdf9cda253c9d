import { PLATFORM } from "@compa/local/platform";

export const FATAL_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** What to pass on for a signal that came. Windows reports a closed console as SIGHUP, and throws if asked to send one. */
export function sendable(signal: NodeJS.Signals): NodeJS.Signals {
  return PLATFORM.posix ? signal : "SIGTERM";
}
