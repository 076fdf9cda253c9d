import { constants, readlinkSync, type Stats } from "node:fs";
import { type FileHandle, lstat, open, realpath } from "node:fs/promises";
import { Code, ConnectError } from "@connectrpc/connect";
import { PLATFORM } from "../platform.ts";

const NOT_THERE = ["That is not there any more. Look at its folder again.", Code.NotFound] as const;
const NOT_ALLOWED = [
  "The computer does not allow that. Check the permissions there.",
  Code.FailedPrecondition,
] as const;
const NO_ROOM = ["The computer's disk is full. Make room there, and try again.", Code.ResourceExhausted] as const;
const FAILURES: Readonly<Record<string, readonly [string, Code]>> = {
  ENOENT: NOT_THERE,
  ENOTDIR: NOT_THERE,
  ENAMETOOLONG: NOT_THERE,
  ELOOP: NOT_THERE,
  EACCES: NOT_ALLOWED,
  EPERM: NOT_ALLOWED,
  EROFS: NOT_ALLOWED,
  EBUSY: ["Another program holds that file. Close it there, and try again.", Code.FailedPrecondition],
  ENOSPC: NO_ROOM,
  EDQUOT: NO_ROOM,
};

/** Rethrows what a disk commonly says as a sentence with a next step. */
export function rethrowDiskFailure(error: NodeJS.ErrnoException): never {
  const failure = FAILURES[error.code ?? ""];
  throw failure ? new ConnectError(...failure) : error;
}

/** For a real path, after it has been opened: no link has taken the place of any part of it since. */
export async function checkUnmoved(path: string): Promise<void> {
  if ((await realpath(path)) !== path) throw new ConnectError(...NOT_THERE);
}

function changedAsOpened(): ConnectError {
  return new ConnectError("The file changed as it was opened. Try again.", Code.Aborted);
}

/** The name in /proc of what was opened. Throws unless that is `path`, however quickly a link came and went. */
export function heldPath({ fd }: FileHandle, path: string): string {
  const held = `/proc/self/fd/${fd}`;
  if (readlinkSync(held) !== path) throw changedAsOpened();
  return held;
}

/** Opens a real path for reading. Only a plain file is opened: a pipe would block, and a device may act. */
export async function withFile<T>(path: string, use: (file: FileHandle, stats: Stats) => Promise<T>): Promise<T> {
  const notPlain = () => new ConnectError("That is not a plain file. Choose another.", Code.FailedPrecondition);
  if (!(await lstat(path)).isFile()) throw notPlain();
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw notPlain();
    await checkUnmoved(path);
    if (PLATFORM.hasProc) heldPath(file, path);
    else if ((await lstat(path)).ino !== stats.ino) throw changedAsOpened();
    return await use(file, stats);
  } finally {
    await file.close();
  }
}

/** At most `length` bytes. */
export async function readRange(file: FileHandle, offset: number, length: number): Promise<Buffer> {
  const buffer = Buffer.alloc(length);
  let filled = 0;
  while (filled < length) {
    const { bytesRead } = await file.read(buffer, filled, length - filled, offset + filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return buffer.subarray(0, filled);
}
