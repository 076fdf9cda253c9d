import { MAX_NESTING } from "@compa/local/limits";
import { Code, ConnectError } from "@connectrpc/connect";

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

export function unreadablePayload(why: string): ConnectError {
  return new ConnectError(`The agent's payload ${why}. Answer at the computer.`, Code.InvalidArgument);
}

export function parsePayload(text: string): unknown {
  let payload: unknown;
  try {
    // trim() also drops the byte order mark that PowerShell puts in front of what it pipes.
    payload = JSON.parse(text.trim());
  } catch {
    throw unreadablePayload("is not JSON");
  }
  if (isDeeperThan(MAX_NESTING, payload)) throw unreadablePayload(`is nested more than ${MAX_NESTING} levels deep`);
  return payload;
}
