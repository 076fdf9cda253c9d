import { existsSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { PLATFORM } from "../platform.ts";

// node-pty leaves a terminal's descriptor open across `exec`, and Node can neither change that nor close one for a
// child. A program that inherited it could read that terminal and type into it.

/** Not the bare numbers: a new terminal may get one before the end of its last holder is reported. */
const terminals = new Set<{ descriptor: number }>();
let nothing: number | undefined;

const descriptors = (): number[] => [...terminals].map(({ descriptor }) => descriptor);

/** Returns the function to call once the descriptor is closed. */
export function keepPrivate(descriptor: number): () => void {
  const terminal = { descriptor };
  terminals.add(terminal);
  return () => void terminals.delete(terminal);
}

/** `stdio` that begins with `first`, and has the null device in the place of each terminal. */
export function withoutTerminals<First>(first: readonly First[]): (First | "ignore" | number)[] {
  const open = descriptors();
  if (open.length > 0) nothing ??= openSync(devNull, "r");
  const cover = (descriptor: number): "ignore" | number => (open.includes(descriptor) && nothing) || "ignore";
  return Array.from({ length: Math.max(first.length - 1, ...open) + 1 }, (_, at) => first[at] ?? cover(at));
}

/** `stdio` for a program of someone else's. */
export function pipesAlone(): ("pipe" | "ignore" | number)[] {
  return withoutTerminals<"pipe">(["pipe", "pipe", "pipe"]);
}

/**
 * For a program on a new terminal, which has no `stdio` to set: a shell closes the others, and then becomes it.
 * Dash cannot name a descriptor above 9, but comes with Bash. On macOS node-pty closes them itself.
 */
export function closingTerminals(program: string, args: string[]): [string, string[]] {
  const closings = descriptors().map((descriptor) => `${descriptor}>&-`);
  if (closings.length === 0 || !PLATFORM.hasProc) return [program, args];
  const script = ["-c", `exec "$@" ${closings.join(" ")}`, "sh", program, ...args];
  return existsSync("/bin/bash") ? ["/bin/bash", ["--posix", ...script]] : ["/bin/sh", script];
}
