import { messageOf } from "@compa/local/errors";

// What the storage's errors mean. Node's SQLite and the package's agree on their words, but not on their codes.

const DAMAGED = /database disk image is malformed|malformed database schema|file is not a database/;

const MEANINGS: [RegExp, string][] = [
  [/database or disk is full|ENOSPC|EDQUOT/, "The computer's disk is full. Free some space, and try again."],
  [/disk I\/O error/, "The computer's disk cannot be written. Check its free space, and try again."],
  [
    /readonly database|EROFS/,
    "The bridge's folder is read-only. Make it writable, or set COMPA_HOME to a folder that is.",
  ],
  [
    DAMAGED,
    'The database is damaged. The bridge sets it aside; run "compa doctor" on the computer to see what was kept.',
  ],
];

export function isDamage(error: unknown): boolean {
  return DAMAGED.test(String(error));
}

/** Sentences with the next step, which name no file. Undefined if the storage is not at fault. */
export function describeFault(error: unknown): string | undefined {
  return MEANINGS.find(([pattern]) => pattern.test(String(error)))?.[1];
}

export function cannotUse(file: string, error: unknown): Error {
  const next = describeFault(error) ?? "Check that it is yours, and that you may write to it.";
  return new Error(`Cannot use ${file}: ${messageOf(error)}. ${next}`);
}
