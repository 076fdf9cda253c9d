import { messageOf } from "@compa/local/errors";

// What the storage's errors mean. Node's SQLite and the package's agree on their words, but not on their numbers.

const FROM_SQLITE = "ERR_SQLITE_ERROR";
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

/** For damage that SQLite does not throw on by itself. */
export function damage(): Error {
  return Object.assign(new Error("database disk image is malformed"), { code: FROM_SQLITE });
}

/** The words alone are not enough: an agent's complaint about a database of its own has them too. */
export function isDamage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return ("code" in error && error.code === FROM_SQLITE && DAMAGED.test(error.message)) || isDamage(error.cause);
}

/** Sentences with the next step, which name no file. Undefined if the storage is not at fault. */
export function describeFault(error: unknown): string | undefined {
  return MEANINGS.find(([pattern]) => pattern.test(String(error)))?.[1];
}

export function cannotUse(file: string, error: unknown): Error {
  const next = describeFault(error) ?? "Check that it is yours, and that you may write to it.";
  return new Error(`Cannot use ${file}: ${messageOf(error)}. ${next}`, { cause: error });
}
