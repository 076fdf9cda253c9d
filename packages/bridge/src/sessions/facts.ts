import { isRunning } from "@compa/local/processes/running";
import type { SessionFacts } from "./handle.ts";
import { oneLine } from "./item-text.ts";
import type { Liveness, SessionRecord } from "./record.ts";

// What an adapter's facts, and the state of the agent's process, say of a session.

export const TITLE_LENGTH = 80;
const SILENT_MS = 2 * 3600_000;

/** Undefined if the facts hold nothing new. */
export function afterFacts(record: SessionRecord, given: SessionFacts): Partial<SessionRecord> | undefined {
  const { pid, title, open, ...rest } = given;
  // It was resumed elsewhere, so the end of its earlier process says nothing about it.
  const isStale = !!open && !!record.pid && !isRunning(record.pid);
  const known = isStale ? { ...record, pid: undefined } : record;
  // A process that we cannot see, as in a container, would count as ended.
  const seenPid = pid === known.pid || (pid && pid > 0 && isRunning(pid)) ? pid : undefined;
  const facts = Object.entries({ ...rest, pid: seenPid, title: title ? oneLine(title, TITLE_LENGTH) : undefined });
  const changed = facts.filter(([name, value]) => value !== undefined && value !== Reflect.get(known, name));
  const resumed = record.phase === "gone" && (open || changed.some(([name]) => name === "pid"));
  if (!isStale && !resumed && changed.length === 0) return undefined;
  return { pid: known.pid, ...Object.fromEntries(changed), ...(resumed && { phase: "done" }) };
}

/** Its process has ended or, where we know of none, it has long been silent. */
export function hasVanished({ pid, updatedAt }: SessionRecord, live: Liveness, now: number): boolean {
  return pid ? !isRunning(pid) : !live.hasRequest && !live.reachable && now - updatedAt > SILENT_MS;
}
