import { openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../home.ts";
import { PLATFORM } from "../platform.ts";

export const SOCKET_NAME = "bridge.sock";
export const PIPE_NAME_FILE = "bridge.pipe";
const PIPE_PREFIX = "\\\\.\\pipe\\compa-";
/** The shortest `sun_path` among the systems we run on. Node cuts a longer path without a word. */
const MAX_SOCKET_PATH_BYTES = 103;

const openFolders = new Map<string, number>();

/** Where a running bridge listens for this user's programs. May throw ENOENT if none has ever run. */
export function socketAddress(home: Home, platform = PLATFORM): string {
  // Never empty, whatever the file holds: Node takes an empty path to mean TCP, where anything could listen.
  if (!platform.posix) return PIPE_PREFIX + readFileSync(join(home.dir, PIPE_NAME_FILE), "utf8");
  const path = join(home.dir, SOCKET_NAME);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return path;
  if (!platform.hasProc) {
    throw new Error(`The path ${home.dir} is too long to hold a socket. Set COMPA_HOME to a shorter one.`);
  }
  const folder = openFolders.get(home.dir) ?? openSync(home.dir, "r");
  openFolders.set(home.dir, folder);
  return `/proc/self/fd/${folder}/${SOCKET_NAME}`;
}

/** A free address to listen on. Only the holder of the bridge's lock may call this. */
export function claimSocketAddress(home: Home, random: string, platform = PLATFORM): string {
  // Pipe names are shared by all users of a Windows machine, so ours cannot be one that others could take first.
  if (!platform.posix) writeFileSync(join(home.dir, PIPE_NAME_FILE), random);
  else rmSync(join(home.dir, SOCKET_NAME), { force: true });
  return socketAddress(home, platform);
}
