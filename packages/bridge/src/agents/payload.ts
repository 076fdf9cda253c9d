import { isTooDeep, MAX_NESTING } from "@compa/local/limits";
import { Code, ConnectError } from "@connectrpc/connect";
import type { ZodMiniType } from "zod/mini";

export function unreadablePayload(why: string): ConnectError {
  return new ConnectError(`The agent's payload ${why}. Answer at the computer.`, Code.InvalidArgument);
}

export function parsePayload(text: string): unknown {
  try {
    // trim() also drops the byte order mark that PowerShell puts in front of what it pipes.
    return JSON.parse(text.trim());
  } catch {
    throw unreadablePayload("is not JSON");
  }
}

export function checkNesting(payload: unknown): unknown {
  if (isTooDeep(payload)) throw unreadablePayload(`is nested more than ${MAX_NESTING} levels deep`);
  return payload;
}

/** Throws an error that names the first field that is missing or wrong. */
export function readPayload<Payload>(schema: ZodMiniType<Payload>, value: unknown): Payload {
  const read = schema.safeParse(value);
  if (read.success) return read.data;
  const field = read.error.issues[0]?.path.join(".");
  throw unreadablePayload(field ? `has no usable "${field}"` : "has no usable fields");
}
