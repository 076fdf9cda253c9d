import { createHash } from "node:crypto";
import { closeSync, constants, openSync, readFileSync, writeSync } from "node:fs";

/** A place in the chain. */
export interface Link {
  number: number;
  hash: string;
}

export const CHAIN_START: Link = { number: 0, hash: "0".repeat(64) };

/** The journal's entries that a decision consists of. */
export interface Evidence {
  opening: Uint8Array | null;
  detailing: Uint8Array | null;
  settling: Uint8Array | null;
}

/** The columns of `Evidence`, for a query over `requests`. */
export const EVIDENCE = `(SELECT body FROM entries WHERE sequence = opened) AS opening,
  (SELECT body FROM entries WHERE sequence = detailed) AS detailing,
  (SELECT body FROM entries WHERE sequence = settled) AS settling`;

export function nextLink(before: Link, { opening, detailing, settling }: Evidence): Link {
  const number = before.number + 1;
  const parts = [opening, detailing, settling];
  const hash = createHash("sha256").update(`${before.hash} ${number} ${parts.map((part) => part?.length)}\n`);
  for (const part of parts) if (part) hash.update(part);
  return { number, hash: hash.digest("hex") };
}

/** Undefined if the file is missing or is not a head. */
export function readHead(file: string): Link | undefined {
  try {
    const [, number, hash] = /^(\d{1,15}) ([0-9a-f]{64})\s*$/.exec(readFileSync(file, "utf8")) ?? [];
    return hash ? { number: Number(number), hash } : undefined;
  } catch {
    return undefined;
  }
}

/** One small write in place: a head never gets shorter, and a reader never finds the file empty. */
export function writeHead(file: string, { number, hash }: Link): void {
  const descriptor = openSync(file, constants.O_WRONLY | constants.O_CREAT, 0o600);
  try {
    writeSync(descriptor, `${number} ${hash}\n`);
  } finally {
    closeSync(descriptor);
  }
}
