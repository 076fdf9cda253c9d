import { lastInputAt, terminalOf } from "@compa/local/processes/terminal";
import type { SessionFacts } from "./handle.ts";

/** A prompt older than this is history that the agent reports again, and no sign of anyone at the desk. */
const RECENT_MS = 60_000;

/** Whether a prompt shows that the person is back. One from a script must not end Away, and so free what is held. */
export function isTypedAtDesk({ attended, pid }: SessionFacts, at: number, now: number): boolean {
  if (now - at >= RECENT_MS) return false;
  const terminal = attended === undefined && pid ? terminalOf(pid) : undefined;
  return terminal ? now - (lastInputAt(terminal) ?? 0) < RECENT_MS : attended !== false;
}
